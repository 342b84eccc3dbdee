"""Forecasts of many series at once, on any `concurrent.futures` executor."""
