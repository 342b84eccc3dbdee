"""The Lab's experiments, on one path or on many."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tsengine.explore.correlogram import Correlogram, correlogram
from tsengine.lab import words
from tsengine.lab.process import Harmonic, Process
from tsengine.lab.series import simulated
from tsengine.lab.settings import (
    KINDS,
    MYSTERY_SEASON,
    TERMS,
    Lab,
    Simulation,
    mystery_of,
    process_of,
    settings_of,
)
from tsengine.models.arima.search import search_arima
from tsengine.resources import toml_beside
from tsengine.wording import number

MONTHLY_LAGS = 36
OTHER_LAGS = 20
PATHS = 1000
LEVEL = 0.05
FINDINGS = words.WORDS["findings"]


@dataclass(frozen=True, eq=False)
class SinglePath:
    process: Process
    gram: Correlogram  # which holds the path
    theory: pd.DataFrame | None  # the true ACF and PACF
    response: pd.Series | None  # to one shock
    finding: str
    notes: list[str]


def single_path(simulation: Simulation, season: int | None = None) -> SinglePath:
    process = process_of(simulation)
    values = process.paths(1, simulation.length, simulation.seed)[0]
    y = pd.Series(values, pd.RangeIndex(1, len(values) + 1), name="Value")
    season = season or process.season
    gram = correlogram(y, season, MONTHLY_LAGS if season == 12 else OTHER_LAGS)
    response = None
    if not isinstance(process, Harmonic):
        response = pd.Series(process.response(gram.lags + 1), name="Effect")
    notes = [*words.remarks(process), *words.cut_short(len(y), simulation.length)]
    signature = KINDS[simulation.process].signature
    # The chosen coefficients may have turned the process into another kind.
    settings = settings_of(simulation)
    has_its_orders = all(settings[term][-1] for term in TERMS if settings.get(term))
    if signature and has_its_orders and process.stationary and not process.cancelled.any():
        notes.insert(0, signature)
    theory = process.correlations(gram.lags)
    return SinglePath(process, gram, theory, response, words.verdict(process), notes)


def guess(lab: Lab) -> SinglePath:
    """Simulate a process to be guessed. Until it is revealed, only `process` gives it away."""
    hidden = mystery_of(lab.seed)
    path = replace(single_path(hidden, MYSTERY_SEASON), response=None, notes=[])
    if not lab.revealed:
        return replace(path, theory=None, finding=FINDINGS["question"])
    finding = f"The answer is {words.described(path.process)}. {KINDS[hidden.process].signature}"
    if lab.guess == hidden.process:
        finding = f"That is right. {finding}"
    elif lab.guess:
        finding = f"It is not {KINDS[lab.guess].name}. {finding}"
    return replace(path, finding=finding)


def automatic_choice(seed: int) -> str:
    """Compare the automatic ARIMA search's model of a mystery series with the true one."""
    hidden = mystery_of(seed)
    found = search_arima(simulated(hidden, is_mystery=True)["y"]).best
    true = process_of(hidden).spec.orders_name
    case = "search_is_right" if found.spec.orders_name == true else "search_is_wrong"
    return FINDINGS[case].format(found=found.name, true=true)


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
    first, last = number(variance[0], 3), number(variance[-1], 3)
    if process.stationary:
        covariance = number(round(process.covariance(lag, length)[0], 6), 3)
        return FINDINGS["stationary"].format(first=first, lag=lag, covariance=covariance)
    if process.stable:
        return FINDINGS["moving_mean"]
    mean = "changes" if process.drift or process.swing else "stays at 0"
    return FINDINGS["growing_variance"].format(mean=mean, first=first, last=last, length=length)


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
    t_rejects: float  # the share of runs that reject the true φ in favour of a lower one
    dickey_fuller_rejects: float  # the share of runs that reject φ = 1

    @property
    def finding(self) -> str:
        return FINDINGS["sampling"].format(
            phi=number(self.phi),
            mean=number(self.estimates.mean(), 3),
            by_t_test=self.t_rejects,
            by_dickey_fuller=self.dickey_fuller_rejects,
            how="wrongly" if self.phi == 1 else "rightly",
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
        levels, differences = map(self.related, self.statistics)
        return FINDINGS["spurious"].format(levels=levels, differences=differences)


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


Result = SinglePath | Ensemble | Sampling | Spurious


class Experiment(NamedTuple):
    title: str
    settings: list[str]
    mathematics: str


EXPERIMENTS = {key: Experiment(**entry) for key, entry in toml_beside(__file__).items()}


def run(lab: Lab) -> Result:
    """Run the chosen experiment. Every kind of result has a `finding`."""
    experiments: dict[str, Callable[[Lab], Result]] = {
        "process": single_path,
        "stationarity": stationarity,
        "sampling": sampling,
        "spurious": spurious,
        "guess": guess,
    }
    return experiments[lab.experiment](lab)


def settings_in_use(lab: Lab) -> dict[str, Any]:
    """Return every setting that the result depends on, with presets filled in."""
    settings: dict[str, Any] = {"experiment": lab.experiment}
    if lab.has_process:
        settings |= {"process": lab.process, **settings_of(lab)}
    for name in (*EXPERIMENTS[lab.experiment].settings, "seed"):
        settings[name] = getattr(lab, name)
    return settings
