"""One pass of the outlier search: forward selection and backward elimination under a fixed ARIMA.

A pulse is an additive outlier, and a step is a level shift.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from tsengine.models.arima.fit import ArimaFit
from tsengine.models.regression.arima_errors import innovation_filter, regression_part, whiten
from tsengine.models.regressors import require_columns
from tsengine.models.terms.intervention import DEFAULT_DECAY, shape

FAMILYWISE_ERROR = 0.04  # the chance of any false outlier, if the model were known
SHORTLIST = 8  # dates of each kind that are scored exactly
ENTRY_FACTOR = 7  # loosens the test for entry, since an outlier may pass once others are in
LONGEST_WITH_SHORTLIST = 100_000  # a longer series has only one date of each kind scored
FLOOR = 1e-200  # keeps a decaying filter clear of subnormal numbers, which are very slow
BATCH_VALUES = 1_000_000
WORKING_COLUMNS = 30  # beside the regressors
# These are subtracted from t². A temporary change also costs a decay rate.
# The small penalty on a step makes a pulse win when the two fit equally well.
PENALTIES = {"pulse": 0.0, "step": 0.01, "temporary": 2.0}
DECAY_RATES = {"pulse": 0.0, "step": 1.0, "temporary": DEFAULT_DECAY}  # the share left a step later
VALUES_NEEDED = {"pulse": (0, 0), "step": (2, 1), "temporary": (0, 2)}  # before and after


class Event(NamedTuple):
    at: int
    kind: str

    def column(self, length: int) -> np.ndarray:
        return shape(self.kind, np.arange(length) - self.at)


class Estimate(NamedTuple):
    size: float
    t: float


class Candidate(NamedTuple):
    event: Event
    column: np.ndarray  # whitened
    direction: np.ndarray  # the unit vector that it adds to the model's columns


class ReducedRegression(NamedTuple):
    """The regression on the outliers, in the orthonormal basis that they added one by one."""

    columns: np.ndarray
    series: np.ndarray
    ssr: float  # in all other directions
    degrees: int  # without the events


def critical_value(count: float, degrees: int) -> float:
    """Return the Bonferroni critical value of t, over `count` dates and every kind of outlier."""
    return float(-stdtrit(max(degrees, 1), FAMILYWISE_ERROR / (2 * len(PENALTIES) * count)))


def scan(
    fit: ArimaFit, events: list[Event], most: int, strictness: float = 1.0
) -> dict[Event, Estimate]:
    """Find up to `most` significant outliers. `events` are in the fit already, and are retested."""
    event_names = {str(event) for event in events}
    known = [column for name, column in regression_part(fit).items() if name not in event_names]
    require_columns(2 * len(known) + WORKING_COLUMNS, len(fit.y))
    white, _ = whiten(fit, np.array([*known, fit.problem.values]))
    basis = np.linalg.qr(white[:-1].T)[0].T
    residuals = _orthogonalise(white[-1], basis)
    rounding = 1e-12 * np.abs(white[-1]).max()
    del known, white
    screen = _Screen(fit, basis)
    degrees = len(residuals) - len(fit.names) + len(events)
    limit = strictness * critical_value(len(residuals), degrees - 1)
    entry_limit = strictness * critical_value(len(residuals) / ENTRY_FACTOR, degrees - 1)
    found: list[Event] = []
    columns = np.zeros((most, most))
    sizes = np.zeros(most)
    while len(found) < min(most, degrees - len(events) - 3) and residuals.std() > rounding:
        shortlist = [event for event in screen.shortlist(residuals) if event not in found]
        best = _strongest(fit, basis, residuals, shortlist)
        if best is None:
            break
        size = best.direction @ residuals
        new_residuals = residuals - size * best.direction
        if abs(size) < entry_limit * _median_absolute_deviation(new_residuals):
            break
        residuals = new_residuals
        sizes[len(found)] = size
        found.append(best.event)
        basis = np.vstack([basis, best.direction])
        screen.project_out(best.direction)
        columns[: len(found), len(found) - 1] = basis[-len(found) :] @ best.column
    reduced = ReducedRegression(columns, sizes, residuals @ residuals, degrees)
    return _backward_eliminate(found, reduced, limit)


def _orthogonalise(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Subtract from the values their projection on the orthonormal rows of `basis`."""
    return values - basis @ values @ basis


def _median_absolute_deviation(errors: np.ndarray) -> float:
    """Estimate σ by the median absolute deviation, so that outliers cannot mask one another.

    The standard deviation is used if it is smaller, or if most errors are equal.
    """
    robust = 1.4826 * float(np.median(np.abs(errors - np.median(errors))))
    usual = float(errors.std())
    return min(robust, usual) if robust > 1e-6 * usual else usual


def _strongest(
    fit: ArimaFit, basis: np.ndarray, residuals: np.ndarray, events: list[Event]
) -> Candidate | None:
    """Find the event that explains most of the residuals, using the exact filter."""
    scale = _median_absolute_deviation(residuals)
    best = None
    best_score = -np.inf
    for event, column in _whitened_columns(fit, events):
        orthogonal = _orthogonalise(column, basis)
        length = np.linalg.norm(orthogonal)
        if length <= 1e-4:  # the model has it already
            continue
        score = (orthogonal @ residuals / length / scale) ** 2 - PENALTIES[event.kind]
        if score > best_score:
            best = Candidate(event, column.copy(), orthogonal / length)
            best_score = score
    return best


def _whitened_columns(fit: ArimaFit, events: list[Event]) -> Iterator[tuple[Event, np.ndarray]]:
    """Yield each event with its whitened column, working in batches to save memory."""
    length = len(fit.y)
    count = max(1, BATCH_VALUES // length)
    for start in range(0, len(events), count):
        batch = events[start : start + count]
        columns, _ = whiten(fit, np.array([event.column(length) for event in batch]))
        yield from zip(batch, columns, strict=True)


class _Screen:
    """Approximate scores for all dates at once, which ignore the effect of gaps and the start."""

    def __init__(self, fit: ArimaFit, basis: np.ndarray) -> None:
        from scipy.signal import fftconvolve, lfilter

        length = len(fit.y)
        self.filter = innovation_filter(fit)
        self.seen = ~np.isnan(fit.errors)
        self.known = np.flatnonzero(fit.y.notna())
        # By kind and date: the whitened column's sum of squares, and the part outside the basis.
        self.squared_norms = np.empty((len(DECAY_RATES), length))
        for row, kind in zip(self.squared_norms, DECAY_RATES, strict=True):
            response = lfilter(*self.filter, shape(kind, np.arange(length)))
            row[:] = fftconvolve(self.seen.astype(float), response[::-1] ** 2)[length - 1 :]
        self.unexplained = self.squared_norms.copy()
        for direction in basis:
            self.project_out(direction)

    def project_out(self, direction: np.ndarray) -> None:
        self.unexplained -= self._inner_products(direction) ** 2

    def shortlist(self, residuals: np.ndarray) -> list[Event]:
        norms = np.maximum(self.unexplained, 1e-3 * self.squared_norms + 1e-6)
        scores = self._inner_products(residuals) ** 2 / norms
        count = SHORTLIST if len(self.seen) <= LONGEST_WITH_SHORTLIST else 1
        events = []
        for kind, row in zip(DECAY_RATES, scores, strict=True):
            before, after = VALUES_NEEDED[kind]
            allowed = self.known[before : len(self.known) - after]
            best = allowed[_highest(row[allowed], count)]
            events += [Event(at, kind) for at in best.tolist()]
        return events

    def _inner_products(self, errors: np.ndarray) -> np.ndarray:
        """Multiply the errors by every event's whitened column, by filtering backwards."""
        from scipy.signal import lfilter

        dated = np.zeros(len(self.seen))
        dated[self.seen] = errors
        dated += FLOOR
        pulses = lfilter(*self.filter, dated[::-1])
        return np.array([lfilter([1], [1, -rate], pulses)[::-1] for rate in DECAY_RATES.values()])


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the highest scores in falling order, without a full sort."""
    places = np.arange(len(scores))
    if len(scores) > count:
        places = np.sort(np.argpartition(-scores, count)[:count])
    return places[np.argsort(-scores[places], kind="stable")]


def _backward_eliminate(
    found: list[Event], reduced: ReducedRegression, limit: float
) -> dict[Event, Estimate]:
    """Drop the weakest outlier until all are significant, jointly and with the ordinary σ."""
    kept = list(range(len(found)))
    while kept:
        columns = reduced.columns[:, kept]
        inverse = np.linalg.pinv(columns)
        sizes = inverse @ reduced.series
        total_ssr = reduced.ssr + np.sum((reduced.series - columns @ sizes) ** 2)
        sigma = np.sqrt(total_ssr / max(reduced.degrees - len(kept), 1))
        with np.errstate(divide="ignore", invalid="ignore"):
            t = sizes / (sigma * np.linalg.norm(inverse, axis=1))
        t[np.abs(sizes) < 1e-9 * np.abs(sizes).max()] = 0
        if np.abs(t).min() >= limit:
            events = [found[i] for i in kept]
            estimates = map(Estimate, sizes.tolist(), t.tolist())
            return dict(sorted(zip(events, estimates, strict=True)))
        del kept[np.argmin(np.abs(t))]
    return {}
