"""Temporal aggregation of a study's forecast: the period, the method and the totals."""

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.cache import cached
from tsengine.data.timeaxis import coarser_frequencies
from tsengine.results.totals import How, default_aggregation, totals, whole_periods


def frequencies(study: Study) -> list[str]:
    """List the frequencies to total by, finest first. A yearly or undated series has none."""
    return coarser_frequencies(study.y.index)


def periods(study: Study, by: str) -> pd.PeriodIndex:
    return whole_periods(study.y.index, study.forecast.index, by)


def frequency(study: Study) -> str:
    """Return the user's frequency, or else the coarsest with a whole period in the forecast."""
    offered = frequencies(study)
    if study.analysis.view.totals_by in offered:
        return study.analysis.view.totals_by
    for each in reversed(offered):
        if len(periods(study, each)):
            return each
    return offered[0]


def aggregation(study: Study) -> How:
    if study.analysis.view.totals_as:
        return study.analysis.view.totals_as
    if any(step.kind == "returns" for step in study.analysis.selection.derived):
        return "mean"
    formula = study.formula_of(study.key)
    if formula and formula.operation in ("ratio", "index"):
        return "mean"
    return default_aggregation(
        study.common_assumptions.kind, f"{study.source_name} {study.source_unit}"
    )


def level(study: Study) -> float:
    return study.analysis.view.level or 95


def table(study: Study) -> pd.DataFrame:
    return cached(totals)(
        study.forecast, study.y, frequency(study), level(study), aggregation(study)
    )
