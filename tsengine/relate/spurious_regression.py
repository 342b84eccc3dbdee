"""Regressions of a pair in levels and in differences, and whether the first is spurious."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.data.series import seasons_of
from tsengine.explore.cycles import significant_seasons
from tsengine.explore.unitroots import Test, UnitRootStatus, unit_root_status
from tsengine.models.ols import Ols, ols
from tsengine.relate.cointegration import cointegrating_regressions, engle_granger
from tsengine.relate.pairs import Pair
from tsengine.wording import listing, number, p_value


@dataclass(frozen=True, eq=False)
class SimpleRegression:
    scale: str
    points: pd.DataFrame  # by date: x, y, fitted, residual
    model: Ols

    @property
    def intercept(self) -> float:
        return float(self.model.estimates[0])

    @property
    def slope(self) -> float:
        return float(self.model.estimates[1])

    @property
    def r_squared(self) -> float:
        return self.model.r_squared

    @property
    def p(self) -> float:
        """The p-value of the slope, which is 0 for an exact fit."""
        return float(np.nan_to_num(self.model.table["p_value"].iloc[1]))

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
        verdict = "One series is a copy of the other, at most shifted and rescaled."
        return Relation(levels, changes, False, verdict)

    statuses = {name: unit_root_status(y) for name, y in pair.levels.items()}
    reason = _why_untestable(pair, statuses)
    if reason:
        return Relation(levels, changes, True, f"This may be spurious: {reason}")
    if set(statuses.values()) == {UnitRootStatus.STATIONARY}:
        verdict = "Neither series wanders, so the regression in levels is meaningful."
        # Without autocorrelation, Durbin–Watson is near 2, with a standard error of 2/√n.
        limit = 2 - 1.645 * 2 / levels.model.observations**0.5
        if any(model.durbin_watson < limit for model in cointegrating_regressions(pair)):
            verdict += " Its p-value may be too small, as the series are autocorrelated."
        return Relation(levels, changes, False, verdict)
    tests = engle_granger(pair)
    is_cointegrated = bool(tests) and all(test.rejects for test in tests)
    verdict = _cointegration_verdict(pair, statuses, tests)
    return Relation(levels, changes, not is_cointegrated, verdict, tests)


def _regress(table: pd.DataFrame, scale: str) -> SimpleRegression:
    y, x = table.to_numpy().T
    model = ols(y, {table.columns[1]: x})
    points = {"x": x, "y": y, "fitted": y - model.errors, "residual": model.errors}
    return SimpleRegression(scale, pd.DataFrame(points, table.index).dropna(), model)


def _why_untestable(pair: Pair, statuses: dict[str, UnitRootStatus]) -> str:
    """Say why neither an ordinary regression nor a test of cointegration applies, if that is so."""
    seasonal = "a season can make unrelated series move together."
    if pair.season > 1 and set(statuses.values()) != {UnitRootStatus.UNIT_ROOT}:
        return f"{seasonal} Trust the differences, which take it out."
    long = seasons_of(pair.levels.iloc[:, 0]).long
    if all(significant_seasons(y, long) for _, y in pair.levels.items()):
        return f"{seasonal} Compare the seasonally adjusted series."
    if set(statuses.values()) == {UnitRootStatus.STATIONARY}:
        return ""
    if not all(status.may_have_unit_root for status in statuses.values()):
        each = "; ".join(f"{name} {status.value}" for name, status in statuses.items())
        return f"{each}. A test of cointegration needs both to wander, so trust the differences."
    if min(pair.needed) and len(set(pair.needed)) > 1:
        return (
            "both series wander, and one needs more differences than the other, so a test of "
            "cointegration does not apply. Trust the differences."
        )
    return ""


def _cointegration_verdict(
    pair: Pair, statuses: dict[str, UnitRootStatus], tests: tuple[Test, ...]
) -> str:
    unit_roots = set(statuses.values()) == {UnitRootStatus.UNIT_ROOT}
    rejections = sum(test.rejects for test in tests)
    evidence = listing(test.p_text for test in sorted(tests, key=lambda test: test.p))
    if rejections == 2 and unit_roots:
        verdict = (
            "Both series wander, but together: either way round, the Engle–Granger test finds "
            f"them cointegrated ({evidence}). The slope in levels describes a long-run "
            "relationship, though its p-value is not valid."
        )
    elif rejections == 2:
        verdict = (
            "The tests cannot tell whether both series wander, but the two do not drift apart "
            f"(Engle–Granger, either way round: {evidence}). The slope in levels is meaningful, "
            "though its p-value may not be valid."
        )
    else:
        if not tests:
            result = "does not apply"
        elif rejections:
            result = f"finds a tie only one way round ({evidence})"
        else:
            result = f"finds no tie between them ({evidence})"
        verdict = (
            f"This may be spurious: both series {'wander' if unit_roots else 'may wander'}, and "
            "such series often look related when they are not. The Engle–Granger test "
            f"{result}, so trust the differences."
        )
    if pair.levels.isna().any(axis=None):
        verdict += " For that test, gaps were filled by straight lines."
    if max(pair.needed) > 1:
        verdict += " The test assumes that one difference is enough, so here it is only a guide."
    return verdict
