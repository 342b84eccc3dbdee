"""Has a model left anything behind? Tests of its residuals, and its in-sample errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, ndtri

from tsengine.errors import AnalysisError
from tsengine.explore.correlogram import TABLE_LAGS, Correlogram, correlogram
from tsengine.explore.cycles import season_positions
from tsengine.explore.transforms import Transform
from tsengine.models.base import Fit
from tsengine.wording import p_value


@dataclass(frozen=True, eq=False)
class Checks:
    residuals: pd.Series
    headline: str  # the verdict's first sentence, without its evidence or full stop
    verdict: str
    passed: bool = True
    correlogram: Correlogram | None = None
    ljung_box: pd.DataFrame | None = None

    def quantiles(self) -> pd.Series:
        """Sorted residuals, indexed by where normal ones of the same spread would fall."""
        values = np.sort(self.residuals.dropna().to_numpy())
        normal = ndtri((np.arange(len(values)) + 0.5) / len(values))
        return pd.Series(values, values.mean() + values.std() * normal)


def check_residuals(fit: Fit, period: int = 1) -> Checks:
    residuals = fit.residuals
    residuals = residuals.loc[residuals.first_valid_index() : residuals.last_valid_index()]
    try:
        gram = correlogram(residuals, period)
    except AnalysisError as error:
        headline = "The residuals cannot be checked"
        return Checks(residuals, headline, f"{headline}. {error}")
    n, lost = residuals.count(), fit.lost_degrees
    lag = max(min(2 * period if period > 1 else 10, round(n / 5)), lost + 3)  # as in R
    lag = min(lag, len(gram.table) - 1)
    table = gram.ljung_box(sorted({*TABLE_LAGS, lag}), lost)
    p = table["p-value"].loc[lag]
    test = f" (Ljung–Box up to lag {lag}: {p_value(p)})"
    biased = abs(residuals.mean()) > 3 * residuals.sem()
    if np.isnan(p):
        first = "There are too few residuals to test them for autocorrelation"
    elif p < 0.05:
        first = "The residuals are still autocorrelated{}: the model misses some pattern"
    elif biased:
        side = "below" if residuals.mean() > 0 else "above"
        first = f"The residuals are not autocorrelated{{}}, but the fit runs {side} the data"
    else:
        first = "The residuals look like white noise{}"
    seasonal = period > 1 and _differ_by_season(residuals, period)
    verdict = f"{first.format(test)}." + " They differ by season." * seasonal
    verdict += " They are not normally distributed, so intervals are approximate." * _not_normal(
        residuals.dropna().to_numpy()
    )
    passed = not (p < 0.05 or biased or seasonal)
    return Checks(residuals, first.format(""), verdict, passed, gram, table)


def _differ_by_season(residuals: pd.Series, period: int) -> bool:
    """One-way analysis of variance, at 1%."""
    groups = residuals.groupby(season_positions(residuals.index, period)[0])
    within, k, n = (residuals - groups.transform("mean")).var(), groups.ngroups, residuals.count()
    if n <= k or not within > 0:
        return False
    return bool(fdtrc(k - 1, n - k, (residuals.var() / within - 1) * (n - k) / (k - 1)) < 0.01)


def _not_normal(values: np.ndarray) -> bool:
    """Jarque–Bera, at 1%."""
    z = (values - values.mean()) / values.std()
    return bool(chdtrc(2, len(z) / 6 * ((z**3).mean() ** 2 + ((z**4).mean() - 3) ** 2 / 4)) < 0.01)


def in_sample(fit: Fit, transform: Transform) -> tuple[pd.Series, dict[str, float]]:
    """Fitted values and the size of their errors, in the original units."""
    fitted = transform.invert(fit.fitted)
    errors = (transform.invert(fit.y) - fitted).abs()
    sizes = {"RMSE": (errors**2).mean() ** 0.5, "MAE": errors.mean()}
    return fitted, sizes | {"Sum of absolute errors": errors.sum()}
