"""How a series is correlated with its own past, and which model that suggests."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from tsengine.arguments import real, whole
from tsengine.data.series import checked, is_constant
from tsengine.errors import AnalysisError

FEWEST_VALUES, MOST_LAGS = 6, 400
TABLE_LAGS = (6, 12, 18, 24)
LJUNG_BOX_NULL = "Null hypothesis: there is no autocorrelation at any lag up to this one."


@dataclass(frozen=True, eq=False)
class Correlogram:
    y: pd.Series
    period: int
    lags: int  # how many to show; the table may hold more
    table: pd.DataFrame  # by lag from 0: Autocovariance, ACF, PACF, Inverse ACF

    @property
    def band(self) -> float:
        """White noise stays within this at 95% of lags."""
        return 1.96 / self.y.count() ** 0.5

    def ljung_box(self, lags: Iterable[int] = TABLE_LAGS, lost: int = 0) -> pd.DataFrame:
        """`lost` degrees of freedom go to a model's coefficients. None left: no p-value."""
        n, acf = self.y.count(), self.table["ACF"].to_numpy()[1:]
        sums = n * (n + 2) * np.cumsum(acf**2 / (n - np.arange(1, len(acf) + 1)))
        at = np.array([lag for lag in lags if lag <= len(acf)] or [len(acf)])
        degrees = np.maximum(at - lost, 0)
        p = np.where(degrees > 0, chdtrc(degrees, sums[at - 1]), np.nan)
        columns = {"Q": sums[at - 1], "Degrees of freedom": degrees, "p-value": p}
        return pd.DataFrame(columns, pd.Index(at, name="Up to lag"))

    def regressions(self, most: int = 6) -> pd.DataFrame:
        """One regression for each number of lags. Its last coefficient estimates the PACF."""
        values, rows = self.y.to_numpy() / self.y.abs().max(), {}
        for k in range(1, min(most, self.lags, len(values) // 3) + 1):
            windows = np.lib.stride_tricks.sliding_window_view(values, k + 1)[:, ::-1]
            windows = windows[~np.isnan(windows).any(axis=1)]
            if len(windows) > k + 1:
                centred = windows - windows.mean(axis=0)
                slopes = np.linalg.lstsq(centred[:, 1:], centred[:, 0])[0]
                rows[k] = {f"Lag {i + 1}": slope for i, slope in enumerate(slopes)}
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Lags used")
        return table.assign(PACF=self.table["PACF"].loc[list(rows)])


def correlogram(y: pd.Series, period: int = 1, lags: int | None = None) -> Correlogram:
    from statsmodels.tsa.stattools import levinson_durbin

    y = y if isinstance(y, pd.Series) else checked(y)
    values, n = y.to_numpy(float), y.count()
    period = round(real("The period", period, 1, 1_000_000))
    lags = lags if lags is None else whole("The number of lags", lags, 1, 1_000_000)
    if n < FEWEST_VALUES:
        raise AnalysisError(
            f"A correlogram needs at least {FEWEST_VALUES} values, and there are {n}."
        )
    if is_constant(values):
        raise AnalysisError("Autocorrelations do not apply: every value is the same.")
    shown = min(lags or max(min(24, n // 2), min(3 * period, n // 2)), n - 2, MOST_LAGS)
    most = min(max(shown, 24, 3 * period), n - 2)
    centred, seen = np.nan_to_num(values - np.nanmean(values)), y.notna().to_numpy(float)
    products, pairs = (
        np.array([row[k:] @ row[: len(y) - k] for k in range(most + 1)]) for row in (centred, seen)
    )
    # As in R, over the pairs that exist plus the lag, which is n where there are no gaps. With
    # gaps, that can give correlations that no process has. Dividing by n never does.
    for covariances in (products / (pairs + np.arange(most + 1)), products / n):
        acf = np.clip(covariances / covariances[0], -1, 1)
        with np.errstate(all="ignore"):
            _, _, pacf, _, steps = levinson_durbin(acf, most, isacov=True)
        if (abs(pacf[1:]) < 1).all():
            break
    # The inverse ACF is the ACF of a long autoregression read as a moving average.
    order = min(most, n // 2, max(24, 3 * period))
    dual = np.concatenate([[1.0], -steps[1 : order + 1, order], np.zeros(most - order)])
    inverse = np.correlate(dual, dual, "full")[most:] / (dual @ dual)
    columns = {"Autocovariance": covariances, "ACF": acf, "PACF": pacf.clip(-1, 1)}
    table = pd.DataFrame(columns | {"Inverse ACF": inverse}).rename_axis("Lag")
    return Correlogram(y, period, shown, table)


@dataclass(frozen=True)
class Reading:
    finding: str
    orders: tuple[int, int, int, int]  # p, q, P, Q


def read_correlogram(gram: Correlogram) -> Reading:
    """The textbook rules: a PACF that cuts off means AR, and an ACF that cuts off means MA."""
    acf, pacf = (gram.table[name].to_numpy()[1:] for name in ("ACF", "PACF"))
    period = gram.period
    early = slice(8 if period == 1 else min(8, max(3, period - 2)))
    seasonal = slice(period - 1, 3 * period * (period > 1), period)
    # Bartlett: sample correlations scatter more widely where there are real ones at other lags.
    acf_band = gram.band * np.sqrt(1 + 2 * np.cumsum(np.append(0, acf[:-1]) ** 2))
    widening = np.sqrt(1 + 2 * (acf[seasonal][1:] ** 2).sum())
    acf, pacf = acf / acf_band, pacf / gram.band
    p, q = _orders(acf[early] / widening, pacf[early] / widening)
    big_p, big_q = (min(order, 2) for order in _orders(acf[seasonal], pacf[seasonal]))
    if p and q:
        finding = "The ACF and the PACF both tail off: try ARMA(1,1)."
    elif p:
        finding = f"The PACF cuts off after lag {p}: try AR({p})."
    elif q:
        finding = f"The ACF cuts off after lag {q}: try MA({q})."
    else:
        outside = (gram.table[["ACF", "PACF"]].iloc[1:][early].abs() > gram.band).any(axis=None)
        seen = "by more than chance would explain" if outside else "at all"
        finding = f"No early lag leaves the band {seen}, so ordinary AR or MA terms are not needed."
        if gram.ljung_box([min(early.stop, 6)])["p-value"].iloc[0] < 0.05:
            finding = "The early lags are correlated, but in no textbook pattern: let Model search."
    if big_p or big_q:
        name, term = ("PACF", f"AR({big_p})") if big_p else ("ACF", f"MA({big_q})")
        lag = gram.period * (big_p or big_q)
        seen = "cuts off after" if lag + period <= gram.lags else "stands out at"
        finding += f" At seasonal lags, the {name} {seen} lag {lag}: add a seasonal {term}."
    if gram.table["ACF"].iloc[1] > 0.9:
        finding += " The ACF starts near 1, so the series may need a difference first."
    return Reading(finding, (p, q, big_p, big_q))


def _orders(acf: np.ndarray, pacf: np.ndarray) -> tuple[int, int]:
    """AR and MA order, from correlations in units of their band."""
    p, q = _cut_off(pacf), _cut_off(acf)
    if min(p, q) > 3:
        return 1, 1
    if p == q:  # take the one that falls further at the next lag
        return (p, 0) if abs(pacf[p : p + 1]).sum() <= abs(acf[q : q + 1]).sum() else (0, q)
    return (p, 0) if 0 < p < q or not q else (0, q)


def _cut_off(values: np.ndarray) -> int:
    """The last lag that stands out. One in twenty does by chance, so a lone one needs more."""
    last = 0
    for lag, value in enumerate(abs(values), 1):
        if value > (1.0 if lag == last + 1 else 1.15 if lag == 2 else 1.45):
            last = lag
    return last
