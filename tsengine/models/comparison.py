"""Ranking of models by information criteria, where their likelihoods are comparable."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.arguments import one_of
from tsengine.data.timeaxis import label
from tsengine.explore.transforms import Transform
from tsengine.models.base import Fit
from tsengine.models.ets.fit import EtsFit
from tsengine.models.lead import arima_of
from tsengine.models.likelihood import CRITERIA, LikelihoodFit
from tsengine.models.seasonal import SeasonallyAdjustedFit
from tsengine.wording import listing, number


@dataclass(frozen=True, eq=False)
class Comparison:
    table: pd.DataFrame  # ranks hold within a group of comparable models
    finding: str


class Basis(NamedTuple):
    """The data behind a likelihood. Two likelihoods are comparable only if these agree."""

    values: pd.Series  # in the original units
    transform: Transform
    differences: tuple[int, int, int]
    dates: pd.Index
    is_ets: bool  # its likelihood is conditional on the initial state, and lacks a constant


def compare(fits: Mapping[str, tuple[Fit, Transform]], criterion: str = "aicc") -> Comparison:
    """Rank fits within comparable groups. Each comes with the transform applied to its series."""
    heading = CRITERIA[one_of("The criterion", criterion, CRITERIA)]
    group_bases: dict[str, Basis] = {}  # by the name of each group's first model
    rows: dict[str, dict[str, object]] = {}
    reasons = []
    for name, (fit, transform) in fits.items():
        rows[name] = {"Model": fit.name, "Transform": transform.name}
        if isinstance(fit, SeasonallyAdjustedFit) and isinstance(fit.rest, EtsFit):
            fit = fit.rest
        if not isinstance(fit, LikelihoodFit | EtsFit):
            reasons.append(f"“{name}” has no likelihood")
            continue
        basis = _basis(fit, transform)
        obstacles = [_why_not_comparable(other, basis) for other in group_bases.values()]
        if "" in obstacles:
            group = obstacles.index("") + 1
        else:
            if group_bases:
                reasons.append(f"“{next(iter(group_bases))}” and “{name}” {obstacles[0]}")
            group_bases[name] = basis
            group = len(group_bases)
        rows[name] |= {"Values": len(basis.dates), "Log-likelihood": fit.loglik, "Group": group}
        rows[name] |= fit.scores
    columns = ["Model", "Transform", "Values", "Log-likelihood", *CRITERIA.values()]
    table = pd.DataFrame(list(rows.values()), list(rows), [*columns, "Group"])
    scores = table[heading].astype(float).groupby(table["Group"])
    ranked = table["Group"].notna() & table["Group"].duplicated(keep=False)
    table["Rank"] = scores.rank(method="min").where(ranked).astype("Int64")
    table = table.astype(dict.fromkeys(["Values", "Group"], "Int64"))
    table = table.sort_values(["Group", "Rank"], kind="stable")
    table = table[["Rank", "Group", *columns]]  # first, so that a narrow screen shows them
    return Comparison(table, _finding(table[heading], heading, reasons))


def _basis(fit: Fit, transform: Transform) -> Basis:
    arima = arima_of(fit)
    d, seasonal_d, period = arima.problem.differences if arima else (0, 0, 1)
    differences = d, seasonal_d, period if seasonal_d else 1
    values = transform.invert(fit.y).dropna()
    return Basis(
        values, transform, differences, fit.residuals.dropna().index, isinstance(fit, EtsFit)
    )


def _why_not_comparable(a: Basis, b: Basis) -> str:
    """Give the reason that two likelihoods cannot be compared, or an empty string."""
    if a.is_ets != b.is_ets:
        return "have different kinds of likelihood, as only one is an ETS model"
    if a.values.index.dtype != b.values.index.dtype:
        return "model different series"
    first, second = a.values.align(b.values, join="inner")
    if first.empty or not np.allclose(first, second, rtol=1e-9, atol=1e-12 * a.values.abs().max()):
        return "model different series"
    if a.transform != b.transform:
        return f"use different transforms ({a.transform.name}; {b.transform.name})"
    if a.differences != b.differences:
        both = ("d = {}, D = {}".format(*basis.differences) for basis in (a, b))
        return f"use different differences ({'; '.join(both)})"
    if not a.dates.equals(b.dates):
        spans = (f"{len(d)} from {label(d[0])} to {label(d[-1])}" for d in (a.dates, b.dates))
        return f"are fitted to different values ({'; '.join(spans)})"
    return ""


def _finding(scores: pd.Series, heading: str, reasons: list[str]) -> str:
    if len(scores) < 2:
        return "A comparison needs at least two models."
    if reasons:
        return (
            f"{heading} cannot rank all these models: {listing(reasons)}. Only models in the same "
            "group are ranked. To compare them all, open Holdout or Backtest on the Forecast page."
        )
    if not np.isfinite(scores.iloc[0]):
        return f"{heading} is undefined, because a model fits exactly or has too few values."
    gap = scores.iloc[1] - scores.iloc[0]
    lead = f", by {number(gap, 3)}" if np.isfinite(gap) else ""
    close = " A difference of less than 2 is weak evidence." if gap < 2 else ""
    return f"“{scores.index[0]}” has the lowest {heading}{lead}, so it is preferred.{close}"
