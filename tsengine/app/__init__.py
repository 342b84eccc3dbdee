"""Everything that only the dashboard needs. The engine never imports from here."""
