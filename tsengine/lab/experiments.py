"""The Lab's experiments, on one path or on many, and the explanation that goes with each."""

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
from tsengine.wording import number

MONTHLY_LAGS = 36
OTHER_LAGS = 20
PATHS = 1000
LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class SinglePath:
    process: Process
    gram: Correlogram  # which holds the path
    theory: pd.DataFrame | None  # the true ACF and PACF
    response: pd.Series | None  # to one shock
    finding: str
    notes: list[str]


def make(simulation: Simulation, season: int | None = None) -> SinglePath:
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
    path = replace(make(hidden, MYSTERY_SEASON), response=None, notes=[])
    if not lab.revealed:
        question = "Which process made this series? Look for what cuts off and what dies away."
        return replace(path, theory=None, finding=question)
    finding = f"The process: {words.described(path.process)}. {KINDS[hidden.process].signature}"
    if lab.guess == hidden.process:
        finding = f"Right. {finding}"
    elif lab.guess:
        finding = f"Not {KINDS[lab.guess].name}. {finding}"
    return replace(path, finding=finding)


def automatic_choice(seed: int) -> str:
    """Compare the automatic ARIMA search's model of a mystery series with the true one."""
    hidden = mystery_of(seed)
    found = search_arima(simulated(hidden, is_mystery=True)["y"]).best
    true = process_of(hidden).spec
    if found.spec.orders_name == true.orders_name:
        return f"The automatic search chose {found.name}: the true orders."
    return (
        f"The automatic search chose {found.name}, and the truth is {true.orders_name}. "
        "It aims to forecast well, and on one sample other orders often score better."
    )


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


Result = SinglePath | Ensemble | Sampling | Spurious


class Experiment(NamedTuple):
    title: str
    run: Callable[[Lab], Result]
    reasoning: str  # Markdown
    reads: tuple[str, ...]  # the settings, apart from the seed and those of its process


PROCESS = r"""
$B$ steps back in time, so $B y_t = y_{t-1}$, and the shocks $\varepsilon_t$ are independent and
normal. An ARIMA process is a polynomial in $B$ on each side: AR on the left, MA on the right.

The chart shows their **inverse** roots; for an AR(1), that is $\phi$ itself. With every inverse AR
root inside the unit circle, shocks fade and the process is stationary. Books that plot the roots
themselves say *outside*, and mean the same. Complex AR roots make waves in the ACF. Inverse MA
roots inside the circle make the process invertible: its shocks can be recovered from its past.

White noise keeps its sample ACF and PACF inside the grey band at about 95% of lags.

A stationary path starts as if it had always been running. Unit-root and explosive noise starts at
zero. In the random harmonic, $B$ is no backshift: $A$ and $B$ are standard normal, and drawn once.
"""
STATIONARITY = r"""
A process is **weakly stationary** when its mean $E(y_t)$, its finite variance and its covariance
$\mathrm{Cov}(y_t, y_{t+k})$ at each lag $k$ are the same at every time $t$.

These are averages *across paths* at one time, so stationarity belongs to the process and not to
one path. Real data give a single path, and averages over time have to stand in.

An AR(1) with $|\phi| < 1$ has covariance $\sigma^2 \phi^k / (1 - \phi^2)$. A random walk from zero
has $t\sigma^2$, at every lag.
"""
SAMPLING = r"""
Each run fits $y_t = c + \phi y_{t-1} + \varepsilon_t$ by least squares. Away from a unit root, the
estimate's **bias** is about $-(1 + 3\phi)/n$. At $\phi = 1$ it is about $-5.3/n$.

The usual test compares $(\hat\phi - \phi)/\mathrm{s.e.}$ with Student's $t$, one-sided,
against a lower $\phi$. For $|\phi| < 1$ that comes right as $n$ grows. At $\phi = 1$ it never does.

**Dickey–Fuller** takes the same statistic, with the null hypothesis $\phi = 1$, and compares it
with its real distribution. Try $\phi = 0.95$: the test seldom rejects, so failing to reject does
not prove a unit root.
"""
SPURIOUS = r"""
Each run draws two independent random walks, fits $y_t = a + b x_t + u_t$ by least squares, and
tests the null hypothesis $b = 0$, which is true. A sound 5% test would reject it in 5% of runs.

The test assumes uncorrelated errors, but here $u_t$ is itself a random walk, so the standard error
is far too small. **More data make it worse:** the $t$ statistic grows like $\sqrt{n}$.

The walks' differences are independent white noise, for which the test is exact. Differencing is not
always the cure: between cointegrated series, it discards a real long-run relation.
"""
GUESS = r"""
| Process | ACF | PACF |
|---|---|---|
| White noise | zero | zero |
| AR($p$) | dies away | cuts off after lag $p$ |
| MA($q$) | cuts off after lag $q$ | dies away |
| ARMA | dies away | dies away |
| Seasonal AR or MA | as above, at lags 12, 24, 36 | as above, at lags 12, 24, 36 |
| Random walk (sample only) | starts near 1, falls slowly | near 1 at lag 1 |

Even for white noise, about one bar in twenty leaves the band by chance.
"""
EXPERIMENTS = {
    "process": Experiment("Make a process", make, PROCESS, ("length",)),
    "stationarity": Experiment(
        "What stationarity means", stationarity, STATIONARITY, ("length", "apart")
    ),
    "sampling": Experiment("Sampling distributions", sampling, SAMPLING, ("phi", "steps", "runs")),
    "spurious": Experiment("Spurious regression", spurious, SPURIOUS, ("steps", "runs")),
    "guess": Experiment("Guess the model", guess, GUESS, ("guess", "revealed")),
}


def run(lab: Lab) -> Result:
    """Run the chosen experiment. Every kind of result has a `finding`."""
    return EXPERIMENTS[lab.experiment].run(lab)


def settings_in_use(lab: Lab) -> dict[str, Any]:
    """Return every setting that the result depends on, with presets filled in."""
    settings: dict[str, Any] = {"experiment": lab.experiment}
    if lab.has_process:
        settings |= {"process": lab.process, **settings_of(lab)}
    for name in (*EXPERIMENTS[lab.experiment].reads, "seed"):
        settings[name] = getattr(lab, name)
    return settings
