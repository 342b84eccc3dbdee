"""Does the past of one series help to predict the other?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from tsengine.arguments import whole
from tsengine.errors import AnalysisError
from tsengine.explore.nested import triangle_in_parts
from tsengine.models.ols import Ols, each_lagged, ols
from tsengine.models.regressors import require_columns
from tsengine.relate.pairs import Pair
from tsengine.wording import counted, listing, p_value

MOST_GRANGER_LAGS = 36
MOST_AUTOMATIC_LAGS = 12
NULL = "The past of {} does not help to predict {}"


@dataclass(frozen=True, eq=False)
class Direction:
    """An F test. The null hypothesis is that the past of `source` does not help."""

    source: str
    target: str
    model: Ols
    f: float
    p: float
    points: pd.DataFrame  # by date: the target, and the source one step before


@dataclass(frozen=True, eq=False)
class BothWays:
    lags: int
    directions: tuple[Direction, Direction]  # x to y, then y to x
    finding: str

    @property
    def table(self) -> pd.DataFrame:
        rows = {
            f"{way.source} → {way.target}": {
                "F": way.f,
                "p-value": way.p,
                "R²": way.model.r_squared,
                "Values": way.model.observations,
                "Null hypothesis": NULL.format(way.source, way.target),
            }
            for way in self.directions
        }
        return pd.DataFrame.from_dict(rows, orient="index")


def most_lags(pair: Pair) -> int:
    """The most that these series are long enough for."""
    return max(1, min(MOST_GRANGER_LAGS, (len(pair.changes.dropna()) - 3) // 3))


def granger(pair: Pair, lags: int | None = None) -> BothWays:
    """Each series on its own lags and the other's. By default, BIC chooses how many.

    Granger (1969), Econometrica 37.
    """
    if lags is None:
        lags = lags_by_bic(pair.changes)
    lags, ways = _both_ways(pair, lags, own_past=True)
    verdict = _verdict(ways, "helps to predict", " beyond what its own past does")
    caution = " This is about prediction, and not cause: a third thing may drive both."
    if pair.order < max(pair.needed):
        caution += " The series need more differences, so these p-values are not reliable."
    fragile = [way.source for way in ways if way.p < 0.05 <= _robust_p(way.model, lags)]
    if fragile:
        caution += (
            f" The evidence for {listing(sorted(fragile))} is fragile: it goes once the test "
            "allows for swings of changing size."
        )
    return BothWays(lags, ways, f"With {counted(lags, 'lag')}, in {pair.scale}, {verdict}{caution}")


def lag_regressions(pair: Pair, lags: int = 1) -> BothWays:
    """Each series on the other's lags alone."""
    lags, ways = _both_ways(pair, lags, own_past=False)
    finding = (
        f"With {counted(lags, 'lag')}, in {pair.scale}, {_verdict(ways, 'is correlated with', '')} "
        "These regressions leave out each series' own past, so they can show a lead where there "
        "is none. The Granger test includes it."
    )
    return BothWays(lags, ways, finding)


def _past(series: pd.Series, lags: int) -> dict[str, np.ndarray]:
    pasts = each_lagged(series.to_numpy(), range(1, lags + 1))
    return {f"{series.name}, lag {k}": past for k, past in enumerate(pasts, 1)}


def _both_ways(pair: Pair, lags: int, own_past: bool) -> tuple[int, tuple[Direction, Direction]]:
    lags = whole("The number of lags", lags, 1, most_lags(pair))
    y, x = (series for _, series in pair.changes.items())
    if not ols(y.to_numpy(), {"x": x.to_numpy()}).squares:
        raise AnalysisError(
            f"In {pair.scale}, one series is a copy of the other, at most shifted and rescaled, so "
            "it has nothing to add. Choose two different series."
        )
    return lags, (_direction(x, y, lags, own_past), _direction(y, x, lags, own_past))


def _direction(source: pd.Series, target: pd.Series, lags: int, own_past: bool) -> Direction:
    tested = _past(source, lags)
    own = _past(target, lags) if own_past else {}
    model = ols(target.to_numpy(), own | tested)
    on_same_dates = np.where(np.isnan(model.errors), np.nan, target)
    without = ols(on_same_dates, own)
    if not without.squares:
        raise AnalysisError(
            f"{target.name} follows exactly from its own past, so nothing can add to that. "
            "Choose another series."
        )
    gain = max(without.squares / model.squares - 1, 0) if model.squares else np.inf
    f = gain * model.degrees / lags
    p = float(fdtrc(lags, model.degrees, f))
    first_lag = next(iter(tested))
    points = target.to_frame().assign(**{first_lag: tested[first_lag]})[model.is_complete]
    return Direction(str(source.name), str(target.name), model, f, p, points)


def _robust_p(model: Ols, tested: int) -> float:
    """Of the last `tested` coefficients, with the HC3 errors of MacKinnon and White (1985)."""
    require_columns(tested + 4, model.observations)
    errors = model.errors[model.is_complete]
    leverage = np.einsum("ij,ij->i", model.basis, model.basis)
    effects = model.root[-tested:] @ model.basis.T
    effects *= errors / np.maximum(1 - leverage, 1e-9)
    estimates = model.estimates[-tested:]
    f = estimates @ np.linalg.pinv(effects @ effects.T) @ estimates / tested
    return float(fdtrc(tested, model.degrees, f)) if model.squares else 0.0


def lags_by_bic(table: pd.DataFrame) -> int:
    """For all the series' equations together, on the same dates: Lütkepohl (2005).

    statsmodels' `select_order` agrees, but takes no gaps and refits at every lag.
    """
    width = table.shape[1]
    standard = (table - table.mean()) / table.std()
    most = max(1, min(MOST_AUTOMATIC_LAGS, len(table.dropna()) // (4 * width)))
    by_series = [each_lagged(y.to_numpy(), [*range(1, most + 1), 0]) for _, y in standard.items()]
    rows = [row for at_lag in zip(*by_series, strict=True) for row in at_lag]
    complete = np.flatnonzero(standard.notna().all(axis=1).rolling(most + 1).min() == 1)
    count = len(complete)
    if count <= width * (most + 1) + 1:  # gaps leave too few
        return 1
    rows.insert(0, np.ones(len(table)))
    r = triangle_in_parts(lambda part: [row[complete[part]] for row in rows], count)
    scores = []
    for lags in range(1, most + 1):
        left = r[1 + width * lags :, -width:]  # what the constant and this many lags leave
        penalty = width**2 * lags * np.log(count)
        scores.append(count * np.linalg.slogdet(left.T @ left)[1] + penalty)
    return int(np.argmin(scores)) + 1


def _verdict(ways: tuple[Direction, Direction], verb: str, beyond: str) -> str:
    def claim(way: Direction) -> str:
        return f"the past of {way.source} {verb} {way.target}{beyond} ({p_value(way.p)})"

    strong, weak = sorted(ways, key=lambda way: way.p)
    if weak.p < 0.05:
        return f"it runs both ways: {claim(strong)}, and {claim(weak)}."
    if strong.p < 0.05:
        return f"{claim(strong)}. There is no evidence of the reverse ({p_value(weak.p)})."
    each = "; ".join(f"{way.source} to {way.target}, {p_value(way.p)}" for way in (strong, weak))
    return f"there is no evidence that the past of either series {verb} the other ({each})."
