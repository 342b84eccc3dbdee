"""The Lab's experiments by name, with the explanation that the page gives for each."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tsengine.lab import ensembles, single_path
from tsengine.lab.settings import Lab, settings_of

Result = single_path.SinglePath | ensembles.Ensemble | ensembles.Sampling | ensembles.Spurious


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
    "process": Experiment("Make a process", single_path.make, PROCESS, ("length",)),
    "stationarity": Experiment(
        "What stationarity means", ensembles.stationarity, STATIONARITY, ("length", "apart")
    ),
    "sampling": Experiment(
        "Sampling distributions", ensembles.sampling, SAMPLING, ("phi", "steps", "runs")
    ),
    "spurious": Experiment("Spurious regression", ensembles.spurious, SPURIOUS, ("steps", "runs")),
    "guess": Experiment("Guess the model", single_path.guess, GUESS, ("guess", "revealed")),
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
