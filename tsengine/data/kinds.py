"""What kind of quantity a series is: its description, checked against its values."""

import numpy as np
import pandas as pd

from tsengine.data.description import Aggregation, Description, Kind
from tsengine.data.series import Seasons, seasons_of

KINDS: dict[Kind, str] = {
    "amount": "an amount",
    "share": "a share",
    "rate": "a rate of change",
    "sparse": "intermittent demand",
    "cumulative": "a running total",
    "free": "any number",
}
FEWEST_ZEROS = 0.15  # as a share of the values, for intermittent demand
LONGEST_SEASON = 288  # a day of five-minute values
FEWEST_AT_LIMIT = 3  # values at exactly 0 or 100, before that is taken for a bound


def kind_of(y: pd.Series, expected: Kind | None, seasons: Seasons) -> Kind:
    """Return the kind that a description expects, unless the values contradict it."""
    values = y.to_numpy()
    values = values[~np.isnan(values)]
    if expected == "cumulative" and _hardly_falls(values):
        return "cumulative"
    # An amount can have "growth" in its name, but a rate's usual value is not in the thousands.
    if expected == "rate" and np.median(np.abs(values)) < 200:
        trend = np.corrcoef(values, np.arange(len(values)))[0, 1] if np.ptp(values) > 0 else 0.0
        return "free" if abs(trend) > 0.9 else "rate"  # a steady trend has no mean to revert to
    if values.min() < 0:
        return "free"
    if expected == "free" and not _piles_up(values, 0):
        return "free"
    if is_intermittent(y.to_numpy(), seasons):
        return "sparse"
    if expected == "share" and values.max() <= 100:
        return "share"
    if expected is None and values.max() == 100 and _piles_up(values, 100):
        return "share"
    return "amount"


def natural_bounds(y: pd.Series, kind: Kind, description: Description) -> tuple[float, float]:
    """Return the lowest and highest future values that this kind of series can take."""
    lower = -np.inf if kind in ("rate", "free") else 0.0
    if kind == "cumulative":
        lower = y.iloc[-1]
    upper = share_upper_bound(y, description) if kind == "share" else np.inf
    if kind == description.kind:
        if description.lower is not None and y.min() >= description.lower:
            lower = description.lower
        if description.upper is not None and y.max() <= description.upper:
            upper = description.upper
    return lower, upper


def share_upper_bound(y: pd.Series, description: Description) -> float:
    """Return 1 for a share that is a fraction, and 100 for one in per cent."""
    if y.max() <= 1 and not description.is_per_cent:
        return 1.0
    return 100.0


def aggregation_of(
    y: pd.Series, description: Description, kind: Kind | None = None
) -> Aggregation | None:
    """Return how a series combines over time, or None if the user has to say.

    The description decides, unless the values or the user's `kind` show another kind of series.
    """
    kind = kind or kind_of(y, description.kind, seasons_of(y))
    if kind == "cumulative":
        return "last"
    if kind in ("share", "rate"):
        return "mean"
    if description.kind == "cumulative" and description.aggregation == "last":
        return None  # it is no running total after all
    return description.aggregation


def is_intermittent(values: np.ndarray, seasons: Seasons) -> bool:
    """Return whether zeros are common and come at random, unlike closed days or one long pause."""
    known = ~np.isnan(values)
    happened = values[known] > 0
    share = happened.mean()
    if not 0 < share <= 1 - FEWEST_ZEROS:
        return False
    cycle = occurrence_pattern(values, seasons)
    pattern = cycle[np.arange(-len(values), 0) % len(cycle)]
    chances = (share * pattern[known]).clip(0, 1)
    unexplained = np.mean((happened - chances) ** 2) / (share * (1 - share))
    switches = np.mean(happened[1:] != happened[:-1]) / (2 * share * (1 - share))
    sizes = values[values > 0]
    is_small_count = np.median(sizes) <= 3 and not (sizes % 1).any() and np.ptp(sizes) > 0
    return unexplained > 0.4 and (switches > 0.3 or is_small_count)


def occurrence_pattern(values: np.ndarray, seasons: Seasons) -> np.ndarray:
    """Estimate seasonal factors for the chance of demand in the next cycle, shrunk toward 1."""
    period = round(max((m for m in seasons.periods if m <= LONGEST_SEASON), default=1))
    known = ~np.isnan(values)
    places = (np.arange(-len(values), 0) % period)[known]
    happened = values[known] > 0
    share = happened.mean()
    counts = np.bincount(places, minlength=period)
    if period == 1 or not 0 < share < 1 or not counts.all():
        return np.ones(period)
    shares = np.bincount(places, happened, period) / counts
    between = counts @ (shares - share) ** 2 / (period - 1)
    within = counts @ (shares * (1 - shares)) / max(len(places) - period, 1)
    noise = within * (1 + 2 * np.sqrt(2 / (period - 1)))  # what chance alone seldom exceeds
    if between <= noise:
        return np.ones(period)
    return 1 + (1 - noise / between) * (shares / share - 1)


def _piles_up(values: np.ndarray, limit: float) -> bool:
    return FEWEST_AT_LIMIT <= int(np.count_nonzero(values == limit)) < len(values)


def _hardly_falls(values: np.ndarray) -> bool:
    """Return whether any falls are small corrections, unlike those of a total that is reset."""
    steps = np.diff(values)
    return -steps[steps < 0].sum() <= 0.02 * steps[steps > 0].sum()
