"""Under one fitted ARIMA model, which pulses, steps and temporary changes stand out?"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from tsengine.explore.differences import differencing_polynomial
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.regression.ols import ols
from tsengine.models.regression.terms import shape
from tsengine.models.regression.whitening import regressors_of, whitened

FALSE_ALARMS = 0.04  # the chance of any among all dates and kinds, were the model known
SHORTLIST = 8
# Taken off t². A temporary change costs a decay rate too, and a tie goes to the simpler kind.
HANDICAPS = {"pulse": 0.0, "step": 0.01, "temporary": 2.0}
ROOM = {"pulse": (0, 0), "step": (2, 1), "temporary": (0, 2)}  # values needed before and after


class Event(NamedTuple):
    at: int
    kind: str

    def column(self, length: int) -> np.ndarray:
        return shape(self.kind, np.arange(length) - self.at)


def threshold(count: int, degrees: int) -> float:
    return float(-stdtrit(max(degrees, 1), FALSE_ALARMS / (2 * len(HANDICAPS) * count)))


def scan(
    fit: ArimaFit, events: list[Event], most: int, strictness: float = 1.0
) -> dict[Event, tuple[float, float]]:
    """Each event with its size and t. `events` are in the fit already, and are judged afresh."""
    known = [c for name, c in regressors_of(fit).items() if name not in map(str, events)]
    white = whitened(fit, np.array([*known, fit.problem.values]))[0]
    basis = np.linalg.qr(white[:-1].T)[0]
    found: dict[Event, np.ndarray] = {}
    left = white[-1] - basis @ (basis.T @ white[-1])
    limit = strictness * threshold(len(left), len(left) - len(fit.names) + len(events) - 1)
    rounding = 1e-12 * np.abs(white[-1]).max()
    while len(found) < min(most, len(left) - len(fit.names) - 3) and left.std() > rounding:
        event, column, fresh = _strongest(fit, basis, left, _spread(left), found)
        after = left - fresh * (fresh @ left)
        if event is None or abs(fresh @ left) < 0.85 * limit * _spread(after):
            break
        found[event], basis, left = column, np.column_stack([basis, fresh]), after
    return _pruned(white, found, limit, fit.lost_degrees)


def _spread(errors: np.ndarray) -> float:
    """Robust, so that outliers cannot hide one another; the usual one if most errors are equal."""
    robust = 1.4826 * float(np.median(np.abs(errors - np.median(errors))))
    usual = float(errors.std())
    return min(robust, usual) if robust > 1e-6 * usual else usual


def _strongest(
    fit: ArimaFit, basis: np.ndarray, left: np.ndarray, spread: float, taken: dict
) -> tuple[Event | None, np.ndarray, np.ndarray]:
    """The best next event, its whitened column, and the unit vector that it adds to `basis`."""
    events = [event for event in _shortlist(fit, basis, left) if event not in taken]
    if not events:
        return None, 0 * left, 0 * left
    columns = whitened(fit, np.array([event.column(len(fit.y)) for event in events]))[0]
    fresh = columns - columns @ basis @ basis.T
    sizes = np.linalg.norm(fresh, axis=1)
    fresh /= np.where(sizes > 1e-4, sizes, np.inf)[:, None]
    scores = (fresh @ left / spread) ** 2 - [HANDICAPS[event.kind] for event in events]
    best = int(np.argmax(scores))
    return events[best] if sizes[best] > 1e-4 else None, columns[best], fresh[best]


def _shortlist(fit: ArimaFit, basis: np.ndarray, left: np.ndarray) -> list[Event]:
    """Scores every date at once, as if the filter were the same near gaps and the start."""
    from scipy.signal import fftconvolve, lfilter

    n, (ar, ma), seen = len(fit.y), fit.polynomials, ~np.isnan(fit.errors)
    ar = np.convolve(ar, differencing_polynomial(*fit.problem.differences))
    rows, events = np.zeros((basis.shape[1] + 1, n)), []
    rows[:, seen] = np.vstack([left, basis.T])
    dates = np.flatnonzero(~np.isnan(fit.problem.values))
    for kind, (before, after) in ROOM.items():
        trace = lfilter(ar, ma, shape(kind, np.arange(n)))[::-1]
        overlaps = fftconvolve(rows, trace[None], axes=1)[:, n - 1 :]
        energy = fftconvolve(1.0 * seen, trace**2)[n - 1 :]
        unexplained = np.maximum(energy - (overlaps[1:] ** 2).sum(axis=0), 1e-3 * energy + 1e-6)
        allowed = dates[before : len(dates) - after]
        scores = (overlaps[0] ** 2 / unexplained)[allowed]
        events += [Event(int(at), kind) for at in allowed[np.argsort(-scores)[:SHORTLIST]]]
    return events


def _pruned(
    white: np.ndarray, found: dict[Event, np.ndarray], limit: float, arma_terms: int
) -> dict[Event, tuple[float, float]]:
    """Drop the weakest until all pass, estimated together and with the ordinary σ."""
    known = {f"x{i}": row for i, row in enumerate(white[:-1])}
    while found:
        model = ols(white[-1], known | {str(e): row for e, row in found.items()}, intercept=False)
        sizes = model.estimates[len(known) :]
        errors = model.std_errors[len(known) :]
        with np.errstate(divide="ignore", invalid="ignore"):
            t = sizes / errors * np.sqrt(max(model.degrees - arma_terms, 1) / model.degrees)
        t[np.abs(sizes) < 1e-9 * np.abs(sizes).max()] = 0
        if np.abs(t).min() >= limit:
            return dict(
                sorted(zip(found, zip(sizes.tolist(), t.tolist(), strict=True), strict=True))
            )
        del found[list(found)[np.argmin(np.abs(t))]]
    return {}
