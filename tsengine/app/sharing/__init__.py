"""Links and saved analyses."""
