"""The way from a series to its fan, and the tests of that fan against the past."""
