"""Step 2: trend, season and remainder."""

from collections.abc import Iterator

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.app.charts import explore as charts
from tsengine.app.content import calendar
from tsengine.app.content.items import Items, Page, Panel, one_chart
from tsengine.blocks import Table, notes
from tsengine.explore.cycles import by_season, periodogram, strongest_cycle
from tsengine.explore.decomposition import Decomposition
from tsengine.models.calendar.grid import follows_calendar


def page(study: Study) -> Page:
    parts = study.decomposition
    unit = study.unit
    panels = {"parts": Panel("Parts", one_chart(charts.decomposition_chart, parts, unit))}
    if follows_calendar(study.y):
        panels["calendar"] = Panel("Calendar", calendar.effects(study), in_report=True)
    if parts.seasons:
        period = min(parts.seasons)
        panels |= {
            "seasonal-figure": Panel(
                "Seasonal figure", _seasonal_figure(parts, period, unit), in_report=True
            ),
            "seasonal-plot": Panel(
                "Seasonal plot", one_chart(charts.seasonal_chart, study.y, period, unit)
            ),
            "subseries": Panel(
                "Subseries", one_chart(charts.subseries_chart, study.y, period, unit)
            ),
            "adjusted": Panel("Adjusted", one_chart(charts.adjusted_chart, parts, unit)),
        }
    panels["periodogram"] = Panel("Periodogram", _periodogram(study))
    return Page(parts.finding, panels, parts.notes, _values(parts)).ranked()


def _seasonal_figure(parts: Decomposition, period: float, unit: str) -> Items:
    means = by_season(parts.seasons[period], period).mean()
    yield charts.seasonal_figure_chart(means, parts.multiplicative, unit)
    yield Table("Seasonal figure", means.to_frame("").T, printed=0)


def _periodogram(study: Study) -> Items:
    power = periodogram(study.y)
    yield charts.periodogram_chart(power, study.y.name, study.seasons.periods)
    yield from notes(strongest_cycle(power, study.seasons.periods))
    if study.y.hasnans:
        yield from notes("For the periodogram, gaps were filled by straight lines.")


def _values(parts: Decomposition) -> Iterator[Table]:
    seasons = {f"Season {period:g}": part for period, part in parts.seasons.items()}
    rest = "Remainder" if seasons else "Cycle"
    columns = {"Series": parts.y, "Trend": parts.trend, **seasons, rest: parts.remainder}
    yield Table("Decomposition", pd.DataFrame(columns))
