"""Residual diagnostics, and the sizes of a model's in-sample errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from tsengine.errors import AnalysisError
from tsengine.explore.correlogram import TABLE_LAGS, Correlogram, correlogram
from tsengine.explore.cycles import season_test
from tsengine.explore.unitroots import Test
from tsengine.explore.volatility import CLUSTERING_LEVEL, arch_test
from tsengine.models.base import Fit
from tsengine.wording import p_value


@dataclass(frozen=True, eq=False)
class Checks:
    residuals: pd.Series
    fitted: pd.Series
    headline: str  # the verdict's first sentence, without its evidence or full stop
    verdict: str
    passed: bool = True
    correlogram: Correlogram | None = None
    ljung_box: pd.DataFrame | None = None
    arch: Test | None = None

    @property
    def correlogram_of_squares(self) -> Correlogram | None:
        """The correlogram of the squared residuals, if the ARCH test could run."""
        if self.arch is None:
            return None
        standard = (self.residuals - self.residuals.mean()) / self.residuals.std()
        return correlogram(standard**2)

    def quantiles(self) -> pd.Series:
        """Return the points of a normal Q–Q plot: sorted residuals, indexed by normal quantiles."""
        values = np.sort(self.residuals.dropna().to_numpy())
        normal = ndtri((np.arange(len(values)) + 0.5) / len(values))
        return pd.Series(values, values.mean() + values.std() * normal)


def check_residuals(fit: Fit, period: int = 1) -> Checks:
    """Test the residuals for autocorrelation, bias, seasonality, ARCH effects and normality."""
    residuals = fit.innovations
    residuals = residuals.loc[residuals.first_valid_index() : residuals.last_valid_index()]
    try:
        acf = correlogram(residuals, period)
    except AnalysisError as error:
        headline = "The residuals cannot be checked"
        return Checks(residuals, fit.fitted, headline, f"{headline}. {error}")
    lag = _ljung_box_lag(acf, fit.model_df)
    table = acf.ljung_box(sorted({*TABLE_LAGS, lag}), fit.model_df)
    p = table["p-value"].loc[lag]
    arch = arch_test(residuals)
    is_clustered = arch is not None and arch.p < CLUSTERING_LEVEL
    is_biased = abs(residuals.mean()) > 3 * residuals.sem()
    is_seasonal = period > 1 and season_test(residuals, period)[1] < 0.01

    claim = "The residuals are not autocorrelated"
    evidence = f" (Ljung–Box up to lag {lag}: {p_value(p)})"
    remarks = []
    if np.isnan(p):
        claim = "There are too few residuals to test them for autocorrelation"
        evidence = rest = ""
    elif p < 0.05:
        claim = "The residuals are still autocorrelated"
        rest = ", so the model has missed some pattern"
    elif is_biased:
        side = "below" if residuals.mean() > 0 else "above"
        rest = f", but the fitted values tend to be {side} the data"
    elif is_seasonal:
        rest = ", but they are not white noise"
    elif is_clustered:
        rest = ", but their volatility clusters"
    else:
        claim = "The residuals look like white noise"
        rest = ""
    if is_seasonal:
        remarks.append("They still show a seasonal pattern.")
    if arch and is_clustered:
        remarks.append(
            f"Large errors tend to follow large errors (ARCH test: {arch.p_text}), so prediction "
            "intervals will be too wide in calm periods and too narrow in volatile ones."
        )
    if _fails_jarque_bera(residuals.dropna().to_numpy()):
        remarks.append("The residuals are not normally distributed, so intervals are approximate.")
    verdict = " ".join([f"{claim}{evidence}{rest}.", *remarks])
    passed = not (p < 0.05 or is_biased or is_seasonal)
    return Checks(residuals, fit.fitted, claim + rest, verdict, passed, acf, table, arch)


def _ljung_box_lag(acf: Correlogram, model_df: int) -> int:
    """Choose the lag of the Ljung–Box test as R's `checkresiduals` does."""
    usual = 2 * acf.period if acf.period > 1 else 10
    lag = max(min(usual, round(acf.y.count() / 5)), model_df + 3)
    return min(lag, len(acf.table) - 1)


def _fails_jarque_bera(values: np.ndarray) -> bool:
    """Say whether the test of Jarque and Bera (1980) rejects normality at 1%."""
    z = (values - values.mean()) / values.std()
    skewness = (z**3).mean()
    excess_kurtosis = (z**4).mean() - 3
    return bool(chdtrc(2, len(z) / 6 * (skewness**2 + excess_kurtosis**2 / 4)) < 0.01)


def error_sizes(y: pd.Series, fitted: pd.Series) -> dict[str, float]:
    errors = (y - fitted).abs()
    sizes = {"RMSE": (errors**2).mean() ** 0.5, "MAE": errors.mean()}
    return sizes | {"Sum of absolute errors": errors.sum()}
