"""Temporal aggregation of a study's forecast: the period, the method, totals and targets."""

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.app.analysis.target import budget
from tsengine.cache import cached
from tsengine.data.description import Aggregation
from tsengine.data.timeaxis import coarser_frequencies, frequency_name
from tsengine.data.timeaxis.frequencies import periods_of
from tsengine.data.timeaxis.keys import date_key
from tsengine.errors import AnalysisError
from tsengine.results.adjustments import Adjustment, adjusted
from tsengine.results.forecast import Forecast
from tsengine.results.totals import period_targets, totals


def frequencies(study: Study) -> list[str]:
    """List the frequencies to total by, finest first. A yearly or undated series has none."""
    return coarser_frequencies(study.y.index)


def frequency(study: Study) -> str:
    """Return the user's frequency, or else the coarsest with a whole period in the forecast."""
    offered = frequencies(study)
    if study.analysis.view.totals_by in offered:
        return study.analysis.view.totals_by
    for each in reversed(offered):
        if len(study.whole_periods[each]):
            return each
    return offered[0]


def question(name: str) -> str:
    return f"Can the values of “{name}” be added up over time, as sales can but prices cannot?"


def aggregation(study: Study) -> Aggregation:
    if study.aggregation is None:
        raise AnalysisError(f"{question(study.name)} Answer this on the Totals tab.", "how")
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


def table(study: Study, forecast: Forecast | None = None) -> pd.DataFrame:
    """Total this forecast of the study, by default the statistical one."""
    options = frequency(study), study.level, aggregation(study), target(study)
    return cached(totals)(forecast or study.forecast, study.y, *options)


def typed_targets(study: Study) -> dict[str, float]:
    by = frequency(study)
    return {each.period: each.value for each in study.analysis.view.period_targets if each.by == by}


def target(study: Study) -> pd.Series | dict[str, float] | None:
    """Return the target of the totals: a series with future values, or else the typed figures."""
    planned = budget(study)
    if planned is not None:
        return planned
    return typed_targets(study) or None


def target_line(study: Study) -> pd.Series | None:
    """Return the target at each forecast date. A period's target is spread like the forecast."""
    index = study.forecast.index
    planned = budget(study)
    if planned is not None and frequency_name(planned.index) == frequency_name(study.y.index):
        return planned.reindex(index).rename("Target")
    wanted = target(study) if frequencies(study) else None
    if wanted is None or study.aggregation is None:
        value = study.analysis.view.target
        if value is None or study.analysis.view.target_series:
            return None
        return pd.Series(value, index, name="Target")
    by = frequency(study)
    figures = period_targets(wanted, study.whole_periods[by], by, study.aggregation).dropna()
    steps = [
        Adjustment(date_key(period.start_time), date_key(period.end_time.floor("s")), value=value)
        for period, value in figures.items()
    ]
    path = cached(adjusted)(study.forecast, study.y, steps, study.aggregation).mean
    return path.where(periods_of(index, by).isin(figures.index)).rename("Path to the target")
