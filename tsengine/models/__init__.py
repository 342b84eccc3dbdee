"""The families of models. Each is fitted to a series, and gives residuals and forecasts."""
