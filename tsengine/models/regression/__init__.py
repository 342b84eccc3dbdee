"""Time series regression: least squares, ARIMA errors, interventions and the outlier search."""
