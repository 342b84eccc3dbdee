"""A series beside its peers, which have the same measure and other keys, such as countries."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from tsengine.app.analysis.batch_scopes import key_labels
from tsengine.app.analysis.study import Study
from tsengine.cancellation import checkpoint
from tsengine.data.description import Aggregation
from tsengine.data.files.headings import JOINER
from tsengine.data.kinds import aggregation_of, share_upper_bound
from tsengine.data.timeaxis.days import is_dated
from tsengine.data.timeaxis.frequencies import periods_of
from tsengine.errors import AnalysisError
from tsengine.results.totals import past_totals

MOST_SERIES = 6000
YEARS_BACK = 10


def period_totals(series: Mapping[str, tuple[pd.Series, Aggregation]], by: str) -> pd.DataFrame:
    """Tabulate `past_totals` with a row for each series and a column for each period.

    Series that have the same dates and no gaps are aggregated together, which is much faster.
    """
    alike: dict[tuple, list[str]] = defaultdict(list)
    for key, (y, how) in series.items():
        alike[str(y.index[0]), str(y.index[-1]), len(y), how, key if y.hasnans else ""].append(key)
    tables = []
    for keys in alike.values():
        checkpoint()
        first, how = series[keys[0]]
        totals = past_totals(first, by, how).dropna()
        values = pd.DataFrame({key: series[key][0].to_numpy() for key in keys})
        table = values.groupby(periods_of(first.index, by)).agg(how).loc[totals.index]
        table[keys[0]] = totals  # which has its few gaps filled
        tables.append(table)
    return pd.concat(tables, axis=1, sort=True)[list(series)].T if tables else pd.DataFrame()


def by_year(study: Study, measure: str) -> pd.DataFrame:
    """Tabulate one measure, with a row for each peer and a column for each year, latest first."""
    data = study.dataset
    if len(data) > MOST_SERIES:
        raise AnalysisError(f"Up to {MOST_SERIES:,} series can be shown side by side.")
    keys = data.measures[measure]
    usual = aggregation_of(data[keys[0]], data.description(keys[0]))
    how = study.aggregations.get(keys[0], usual)
    series = {}
    for key in keys:
        y = data[key]
        if is_dated(y.index) and y.count():
            series[JOINER.join(key_labels(data, key))] = y, how or "mean"
    table = period_totals(series, "yearly").iloc[:, ::-1].rename(columns=lambda year: year.year)
    headings = dict.fromkeys(heading for key in keys for heading, _ in data.subjects[key].keys)
    return table.rename_axis(JOINER.join(headings))


def latest(study: Study) -> pd.DataFrame:
    """Tabulate each peer's latest value of every measure, its year and its ten-year change."""
    data = study.dataset
    tables = {}
    for measure, keys in data.measures.items():
        table = by_year(study, measure).dropna(how="all")
        if table.empty:
            continue
        values = table.stack()
        years = table.notna().idxmax(axis=1)
        now = values.reindex(years.items()).droplevel(1)
        then = values.reindex((years - YEARS_BACK).items()).droplevel(1)
        description = data.description(keys[0])
        unit, change = "%", 100 * (now / then.where(then > 0) - 1)
        if description.kind in ("rate", "share") or description.is_per_cent:
            unit, change = "points", now - then
        if description.kind == "share":  # which may be written as a fraction
            change *= 100 / share_upper_bound(values, description)
        columns = {"Latest": now, "Year": years.astype("Int64"), f"10-year change, {unit}": change}
        tables[measure] = pd.DataFrame(columns).rename_axis(table.index.name)
    if not tables:
        raise AnalysisError("These tables need at least one complete year of dated values.")
    return pd.concat(tables, axis=1)
