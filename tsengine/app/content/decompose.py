"""Step 2: the trend, the seasonal components, the remainder and calendar effects."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.app.charts import explore as charts
from tsengine.app.content.explanations import EXPLANATIONS
from tsengine.app.content.items import Items, Page, Panel, one_chart
from tsengine.blocks import Table, Text, notes
from tsengine.explore.cycles import by_season, periodogram, strongest_cycle
from tsengine.explore.decomposition import Decomposition
from tsengine.models.calendar.grid import follows_calendar
from tsengine.wording import number, signed

if TYPE_CHECKING:
    from tsengine.models.calendar.summary import CalendarParts

MOST_CHARTED = 15  # special days


def page(study: Study) -> Page:
    parts = study.decomposition
    unit = study.unit
    panels = {"parts": Panel("Components", one_chart(charts.decomposition_chart, parts, unit))}
    if follows_calendar(study.y):
        panels["calendar"] = Panel("Calendar", _calendar(study), in_report=True)
    if parts.seasons:
        period = min(parts.seasons)
        indices = _seasonal_indices(parts, period, unit)
        panels["seasonal-figure"] = Panel("Seasonal indices", indices, in_report=True)
        by_cycle = one_chart(charts.seasonal_chart, study.y, period, unit)
        panels["seasonal-plot"] = Panel("Seasonal plot", by_cycle)
        subseries = one_chart(charts.subseries_chart, study.y, period, unit)
        panels["subseries"] = Panel("Subseries", subseries)
        adjusted = one_chart(charts.adjusted_chart, parts, unit)
        panels["adjusted"] = Panel("Seasonally adjusted", adjusted)
    panels["periodogram"] = Panel("Periodogram", _periodogram(study))
    return Page(parts.finding, panels, parts.notes, _values(parts)).ranked()


def _seasonal_indices(parts: Decomposition, period: float, unit: str) -> Items:
    means = by_season(parts.seasons[period], period).mean()
    yield charts.seasonal_figure_chart(means, parts.multiplicative, unit)
    yield Table("Seasonal indices", means.to_frame("").T, printed=0)


def _periodogram(study: Study) -> Items:
    power = periodogram(study.y)
    yield charts.periodogram_chart(power, study.y.name, study.seasons.periods)
    yield from notes(strongest_cycle(power, study.seasons.periods))
    if study.y.hasnans:
        yield from notes("Missing values were interpolated for the periodogram.")


def _values(parts: Decomposition) -> Iterator[Table]:
    seasons = {f"Seasonal ({period:g})": part for period, part in parts.seasons.items()}
    rest = "Remainder" if seasons else "Cycle"
    columns = {"Series": parts.y, "Trend": parts.trend, **seasons, rest: parts.remainder}
    yield Table("Decomposition", pd.DataFrame(columns))


def _calendar(study: Study) -> Items:
    fit = study.calendar
    parts = fit.parts
    unit = "% of an ordinary day" if parts.is_relative else study.unit
    if parts.is_relative and fit.grid.is_weekly:
        unit = "% of an ordinary week"
    yield Text("finding", _calendar_finding(parts))
    seasons = []
    if len(parts.week):
        seasons.append(charts.week_chart(parts.week, unit))
    if len(parts.year):
        seasons.append(charts.year_chart(parts.year, unit))
    if seasons:
        yield seasons
    days = parts.special_days
    if len(days):
        is_own = days.index.isin([event.name for event in fit.regression.calendar.events])
        charted = days[is_own | days.index.isin(days.index[:MOST_CHARTED])]
        yield charts.special_days_chart(charted, unit)
        yield Table("Special days", parts.headed(days))
    if len(parts.week):
        yield Table("Weekdays", parts.headed(parts.week), printed=0)
    yield from notes(EXPLANATIONS["decompose"]["calendar"], *fit.notes)
    if parts.year.empty:
        yield from notes("The effect of the time of year needs a little over a year of data.")


def _calendar_finding(parts: "CalendarParts") -> str:
    sentences = []
    week = parts.week
    year = parts.year
    days = parts.special_days
    if week["is_clear"].any():
        sentences.append(
            f"{week['effect'].idxmax()}s are highest ({_size(week['effect'].max(), parts)}) and "
            f"{week['effect'].idxmin()}s lowest ({_size(week['effect'].min(), parts)})."
        )
    if year["is_clear"].any():
        sentences.append(f"The yearly pattern peaks in {year['effect'].idxmax():%B}.")
    clear = days.loc[days["is_clear"], "effect"]
    if len(clear):
        sentences.append(
            f"{clear.index[0]} has the largest effect ({_size(clear.iloc[0], parts)})."
        )
    return " ".join(sentences) or "No weekday, time of year or holiday has a clear effect."


def _size(effect: float, parts: "CalendarParts") -> str:
    if parts.is_relative:
        return f"{signed(number(effect, 2))}%"
    return signed(number(effect, 3))
