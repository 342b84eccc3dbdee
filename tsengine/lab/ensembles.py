"""Monte Carlo experiments: moments across paths, sampling distributions and spurious regression."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tsengine.lab import words
from tsengine.lab.process import Process
from tsengine.lab.settings import Lab, process_of
from tsengine.wording import number

PATHS = 1000
LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Ensemble:
    process: Process
    paths: np.ndarray
    moments: dict[str, pd.DataFrame]  # mean, variance and covariance by step: Sample and True
    finding: str
    notes: list[str]


def stationarity(lab: Lab) -> Ensemble:
    process = process_of(lab)
    paths = process.paths(PATHS, lab.length, lab.seed)
    length = paths.shape[1]
    lag = min(lab.apart, length - 2)
    mean = paths.mean(axis=0)
    centred = paths - mean
    moments = {"Mean": _by_step(mean, process.mean(length))}
    for title, k in (("Variance", 0), (f"Covariance at lag {lag}", lag)):
        products = np.einsum("ij,ij->j", centred[:, : length - k], centred[:, k:])
        moments[title] = _by_step(products / (PATHS - 1), process.covariance(k, length))
    notes = words.cut_short(length, lab.length)
    return Ensemble(process, paths, moments, _stationarity_finding(process, length, lag), notes)


def _by_step(sample: np.ndarray, true: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"Sample": sample, "True": true}, pd.RangeIndex(1, len(true) + 1))


def _stationarity_finding(process: Process, length: int, lag: int) -> str:
    variance = process.covariance(0, length)
    if process.stationary:
        covariance = number(round(process.covariance(lag, length)[0], 6), 3)
        return (
            f"Stationary: at every step the mean is 0, the variance is {number(variance[0], 3)} "
            f"and the covariance at lag {lag} is {covariance}."
        )
    if process.stable:
        return "Not stationary: the variance and covariance hold still, but the mean moves."
    mean = "moves" if process.drift or process.swing else "stays at 0"
    return (
        f"Not stationary: the mean {mean}, and the variance grows from {number(variance[0], 3)} "
        f"to {number(variance[-1], 3)} in {length} steps."
    )


def regress(y: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Regress each row of `y` on that of `x`, and return the slopes and their standard errors."""
    x = x - x.mean(axis=1, keepdims=True)
    y = y - y.mean(axis=1, keepdims=True)
    xx = np.einsum("ij,ij->i", x, x)
    xy = np.einsum("ij,ij->i", x, y)
    yy = np.einsum("ij,ij->i", y, y)
    error_variance = (yy - xy**2 / xx) / (x.shape[1] - 2)
    return xy / xx, np.sqrt(error_variance / xx)


@dataclass(frozen=True, eq=False)
class Sampling:
    phi: float
    estimates: np.ndarray
    statistics: np.ndarray  # (estimate − φ) / standard error
    degrees: int
    t_limit: float
    dickey_fuller_limit: float
    t_rejects: float  # the true φ, in favour of a lower one
    dickey_fuller_rejects: float  # φ = 1

    @property
    def finding(self) -> str:
        bias = f"Estimates of φ = {number(self.phi)} average {number(self.estimates.mean(), 3)}."
        by_t_test = f"{self.t_rejects:.1%}"
        by_dickey_fuller = f"{self.dickey_fuller_rejects:.1%}"
        if self.phi == 1:
            return (
                f"{bias} At the 5% level, the usual t-test wrongly rejects the unit root in "
                f"{by_t_test} of runs, and Dickey–Fuller in {by_dickey_fuller}."
            )
        return (
            f"{bias} At the 5% level, the usual t-test wrongly rejects the true φ in "
            f"{by_t_test} of runs. Dickey–Fuller rightly rejects a unit root in {by_dickey_fuller}."
        )


def sampling(lab: Lab) -> Sampling:
    """Compare the t-test with the Dickey–Fuller test, at MacKinnon's (2010) critical value."""
    from statsmodels.tsa.adfvalues import mackinnoncrit

    paths = Process(ar=(lab.phi,)).paths(lab.runs, lab.steps, lab.seed)
    estimates, errors = regress(paths[:, 1:], paths[:, :-1])
    statistics = (estimates - lab.phi) / errors
    degrees = lab.steps - 3
    t_limit = stdtrit(degrees, LEVEL)
    _, dickey_fuller_limit, _ = mackinnoncrit(1, "c", lab.steps - 1)  # at 1%, 5% and 10%
    return Sampling(
        lab.phi,
        estimates,
        statistics,
        degrees,
        t_limit,
        dickey_fuller_limit,
        t_rejects=float(np.mean(statistics < t_limit)),
        dickey_fuller_rejects=float(np.mean((estimates - 1) / errors < dickey_fuller_limit)),
    )


@dataclass(frozen=True, eq=False)
class Spurious:
    pair: np.ndarray  # the first run's two walks
    statistics: dict[str, np.ndarray]  # the slopes' t statistics, in "Levels" and "Differences"
    limits: dict[str, float]

    def related(self, form: str) -> float:
        return float(np.mean(abs(self.statistics[form]) > self.limits[form]))

    @property
    def finding(self) -> str:
        return (
            f"Two independent random walks look related in {self.related('Levels'):.1%} of runs, "
            f"by a 5% t-test. After differencing, {self.related('Differences'):.1%} do."
        )


def spurious(lab: Lab) -> Spurious:
    """Regress independent random walks on each other, as Granger and Newbold (1974) did."""
    walks = Process(sums=1).paths(2 * lab.runs, lab.steps, lab.seed)
    statistics = {}
    limits = {}
    for form, rows in (("Levels", walks), ("Differences", np.diff(walks))):
        slopes, errors = regress(rows[::2], rows[1::2])
        statistics[form] = slopes / errors
        limits[form] = stdtrit(rows.shape[1] - 2, 1 - LEVEL / 2)
    return Spurious(walks[:2].copy(), statistics, limits)
