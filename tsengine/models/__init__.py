"""Models: each is fitted to a series and gives residuals and forecasts."""
