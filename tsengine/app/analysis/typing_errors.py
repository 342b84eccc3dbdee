"""Values so far from both neighbours that they may be typing errors."""

import numpy as np

FEWEST_VALUES = 10
MOST_SPIKES = 3  # more than that are a pattern
TIMES_THE_USUAL = 10  # how many times the upper quartile of all changes a spike must be


def lone_spikes(values: np.ndarray) -> np.ndarray:
    """Mark the isolated spikes. No model is fitted, so this is quick enough for the Data page."""
    seen = ~np.isnan(values)
    found = np.zeros(len(values), bool)
    if seen.sum() < FEWEST_VALUES:
        return found
    known = values[seen]
    # An end has one neighbour, so it is set against the two values next to it.
    over_left = known - np.append(known[2], known[:-1])
    over_right = known - np.append(known[1:], known[-3])
    limit = TIMES_THE_USUAL * np.quantile(abs(np.diff(known)), 0.75)
    is_high = np.minimum(over_left, over_right) > limit
    is_low = np.maximum(over_left, over_right) < -limit
    if (is_high | is_low).sum() <= MOST_SPIKES:
        found[seen] = is_high | is_low
    return found
