"""What kind of quantity a series is, read from its name and unit and checked against its values."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from tsengine.data.series import Seasons
from tsengine.data.timeaxis import seasonal_periods

Kind = Literal["amount", "share", "rate", "sparse", "cumulative", "free"]
KINDS: dict[Kind, str] = {
    "amount": "an amount",
    "share": "a share",
    "rate": "a rate of change",
    "sparse": "sparse demand",
    "cumulative": "a running total",
    "free": "any number",
}


def _words(*patterns: str) -> re.Pattern:
    return re.compile("|".join(rf"(?<![a-z])(?:{pattern})(?![a-z])" for pattern in patterns))


_PER_CENT = re.compile(r"%|(?<![a-z])(per ?cent(age)?|pct)(?![a-z])")
_CUMULATIVE = _words("cumulative", "cumul", "cum", "running (total|sum)", "to date", "so far")
_RATE = _words(
    "growth",
    "inflation(?! adjusted)",
    "annual %",
    "(%|percent|percentage|pct) change",
    "change %",
    "yoy",
    "(daily|weekly|monthly|annual|log) returns?",
    "returns? %",
)
_SIGNED = _words(
    "net(?! enrol| intake| sales| revenue| weight)(?<!% net)(?<!safety net)",
    "balance",
    "profits?",
    "margin",
    "surplus",
    "deficit",
    "savings",
    "(?<!climate )change",
    "anomaly",
    "spread",
    "interest rates?",
    "(bill|policy|funds) rate",
    "temp(erature)?",
    "°[cf]",
    "celsius",
)
_SHARE = _words(
    "(?<!per )share(?! price)",
    "proportion",
    "fraction",
    "probability",
    "utili[sz]ation",
    "humidity",
    "approval",
    "(occupancy|unemployment|literacy|conversion|participation) rat(e|ing)",
)
# Per cent of something that the series is no part of, so that it can pass 100.
_RATIO = _words(
    "of (gdp|gni|exports|imports|revenue|total reserves|internal resources|relevant age group)",
    "of (target|budget|plan|normal|average|capacity|working age population)",
    "% gdp",
    "% gross",
    "gross (intake|enrol+ment)",
    "index",
    "per 1 ?000",
)
# Measured at a moment, so that a sum over time would mean nothing.
_LEVEL = _words(
    "prices?|close|closing|index|cpi|rates?|ratio|yield|spread|score|rating",
    "average|avg|mean|median|level|depth|height|pressure|speed|mph|concentration|pp[mb]v?",
    "temp(erature)?|°[cf]|celsius|fahrenheit|anomaly",
    "population|headcount|employment|employees|unemployed|subscribers|active users",
    "inventory|stock|(account|bank|cash) balance|debt|reserves|assets|money supply",
)
FEWEST_ZEROS = 0.15  # as a share of the values, for intermittent demand
LONGEST_SEASON = 168
FEWEST_RISES = 30  # before the values alone show a running total


def kind_of(y: pd.Series, label: str, seasons: Seasons) -> Kind:
    """Classify a series by the name and unit in `label`, unless its values contradict them."""
    values = y.to_numpy()
    values = values[~np.isnan(values)]
    words = _plain(label)
    if _CUMULATIVE.search(words) and _hardly_falls(values):
        return "cumulative"
    # An amount can have "growth" in its name, but a rate's usual value is not in the thousands.
    if _RATE.search(words) and np.median(np.abs(values)) < 200:
        trend = np.corrcoef(values, np.arange(len(values)))[0, 1] if np.ptp(values) > 0 else 0.0
        return "free" if abs(trend) > 0.9 else "rate"  # a steady trend has no mean to revert to
    if values.min() < 0:
        return "free"
    if _SIGNED.search(words) and values.min() > 0:
        return "free"
    if is_intermittent(y.to_numpy(), seasons):
        return "sparse"
    if _is_share(values, words):
        return "share"
    if seasonal_periods(y.index) and _accumulates(values):
        return "cumulative"
    return "amount"


def natural_bounds(y: pd.Series, kind: Kind, label: str) -> tuple[float, float]:
    """Return the lowest and highest future values that this kind of series can take."""
    if kind == "share":
        return 0.0, share_upper_bound(y, label)
    if kind in ("amount", "sparse"):
        return 0.0, np.inf
    if kind == "cumulative":
        return y.iloc[-1], np.inf
    if kind == "rate" and _PER_CENT.search(_plain(label)) and y.min() > -100:
        return -100.0, np.inf  # nothing loses more than all of itself
    return -np.inf, np.inf


def is_level(label: str) -> bool:
    """Return whether the label describes a price, a stock or a reading rather than a flow."""
    words = _plain(label)
    return bool(_LEVEL.search(words) or _PER_CENT.search(words))


def share_upper_bound(y: pd.Series, label: str) -> float:
    """Return 1 for a share that is a fraction, and 100 for one in per cent."""
    if y.max() <= 1 and not _PER_CENT.search(_plain(label)):
        return 1.0
    return 100.0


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


def _plain(label: str) -> str:
    """Split a label such as "gdp_growth", "gdpGrowth" or "GDP growth (%)" into lower-case words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    return re.sub(r"[\s_.,()\[\]-]+", " ", spaced.lower())


def _is_share(values: np.ndarray, words: str) -> bool:
    if values.max() > 100 or _RATIO.search(words):
        return False
    if _PER_CENT.search(words) or _SHARE.search(words):
        return True
    piles_up = np.count_nonzero(values == 100) >= 3
    return bool(piles_up and values.min() < 100)


def _hardly_falls(values: np.ndarray) -> bool:
    """Return whether any falls are small corrections, unlike those of a total that is reset."""
    steps = np.diff(values)
    return -steps[steps < 0].sum() <= 0.02 * steps[steps > 0].sum()


def _accumulates(values: np.ndarray) -> bool:
    """Return whether the values rise from near zero, never falling, too unevenly for a trend."""
    steps = np.diff(values)
    if np.count_nonzero(steps) < FEWEST_RISES or steps.min() < 0:
        return False
    return values[0] < 0.1 * values[-1] and np.abs(np.diff(steps)).mean() > 0.15 * steps.mean()
