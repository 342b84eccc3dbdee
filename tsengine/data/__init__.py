"""Where series come from: files, the World Bank and the examples."""
