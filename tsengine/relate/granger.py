"""The Granger causality test: whether the past of one series helps to predict another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from tsengine.arguments import whole
from tsengine.errors import AnalysisError
from tsengine.models.ols import Ols, each_lagged, ols
from tsengine.models.regressors import require_columns
from tsengine.relate.alignment import Pair
from tsengine.relate.var import select_var_lags
from tsengine.wording import counted, p_value, quoted_listing

MOST_GRANGER_LAGS = 36
NULL = "The past of “{}” does not help to predict “{}”"


@dataclass(frozen=True, eq=False)
class GrangerTest:
    """An F test of the null hypothesis that the past of `source` does not help predict `target`."""

    source: str
    target: str
    model: Ols
    f: float
    p: float
    points: pd.DataFrame  # by date: the target, and the source one step before


BothTests = tuple[GrangerTest, GrangerTest]  # x to y, then y to x


@dataclass(frozen=True, eq=False)
class GrangerResult:
    lags: int
    directions: BothTests
    finding: str

    @property
    def table(self) -> pd.DataFrame:
        rows = {
            f"{test.source} → {test.target}": {
                "F": test.f,
                "p-value": test.p,
                "R²": test.model.r_squared,
                "Values": test.model.observations,
                "Null hypothesis": NULL.format(test.source, test.target),
            }
            for test in self.directions
        }
        return pd.DataFrame.from_dict(rows, orient="index")


def max_granger_lags(pair: Pair) -> int:
    """Return the most lags that the pair is long enough for."""
    return max(1, min(MOST_GRANGER_LAGS, (len(pair.changes.dropna()) - 3) // 3))


def granger(pair: Pair, lags: int | None = None) -> GrangerResult:
    """Run the test of Granger (1969) in both directions. By default, BIC chooses the lags."""
    if lags is None:
        lags = select_var_lags(pair.changes)
    lags, tests = _both_directions(pair, lags, own_past=True)
    verdict = _verdict(tests, lags, pair.scale, "helps to predict", " beyond its own past")
    caution = " This is evidence about prediction, not cause: a third variable may drive both."
    if pair.order < max(pair.needed):
        caution += " The series need more differences, so these p-values are not reliable."
    fragile = [test.source for test in tests if test.p < 0.05 <= _hc3_p_value(test.model, lags)]
    if fragile:
        caution += (
            f" The evidence for {quoted_listing(sorted(fragile))} is fragile: it disappears when "
            "the test allows for a changing variance."
        )
    return GrangerResult(lags, tests, verdict + caution)


def lag_regressions(pair: Pair, lags: int = 1) -> GrangerResult:
    """Regress each series on the other's lags alone, without its own."""
    lags, tests = _both_directions(pair, lags, own_past=False)
    verdict = _verdict(tests, lags, pair.scale, "is correlated with")
    caution = " Unlike the Granger test, this ignores each series' own past, so it can mislead."
    return GrangerResult(lags, tests, verdict + caution)


def _lag_columns(series: pd.Series, lags: int) -> dict[str, np.ndarray]:
    pasts = each_lagged(series.to_numpy(), range(1, lags + 1))
    return {f"{series.name}, lag {k}": past for k, past in enumerate(pasts, 1)}


def _both_directions(pair: Pair, lags: int, own_past: bool) -> tuple[int, BothTests]:
    lags = whole("The number of lags", lags, 1, max_granger_lags(pair))
    y, x = (series for _, series in pair.changes.items())
    if not ols(y.to_numpy(), {"x": x.to_numpy()}).ssr:
        raise AnalysisError(
            f"In {pair.scale}, one series is a copy of the other, apart from a shift or a change "
            "of scale. Choose two different series."
        )
    return lags, (_f_test(x, y, lags, own_past), _f_test(y, x, lags, own_past))


def _f_test(source: pd.Series, target: pd.Series, lags: int, own_past: bool) -> GrangerTest:
    tested = _lag_columns(source, lags)
    own = _lag_columns(target, lags) if own_past else {}
    model = ols(target.to_numpy(), own | tested)
    on_same_dates = np.where(np.isnan(model.errors), np.nan, target)
    restricted = ols(on_same_dates, own)
    if not restricted.ssr:
        raise AnalysisError(f"“{target.name}” follows exactly from its past. Choose another.")
    gain = max(restricted.ssr / model.ssr - 1, 0) if model.ssr else np.inf
    f = gain * model.degrees / lags
    p = float(fdtrc(lags, model.degrees, f))
    first_lag = next(iter(tested))
    points = target.to_frame().assign(**{first_lag: tested[first_lag]})[model.is_complete]
    return GrangerTest(str(source.name), str(target.name), model, f, p, points)


def _hc3_p_value(model: Ols, tested: int) -> float:
    """Test the last `tested` coefficients with the HC3 covariance of MacKinnon and White (1985)."""
    require_columns(tested + 4, model.observations)
    errors = model.errors[model.is_complete]
    leverage = np.einsum("ij,ij->i", model.basis, model.basis)
    effects = model.inverse_r[-tested:] @ model.basis.T
    effects *= errors / np.maximum(1 - leverage, 1e-9)
    estimates = model.estimates[-tested:]
    f = estimates @ np.linalg.pinv(effects @ effects.T) @ estimates / tested
    return float(fdtrc(tested, model.degrees, f)) if model.ssr else 0.0


def _verdict(tests: BothTests, lags: int, scale: str, verb: str, beyond: str = "") -> str:
    def claim(test: GrangerTest) -> str:
        return f"the past of “{test.source}” {verb} “{test.target}”{beyond} ({p_value(test.p)})"

    start = f"Using {scale} and {counted(lags, 'lag')},"
    strong, weak = sorted(tests, key=lambda test: test.p)
    if weak.p < 0.05:
        return f"{start} the link runs both ways: {claim(strong)}, and {claim(weak)}."
    if strong.p < 0.05:
        return f"{start} {claim(strong)}. There is no evidence of the reverse ({p_value(weak.p)})."
    each = f"{p_value(strong.p)} and {p_value(weak.p)}"
    return f"{start} there is no evidence that the past of either series {verb} the other ({each})."
