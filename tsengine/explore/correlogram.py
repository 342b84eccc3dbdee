"""The sample ACF, PACF and inverse ACF, and the Ljung–Box test."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from tsengine import memory
from tsengine.arguments import real, whole
from tsengine.data.series import checked, is_constant
from tsengine.errors import AnalysisError

FEWEST_VALUES = 6
USUAL_LAGS = 24
MOST_LAGS = 400
TABLE_LAGS = (6, 12, 18, 24)
LJUNG_BOX_NULL = "The null hypothesis is that there is no autocorrelation up to the lag shown."


@dataclass(frozen=True, eq=False)
class Correlogram:
    y: pd.Series
    period: int
    lags: int  # how many to show; the table may hold more
    table: pd.DataFrame  # by lag from 0: Autocovariance, ACF, PACF, Inverse ACF

    @property
    def band(self) -> float:
        """The half-width of the 95% band for white noise."""
        return 1.96 / self.y.count() ** 0.5

    def outside(self, kind: str) -> pd.Series:
        """Return the shown values of the column `kind` that lie outside the band, by lag."""
        shown = self.table[kind].loc[1 : self.lags]
        return shown[shown.abs() > self.band]

    def ljung_box(self, lags: Iterable[int] = TABLE_LAGS, lost: int = 0) -> pd.DataFrame:
        """Run the test of Ljung and Box (1978), Biometrika 65, up to each of `lags`.

        `lost` is the number of fitted coefficients, R's `fitdf`. A lag up to it has no p-value.
        """
        n = self.y.count()
        acf = self.table["ACF"].to_numpy()[1:]
        sums = n * (n + 2) * np.cumsum(acf**2 / (n - np.arange(1, len(acf) + 1)))
        at = np.array([lag for lag in lags if lag <= len(acf)] or [len(acf)])
        degrees = np.maximum(at - lost, 0)
        p = np.where(degrees > 0, chdtrc(degrees, sums[at - 1]), np.nan)
        columns = {"Q": sums[at - 1], "Degrees of freedom": degrees, "p-value": p}
        return pd.DataFrame(columns, pd.Index(at, name="Up to lag"))

    def regressions(self, most: int = 6) -> pd.DataFrame:
        """Fit AR(1) to AR(`most`) by least squares. Each last coefficient estimates the PACF."""
        count = len(self.y)
        memory.require(3 * 8 * (most + 1) * count, f"Regressing {count:,} values on their lags")
        values = self.y.to_numpy() / self.y.abs().max()
        rows = {}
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
    """Compute the sample autocorrelations, and the PACF by the Durbin–Levinson recursion.

    Parameters
    ----------
    y : Series
        The series, which may have gaps.
    period : int, default 1
        The seasonal period.
    lags : int, optional
        How many lags to show. The default is 24 or three seasons, up to half the length.

    Returns
    -------
    Correlogram
        Its `table` has the ACF and PACF by lag, and `ljung_box()` tests for white noise.

    Examples
    --------
    >>> import tsengine as ts
    >>> result = ts.correlogram(ts.example("airline")["passengers"], period=12)
    >>> result.table.loc[[1, 12], "ACF"].round(2).tolist()
    [0.95, 0.76]
    """
    from statsmodels.tsa.stattools import levinson_durbin

    if not isinstance(y, pd.Series):
        y = checked(y)
    values = y.to_numpy(float)
    n = y.count()
    period = round(real("The period", period, 1, 1_000_000))
    wanted = max(USUAL_LAGS, 3 * period)
    if lags is not None:
        lags = whole("The number of lags", lags, 1, 1_000_000)
    if n < FEWEST_VALUES:
        raise AnalysisError(
            f"A correlogram needs at least {FEWEST_VALUES} values, and there are {n}."
        )
    if is_constant(values):
        raise AnalysisError("Autocorrelations do not apply: every value is the same.")
    shown = min(lags or min(wanted, n // 2), n - 2, MOST_LAGS)
    most = min(max(shown, wanted), n - 2)
    products = _lagged_products(np.nan_to_num(values - np.nanmean(values)), most)
    pairs = _lagged_products(y.notna().to_numpy(float), most)
    # As in R, over the pairs that exist plus the lag, which is n where there are no gaps. With
    # gaps, that can give correlations that no process has. Dividing by n never does.
    for covariances in (products / (pairs + np.arange(most + 1)), products / n):
        acf = np.clip(covariances / covariances[0], -1, 1)
        with np.errstate(all="ignore"):
            _, _, pacf, _, steps = levinson_durbin(acf, most, isacov=True)
        if (abs(pacf[1:]) < 1).all():
            break
    order = min(wanted, n // 2)
    columns = {
        "Autocovariance": covariances,
        "ACF": acf,
        "PACF": pacf.clip(-1, 1),
        "Inverse ACF": _inverse_acf(steps[1 : order + 1, order], most),
    }
    return Correlogram(y, period, shown, pd.DataFrame(columns).rename_axis("Lag"))


def _lagged_products(values: np.ndarray, most: int) -> np.ndarray:
    return np.array([values[lag:] @ values[: len(values) - lag] for lag in range(most + 1)])


def _inverse_acf(autoregression: np.ndarray, most: int) -> np.ndarray:
    """Compute the inverse ACF: the ACF of an MA with the polynomial of a long autoregression."""
    weights = np.concatenate([[1.0], -autoregression, np.zeros(most - len(autoregression))])
    return _lagged_products(weights, most) / (weights @ weights)
