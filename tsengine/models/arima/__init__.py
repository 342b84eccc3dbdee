"""Seasonal ARIMA by exact likelihood."""
