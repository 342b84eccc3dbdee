"""Under one fitted ARIMA model, which pulses, steps and temporary changes stand out?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from tsengine.models.arima.fit import ArimaFit
from tsengine.models.regression.whitening import regressors_of, shock_filter, whitened
from tsengine.models.regressors import require_columns
from tsengine.models.terms.intervention import USUAL_DECAY, shape

FALSE_ALARMS = 0.04  # the chance of any among all dates and kinds, were the model known
SHORTLIST = 8  # dates of each kind that are scored exactly
LENIENCY = 7  # times the false alarms, on the way in: an event may pass once others are in too
LONGEST_WITH_SHORTLIST = 100_000  # values: beyond that, it is one date of each kind
FLOOR = 1e-200  # keeps a fading filter clear of subnormal numbers, which are very slow
BATCH_VALUES = 1_000_000
WORKING_COLUMNS = 30  # beside the regressors
# Taken off t². A temporary change costs a decay rate too, and a tie goes to the simpler kind.
HANDICAPS = {"pulse": 0.0, "step": 0.01, "temporary": 2.0}
FADES = {"pulse": 0.0, "step": 1.0, "temporary": USUAL_DECAY}  # the share left a step later
ROOM = {"pulse": (0, 0), "step": (2, 1), "temporary": (0, 2)}  # values needed before and after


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


class Reduced(NamedTuple):
    """The regression on the events, along the directions that they added one by one."""

    columns: np.ndarray
    series: np.ndarray
    squares_left: float  # in all other directions
    degrees: int  # without the events


def threshold(count: float, degrees: int) -> float:
    """Bonferroni's limit on t, over `count` dates and every kind of event."""
    return float(-stdtrit(max(degrees, 1), FALSE_ALARMS / (2 * len(HANDICAPS) * count)))


def scan(
    fit: ArimaFit, events: list[Event], most: int, strictness: float = 1.0
) -> dict[Event, Estimate]:
    """The events that stand out. `events` are in the fit already, and are judged afresh."""
    event_names = {str(event) for event in events}
    known = [column for name, column in regressors_of(fit).items() if name not in event_names]
    require_columns(2 * len(known) + WORKING_COLUMNS, len(fit.y))
    white, _ = whitened(fit, np.array([*known, fit.problem.values]))
    basis = list(np.linalg.qr(white[:-1].T)[0].T)
    left = _less(white[-1], basis)
    rounding = 1e-12 * np.abs(white[-1]).max()
    del known, white
    screen = _Screen(fit, basis)
    degrees = len(left) - len(fit.names) + len(events)
    limit = strictness * threshold(len(left), degrees - 1)
    entry_limit = strictness * threshold(len(left) / LENIENCY, degrees - 1)
    found: list[Event] = []
    columns = np.zeros((most, most))
    sizes = np.zeros(most)
    while len(found) < min(most, degrees - len(events) - 3) and left.std() > rounding:
        shortlist = [event for event in screen.shortlist(left) if event not in found]
        best = _strongest(fit, basis, left, shortlist)
        if best is None:
            break
        size = best.direction @ left
        still_left = left - size * best.direction
        if abs(size) < entry_limit * _spread(still_left):
            break
        left = still_left
        sizes[len(found)] = size
        found.append(best.event)
        basis.append(best.direction)
        screen.explain(best.direction)
        for i, direction in enumerate(basis[-len(found) :]):
            columns[i, len(found) - 1] = direction @ best.column
    return _pruned(found, Reduced(columns, sizes, left @ left, degrees), limit)


def _less(values: np.ndarray, basis: list[np.ndarray]) -> np.ndarray:
    """What the orthonormal vectors of `basis` leave of the values."""
    left = values.copy()
    for direction in basis:
        left -= (direction @ left) * direction
    return left


def _spread(errors: np.ndarray) -> float:
    """Robust, so that outliers cannot hide one another; the usual one if most errors are equal."""
    robust = 1.4826 * float(np.median(np.abs(errors - np.median(errors))))
    usual = float(errors.std())
    return min(robust, usual) if robust > 1e-6 * usual else usual


def _strongest(
    fit: ArimaFit, basis: list[np.ndarray], left: np.ndarray, events: list[Event]
) -> Candidate | None:
    """The event that explains most of what is left, by the exact filter."""
    spread = _spread(left)
    best = None
    best_score = -np.inf
    for event, column in _whitened_columns(fit, events):
        fresh = _less(column, basis)
        length = np.linalg.norm(fresh)
        if length <= 1e-4:  # the model has it already
            continue
        score = (fresh @ left / length / spread) ** 2 - HANDICAPS[event.kind]
        if score > best_score:
            best = Candidate(event, column.copy(), fresh / length)
            best_score = score
    return best


def _whitened_columns(fit: ArimaFit, events: list[Event]) -> Iterator[tuple[Event, np.ndarray]]:
    """In batches, so that a long series never has many in memory."""
    length = len(fit.y)
    count = max(1, BATCH_VALUES // length)
    for start in range(0, len(events), count):
        batch = events[start : start + count]
        columns, _ = whitened(fit, np.array([event.column(length) for event in batch]))
        yield from zip(batch, columns, strict=True)


class _Screen:
    """Scores every date at once, as if the filter were the same near gaps and the start."""

    def __init__(self, fit: ArimaFit, basis: list[np.ndarray]) -> None:
        from scipy.signal import fftconvolve, lfilter

        length = len(fit.y)
        self.filter = shock_filter(fit)
        self.seen = ~np.isnan(fit.errors)
        self.known = np.flatnonzero(fit.y.notna())
        # By kind and date: the whitened column's sum of squares, and what the basis leaves of it.
        self.energy = np.empty((len(FADES), length))
        for energy, kind in zip(self.energy, FADES, strict=True):
            trace = lfilter(*self.filter, shape(kind, np.arange(length)))
            energy[:] = fftconvolve(self.seen.astype(float), trace[::-1] ** 2)[length - 1 :]
        self.unexplained = self.energy.copy()
        for direction in basis:
            self.explain(direction)

    def explain(self, direction: np.ndarray) -> None:
        self.unexplained -= self._overlaps(direction) ** 2

    def shortlist(self, left: np.ndarray) -> list[Event]:
        scores = self._overlaps(left) ** 2 / np.maximum(self.unexplained, 1e-3 * self.energy + 1e-6)
        count = SHORTLIST if len(self.seen) <= LONGEST_WITH_SHORTLIST else 1
        events = []
        for kind, row in zip(FADES, scores, strict=True):
            before, after = ROOM[kind]
            allowed = self.known[before : len(self.known) - after]
            best = allowed[_highest(row[allowed], count)]
            events += [Event(at, kind) for at in best.tolist()]
        return events

    def _overlaps(self, errors: np.ndarray) -> np.ndarray:
        """Their product with each event's whitened column: the same filters, run backwards."""
        from scipy.signal import lfilter

        dated = np.zeros(len(self.seen))
        dated[self.seen] = errors
        dated += FLOOR
        pulses = lfilter(*self.filter, dated[::-1])
        return np.array([lfilter([1], [1, -fade], pulses)[::-1] for fade in FADES.values()])


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, in falling order, without sorting them all."""
    places = np.arange(len(scores))
    if len(scores) > count:
        places = np.sort(np.argpartition(-scores, count)[:count])
    return places[np.argsort(-scores[places], kind="stable")]


def _pruned(found: list[Event], reduced: Reduced, limit: float) -> dict[Event, Estimate]:
    """Drop the weakest until all pass, estimated together and with the ordinary σ."""
    kept = list(range(len(found)))
    while kept:
        columns = reduced.columns[:, kept]
        inverse = np.linalg.pinv(columns)
        sizes = inverse @ reduced.series
        squares = reduced.squares_left + np.sum((reduced.series - columns @ sizes) ** 2)
        sigma = np.sqrt(squares / max(reduced.degrees - len(kept), 1))
        with np.errstate(divide="ignore", invalid="ignore"):
            t = sizes / (sigma * np.linalg.norm(inverse, axis=1))
        t[np.abs(sizes) < 1e-9 * np.abs(sizes).max()] = 0
        if np.abs(t).min() >= limit:
            events = [found[i] for i in kept]
            estimates = map(Estimate, sizes.tolist(), t.tolist())
            return dict(sorted(zip(events, estimates, strict=True)))
        del kept[np.argmin(np.abs(t))]
    return {}
