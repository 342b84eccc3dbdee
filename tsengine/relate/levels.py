"""The regression in levels beside the one in differences, and whether the first is spurious."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.data.series import seasons_of
from tsengine.errors import AnalysisError
from tsengine.explore.cycles import seasons_left
from tsengine.explore.unitroots import Test, adf
from tsengine.models.ols import Ols, ols
from tsengine.relate.behaviour import Behaviour, behaviour
from tsengine.relate.pairs import Pair
from tsengine.wording import listing, number, p_value


@dataclass(frozen=True, eq=False)
class Line:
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
        """Of the slope; 0 for an exact fit."""
        return float(np.nan_to_num(self.model.table["p_value"].iloc[1]))

    @property
    def finding(self) -> str:
        evidence = p_value(self.p) if self.model.squares else "an exact fit"
        share = f"{max(self.r_squared, 0):.3f}"
        return f"In {self.scale}, the slope is {number(self.slope)} ({evidence}) and R² is {share}."


@dataclass(frozen=True, eq=False)
class Relation:
    levels: Line
    changes: Line  # in first differences where the pair is not differenced
    spurious: bool
    verdict: str
    tests: tuple[Test, ...] = ()  # Engle–Granger, y on x and then x on y, where it applies

    @property
    def finding(self) -> str:
        return f"{self.levels.finding} {self.verdict} {self.changes.finding}"

    @property
    def table(self) -> pd.DataFrame:
        rows = {
            line.scale.capitalize(): {
                "Intercept": line.intercept,
                "Slope": line.slope,
                "Standard error": line.model.std_errors[1],
                "p-value": line.p,
                "R²": line.r_squared,
                "Durbin–Watson": line.model.durbin_watson,
                "Values": line.model.observations,
            }
            for line in (self.levels, self.changes)
        }
        return pd.DataFrame.from_dict(rows, orient="index")


def relation(pair: Pair) -> Relation:
    """The first series regressed on the second. The verdict is the same in either order.

    On spurious regressions, see Granger and Newbold (1974), Journal of Econometrics 2.
    """
    differenced = pair if pair.order or pair.season > 1 else replace(pair, order=1)
    levels = _line(pair.levels, "levels")
    changes = _line(differenced.changes, differenced.scale)
    if not levels.model.squares:
        verdict = "One series is a copy of the other, at most shifted and rescaled."
        return Relation(levels, changes, False, verdict)

    kinds = {name: behaviour(y) for name, y in pair.levels.items()}
    doubt = _reason_for_doubt(pair, kinds)
    if doubt:
        return Relation(levels, changes, True, f"This may be spurious: {doubt}")
    if set(kinds.values()) == {Behaviour.STEADY}:
        return Relation(levels, changes, False, _steady_verdict(pair))
    tests = engle_granger(pair)
    is_tied = bool(tests) and all(test.rejects for test in tests)
    return Relation(levels, changes, not is_tied, _tested_verdict(pair, kinds, tests), tests)


def _line(table: pd.DataFrame, scale: str) -> Line:
    y, x = table.to_numpy().T
    model = ols(y, {table.columns[1]: x})
    points = {"x": x, "y": y, "fitted": y - model.errors, "residual": model.errors}
    return Line(scale, pd.DataFrame(points, table.index).dropna(), model)


def _both_regressions(pair: Pair) -> tuple[Ols, Ols]:
    y, x = pair.levels.to_numpy().T
    return ols(y, {pair.names[1]: x}), ols(x, {pair.names[0]: y})


def _reason_for_doubt(pair: Pair, kinds: dict[str, Behaviour]) -> str:
    """Why neither an ordinary regression nor a test of cointegration settles the matter."""
    seasonal = "a season can make unrelated series move together."
    if pair.season > 1 and set(kinds.values()) != {Behaviour.WANDERS}:
        return f"{seasonal} Trust the differences, which take it out."
    long = seasons_of(pair.levels.iloc[:, 0]).long
    if all(seasons_left(y, long) for _, y in pair.levels.items()):
        return f"{seasonal} Compare the seasonally adjusted series."
    if set(kinds.values()) == {Behaviour.STEADY}:
        return ""
    if not all(kind.may_wander for kind in kinds.values()):
        each = "; ".join(f"{name} {kind.value}" for name, kind in kinds.items())
        return f"{each}. A test of cointegration needs both to wander, so trust the differences."
    if min(pair.needed) and len(set(pair.needed)) > 1:
        return (
            "both series wander, and one needs more differences than the other, so a test of "
            "cointegration does not apply. Trust the differences."
        )
    return ""


def _steady_verdict(pair: Pair) -> str:
    verdict = "Neither series wanders, so the regression in levels is meaningful."
    # Without autocorrelation, Durbin–Watson is near 2, with a standard error of 2/√n.
    for model in _both_regressions(pair):
        if model.durbin_watson < 2 - 1.645 * 2 / model.observations**0.5:
            return f"{verdict} Its p-value may be too small, as the series are autocorrelated."
    return verdict


def engle_granger(pair: Pair) -> tuple[Test, ...]:
    """Engle and Granger (1987), Econometrica 55, each way round."""
    y, x = pair.names
    tests = []
    for name, model in zip((f"{y} on {x}", f"{x} on {y}"), _both_regressions(pair), strict=True):
        try:
            test = adf(pd.Series(model.errors), "residuals")
        except AnalysisError:  # the residuals follow an exact rule
            return ()
        tests.append(replace(test, name=name, null="No cointegration"))
    return tuple(tests)


def _tested_verdict(pair: Pair, kinds: dict[str, Behaviour], tests: tuple[Test, ...]) -> str:
    both_wander = set(kinds.values()) == {Behaviour.WANDERS}
    rejections = sum(test.rejects for test in tests)
    evidence = listing(test.p_text for test in sorted(tests, key=lambda test: test.p))
    if rejections == 2 and both_wander:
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
            f"This may be spurious: both series {'wander' if both_wander else 'may wander'}, and "
            "such series often look related when they are not. The Engle–Granger test "
            f"{result}, so trust the differences."
        )
    if pair.levels.isna().any(axis=None):
        verdict += " For that test, gaps were filled by straight lines."
    if max(pair.needed) > 1:
        verdict += " The test assumes that one difference is enough, so here it is only a guide."
    return verdict
