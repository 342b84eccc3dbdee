"""Temporal aggregation of a study's forecast: the period, the method and the totals."""

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.cache import cached
from tsengine.data.description import Aggregation
from tsengine.data.timeaxis import coarser_frequencies
from tsengine.errors import AnalysisError
from tsengine.results.totals import totals, whole_periods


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


def question(name: str) -> str:
    return f"Do the values of “{name}” add up over time, like sales, or not, like prices?"


def aggregation(study: Study) -> Aggregation:
    if study.aggregation is None:
        raise AnalysisError(f"{question(study.name)} Choose on the Totals tab.", "how")
    return study.aggregation


def aggregation_choices(study: Study, how: Aggregation | None) -> dict[str, str | None]:
    """Return the choices that set how the series combines, for its totals and its conversion."""
    if _is_plainly_converted(study):
        return {"totals_as": how, "combine": how or "auto"}
    return {"totals_as": how}


def conversion_choices(study: Study, how: Aggregation) -> dict[str, str | None]:
    return aggregation_choices(study, how) if _is_plainly_converted(study) else {"combine": how}


def _is_plainly_converted(study: Study) -> bool:
    """Tell whether the series itself is converted, and not one that it is made from."""
    selection = study.analysis.selection
    return bool(selection.coarser and not selection.derived and not study.conversion.formula)


def level(study: Study) -> float:
    return study.analysis.view.level or 95


def table(study: Study) -> pd.DataFrame:
    return cached(totals)(
        study.forecast, study.y, frequency(study), level(study), aggregation(study)
    )
