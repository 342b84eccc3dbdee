"""Exploratory analysis: transforms, decomposition, unit-root tests and correlograms."""
