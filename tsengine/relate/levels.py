"""The regression in levels beside the one in differences, and whether the first is spurious."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.data.series import filled
from tsengine.explore.differences import differences_needed
from tsengine.explore.unitroots import Test, adf_statistic
from tsengine.models.regression.ols import Ols, ols
from tsengine.relate.pairs import Pair
from tsengine.wording import number, p_value


@dataclass(frozen=True, eq=False)
class Line:
    scale: str
    points: pd.DataFrame  # by date: x, y, fitted, residual
    model: Ols

    intercept = property(lambda self: float(self.model.estimates[0]))
    slope = property(lambda self: float(self.model.estimates[1]))
    r_squared = property(lambda self: self.model.r_squared)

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
    cointegration: Test | None  # Engle–Granger; None where the levels leave nothing to test
    spurious: bool
    verdict: str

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
    """The first series regressed on the second."""
    differenced = pair if pair.order or pair.season > 1 else replace(pair, order=1)
    levels, changes = _line(pair.levels, "levels"), _line(differenced.changes, differenced.scale)
    test = _engle_granger(levels)
    return Relation(levels, changes, test, *_verdict(pair, levels, test))


def _line(table: pd.DataFrame, scale: str) -> Line:
    y, x = table.to_numpy().T
    model = ols(y, {table.columns[1]: x})
    points = {"x": x, "y": y, "fitted": y - model.errors, "residual": model.errors}
    return Line(scale, pd.DataFrame(points, table.index).dropna(), model)


def _engle_granger(line: Line) -> Test | None:
    from statsmodels.tsa.adfvalues import mackinnoncrit, mackinnonp

    errors = line.model.errors
    statistic, lags = adf_statistic(filled(errors), 0) if line.model.squares else (np.nan, 0)
    if np.isnan(statistic):
        return None
    p, limits = float(mackinnonp(statistic, "c", 2)), mackinnoncrit(2, "c", len(errors) - 1)
    critical = dict(zip((0.01, 0.05, 0.10), limits.tolist(), strict=True))
    null = "The series are not cointegrated"
    return Test("Engle–Granger", null, statistic, p, p_value(p), lags, critical)


def _verdict(pair: Pair, levels: Line, test: Test | None) -> tuple[bool, str]:
    if not levels.model.squares:
        return False, "One series is a copy of the other, at most shifted and rescaled."
    wandering = [name for name, x in pair.levels.items() if differences_needed(x.to_numpy())]
    if len(wandering) < 2 and pair.season > 1:
        return True, (
            "This may be spurious: a season can make unrelated series move together. Trust the "
            "differences, which take it out."
        )
    if not wandering:
        return False, "Neither series wanders, so the regression in levels is meaningful."
    if len(wandering) == 1:
        return True, (
            f"This may be spurious: {wandering[0]} wanders and the other series does not, so no "
            "fixed line can tie their levels together. Trust the differences."
        )
    if len(set(pair.needed)) > 1 and min(pair.needed):
        return True, (
            "This may be spurious: the two series wander in different ways, one needing more "
            "differences than the other, so no fixed line can tie their levels together. Trust "
            "the differences."
        )
    gaps = len(levels.points) < len(pair.levels)
    remarks = " For that test, gaps were filled by straight lines." * gaps
    if max(pair.needed) > 1:
        remarks += " The test assumes that one difference is enough, so here it is only a guide."
    if test and test.rejects:
        return False, (
            f"Both series wander, but together: the Engle–Granger test finds them cointegrated "
            f"({test.p_text}). The slope in levels describes a long-run relationship, though its "
            f"p-value is not valid.{remarks}"
        )
    evidence = f"finds no tie between them ({test.p_text})" if test else "does not apply"
    return True, (
        "This may be spurious: both series wander, and such series often look related when they "
        f"are not. The Engle–Granger test {evidence}, so trust the differences.{remarks}"
    )
