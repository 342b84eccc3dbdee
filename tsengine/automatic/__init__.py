"""The default forecast: assumptions, outlier adjustment, choice of model and band width."""
