"""Regressions of a pair in levels and in differences, and whether the first is spurious."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.data.series import seasons_of
from tsengine.explore.cycles import significant_seasons
from tsengine.explore.unitroots import Test, UnitRootStatus, unit_root_status
from tsengine.models.ols import Ols, ols
from tsengine.relate.alignment import Pair
from tsengine.relate.cointegration import ONLY_A_GUIDE, cointegrating_regressions, engle_granger
from tsengine.resources import toml_beside
from tsengine.wording import listing, number, p_value

VERDICTS = toml_beside(__file__)


@dataclass(frozen=True, eq=False)
class SimpleRegression:
    scale: str
    points: pd.DataFrame  # by date: x, y, fitted, residual
    model: Ols
    intercept: float
    slope: float
    p: float  # of the slope, and 0 for an exact fit
    r_squared: float

    @property
    def finding(self) -> str:
        evidence = p_value(self.p) if self.model.ssr else "an exact fit"
        share = f"{max(self.r_squared, 0):.3f}"
        return f"In {self.scale}, the slope is {number(self.slope)} ({evidence}) and R² is {share}."


@dataclass(frozen=True, eq=False)
class Relation:
    levels: SimpleRegression
    changes: SimpleRegression  # in first differences where the pair is not differenced
    spurious: bool
    verdict: str
    tests: tuple[Test, ...] = ()  # Engle–Granger, y on x and then x on y, where it applies

    @property
    def finding(self) -> str:
        return f"{self.levels.finding} {self.verdict} {self.changes.finding}"

    @property
    def table(self) -> pd.DataFrame:
        rows = {
            fit.scale.capitalize(): {
                "Intercept": fit.intercept,
                "Slope": fit.slope,
                "Standard error": fit.model.std_errors[1],
                "p-value": fit.p,
                "R²": fit.r_squared,
                "Durbin–Watson": fit.model.durbin_watson,
                "Values": fit.model.observations,
            }
            for fit in (self.levels, self.changes)
        }
        return pd.DataFrame.from_dict(rows, orient="index")


def relation(pair: Pair) -> Relation:
    """Regress the first series on the second, and judge whether the result may be spurious.

    The verdict is the same in either order. See Granger and Newbold (1974).
    """
    differenced = pair if pair.order or pair.season > 1 else replace(pair, order=1)
    levels = _regress(pair.levels, "levels")
    changes = _regress(differenced.changes, differenced.scale)
    if not levels.model.ssr:
        return Relation(levels, changes, False, VERDICTS["copy"])

    statuses = {name: unit_root_status(y) for name, y in pair.levels.items()}
    kinds = set(statuses.values())
    if reason := _why_untestable(pair, kinds):
        each = ", while ".join(f"“{name}” {status.value}" for name, status in statuses.items())
        return Relation(levels, changes, True, VERDICTS[reason].format(statuses=each))
    if kinds == {UnitRootStatus.STATIONARY}:
        verdict = VERDICTS["stationary"]
        # Without autocorrelation, Durbin–Watson is near 2, with a standard error of 2/√n.
        limit = 2 - 1.645 * 2 / levels.model.observations**0.5
        if any(model.durbin_watson < limit for model in cointegrating_regressions(pair)):
            verdict += f" {VERDICTS['autocorrelated']}"
        return Relation(levels, changes, False, verdict)
    tests = engle_granger(pair)
    is_cointegrated = bool(tests) and all(test.rejects for test in tests)
    verdict = _cointegration_verdict(tests, unit_roots=kinds == {UnitRootStatus.UNIT_ROOT})
    if pair.levels.isna().any(axis=None):
        verdict += f" {VERDICTS['interpolated']}"
    if max(pair.needed) > 1:
        verdict += f" {ONLY_A_GUIDE}"
    return Relation(levels, changes, not is_cointegrated, verdict, tests)


def _regress(table: pd.DataFrame, scale: str) -> SimpleRegression:
    y, x = table.to_numpy().T
    model = ols(y, {table.columns[1]: x})
    columns = {"x": x, "y": y, "fitted": y - model.errors, "residual": model.errors}
    points = pd.DataFrame(columns, table.index).dropna()
    intercept, slope = model.estimates.tolist()
    p = float(np.nan_to_num(model.table["p_value"].iloc[1]))
    return SimpleRegression(scale, points, model, intercept, slope, p, model.r_squared)


def _why_untestable(pair: Pair, kinds: set[UnitRootStatus]) -> str | None:
    """Return the verdict's key if neither a regression nor a test of cointegration applies."""
    if pair.season > 1 and kinds != {UnitRootStatus.UNIT_ROOT}:
        return "seasonal"
    long = seasons_of(pair.y).long
    if all(significant_seasons(y, long) for _, y in pair.levels.items()):
        return "long_season"
    if kinds == {UnitRootStatus.STATIONARY}:
        return None
    if not all(kind.may_have_unit_root for kind in kinds):
        return "mixed"
    if min(pair.needed) and len(set(pair.needed)) > 1:
        return "unequal_orders"
    return None


def _cointegration_verdict(tests: tuple[Test, ...], unit_roots: bool) -> str:
    rejections = sum(test.rejects for test in tests)
    evidence = listing(test.p_text for test in sorted(tests, key=lambda test: test.p))
    if rejections == 2:
        verdict = VERDICTS["cointegrated" if unit_roots else "not_drifting_apart"]
        return verdict.format(evidence=evidence)
    if not tests:
        result = "does not apply"
    elif rejections:
        result = f"finds cointegration in only one direction ({evidence})"
    else:
        result = f"finds no cointegration ({evidence})"
    have = "have" if unit_roots else "may have"
    return VERDICTS["not_cointegrated"].format(have=have, result=result)
