"""What the calendar does to a series: weekdays, the year, and special days."""

from typing import TYPE_CHECKING

from tsengine.app.analysis.study import Study
from tsengine.app.charts import calendar as charts
from tsengine.app.content.items import Items
from tsengine.blocks import Table, Text, notes
from tsengine.wording import number, signed

if TYPE_CHECKING:
    from tsengine.models.calendar.summary import CalendarParts

MOST_CHARTED = 15


def effects(study: Study) -> Items:
    fit = study.calendar
    parts = fit.parts
    unit = "% of an ordinary day" if parts.is_relative else study.unit
    if parts.is_relative and fit.grid.is_weekly:
        unit = "% of an ordinary week"
    yield Text("finding", _finding(parts))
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
    yield from notes(
        "Bars and bands are 95% intervals. Effects are shrunk towards zero where the evidence is "
        "thin, and a holiday's is its effect on a working day.",
        *fit.notes,
    )
    if parts.year.empty:
        yield from notes("The time of year counts once the series is a little over a year long.")


def _finding(parts: "CalendarParts") -> str:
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
        sentences.append(f"The year peaks in {year['effect'].idxmax():%B}.")
    clear = days.loc[days["is_clear"], "effect"]
    if len(clear):
        sentences.append(f"{clear.index[0]} stands out most ({_size(clear.iloc[0], parts)}).")
    return " ".join(sentences) or "No weekday, time of year or holiday stands out from the noise."


def _size(effect: float, parts: "CalendarParts") -> str:
    if parts.is_relative:
        return f"{signed(number(effect, 2))}%"
    return signed(number(effect, 3))
