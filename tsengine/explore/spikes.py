"""Values so far from both neighbours that they may be typing errors."""

import numpy as np

FEWEST_VALUES, MOST_SPIKES = 10, 3  # more than that are a pattern
TIMES_THE_USUAL = 10  # change, which is the upper quartile's


def lone_spikes(values: np.ndarray) -> np.ndarray:
    """Where they are. This needs no model, so it is quick enough for the first screen."""
    seen, found = ~np.isnan(values), np.zeros(len(values), bool)
    if seen.sum() >= FEWEST_VALUES:
        known = values[seen]
        around = np.pad(known, 2, "reflect")
        around[[1, -2]] = around[[0, -1]]  # an end is set against the two values next to it
        limit = TIMES_THE_USUAL * np.quantile(abs(np.diff(known)), 0.75)
        left, right = known - around[1:-3], known - around[3:-1]
        found[seen] = (np.minimum(left, right) > limit) | (np.maximum(left, right) < -limit)
    return found & (found.sum() <= MOST_SPIKES)
