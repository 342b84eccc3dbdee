"""A robust estimate of scale, which the searches for outliers share."""

import numpy as np

NORMAL_90TH_PERCENTILE = 1.28


def robust_sd(deviations: np.ndarray) -> float:
    """Estimate a standard deviation from the 80th percentile of the absolute deviations."""
    return float(np.quantile(np.abs(deviations), 0.8)) / NORMAL_90TH_PERCENTILE
