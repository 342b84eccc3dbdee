"""Looking at a series: transforms, decomposition, unit roots and correlograms."""
