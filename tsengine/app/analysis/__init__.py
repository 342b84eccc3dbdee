"""An analysis is one record of choices. Every result is computed from it, and cached."""
