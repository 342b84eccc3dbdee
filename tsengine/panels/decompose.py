"""Step 2: trend, season and remainder."""

from collections.abc import Iterator

import pandas as pd

from tsengine.analysis.study import Study
from tsengine.charts import explore as charts
from tsengine.explore.cycles import by_season, periodogram
from tsengine.explore.decomposition import Decomposition
from tsengine.panels.items import Items, Page, Table, later, notes
from tsengine.wording import number


def page(study: Study) -> Page:
    parts, unit = study.decomposition, study.unit
    panels = {"Parts": later(charts.decomposition_chart, parts, unit)}
    if parts.seasons:
        period = min(parts.seasons)
        panels |= {
            "Seasonal figure": _seasonal_figure(parts, period, unit),
            "Seasonal plot": later(charts.seasonal_chart, study.y, period, unit),
            "Subseries": later(charts.subseries_chart, study.y, period, unit),
            "Adjusted": later(charts.adjusted_chart, parts, unit),
        }
    panels["Periodogram"] = _periodogram(study)
    return Page(parts.finding, panels, parts.notes, _values(parts))


def _seasonal_figure(parts: Decomposition, period: float, unit: str) -> Items:
    means = by_season(parts.seasons[period], period).mean()
    yield charts.seasonal_figure_chart(means, parts.multiplicative, unit)
    yield Table("Seasonal figure", means.to_frame("").T, printed=0)


def _periodogram(study: Study) -> Items:
    yield charts.periodogram_chart(study.y, study.seasons.periods)
    power = periodogram(study.y)
    if not power.any():
        yield from notes("The series is a straight line, so it has no cycles.")
        return
    yield from notes(
        f"Once a straight line is removed, the strongest cycle repeats every "
        f"{number(power.idxmax(), 3)} steps and holds {power.max():.0f}% of the variance.",
        "For the periodogram, gaps were filled by straight lines." * study.y.hasnans,
    )


def _values(parts: Decomposition) -> Iterator[Table]:
    seasons = {f"Season {period:g}": part for period, part in parts.seasons.items()}
    columns = {"Series": parts.y, "Trend": parts.trend, **seasons, "Remainder": parts.remainder}
    yield Table("Decomposition", pd.DataFrame(columns))
