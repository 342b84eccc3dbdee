"""The multivariate tabs of Relationships: VAR, impulse responses and the Johansen test."""

import pandas as pd

from tsengine.app.analysis import pairing
from tsengine.app.analysis.study import Study
from tsengine.app.charts import relate as charts
from tsengine.app.content.items import Items, Panel, two_abreast
from tsengine.blocks import Table, Text, notes

TABS = ("var", "shocks", "johansen")
LEVELS = (80, 95)


def is_in_use(study: Study) -> bool:
    choices = study.analysis.relating
    return bool(choices.joining or choices.var_lags) or study.analysis.place.tab in TABS


def panels(study: Study) -> dict[str, Panel]:
    in_report = is_in_use(study)
    return {
        "var": Panel("VAR", _forecasts(study), in_report),
        "shocks": Panel("Shocks", _impulse_responses(study), in_report),
        "johansen": Panel("Johansen", _johansen(study), in_report),
    }


def _forecasts(study: Study) -> Items:
    fit = pairing.var(study)
    members = pairing.members(study)
    fans = fit.forecast(study.horizon)
    first = fit.system.names[0]
    yield Text("finding", f"{fit.finding} {first}: {fans[first].finding}")
    history = fit.system.in_original_units
    figures = [charts.var_fan_chart(history[n], fans[n], members[n].unit, LEVELS) for n in fans]
    yield from two_abreast(figures)
    yield from notes(
        *fit.notes,
        "The bands are textbook 80% and 95% intervals. They take the model as exactly right, and "
        "so tend to be too narrow.",
    )
    tables = [fan.table(LEVELS).assign(Series=name) for name, fan in fans.items()]
    table = pd.concat(tables)
    yield Table("VAR forecasts", table[["Series", *table.columns.drop("Series")]])
    yield Text("plain", "The coefficients, with a column for each series' equation:")
    yield Table("VAR coefficients", fit.coefficients)


def _impulse_responses(study: Study) -> Items:
    fit = pairing.var(study)
    result = pairing.responses(study)
    yield Text("finding", f"{result.finding} The series are in {fit.scale}.")
    yield from two_abreast([charts.response_chart(result, shock) for shock in result.names])
    yield from notes(
        result.ordering,
        f"Impulse responses of the {fit.name} to a typical shock, of one standard deviation. "
        "The bands are 95%.",
        *fit.notes,
    )
    yield Text("plain", result.shares_finding)
    yield Table("Variance shares", result.last_shares.add_prefix("% from "))


def _johansen(study: Study) -> Items:
    result = pairing.johansen(study)
    yield Text("finding", result.finding)
    yield Table("Johansen's trace test", result.table)
    yield from notes(
        f"The test is of the levels, with {result.lags} lags. Read down the table: the first "
        "hypothesis that is not rejected gives the number of ties.",
        "Engle–Granger, on the first tab, asks the same of a pair. Near the limit they can differ.",
        *result.notes,
    )
    if result.correction:
        yield charts.equilibrium_error_chart(result.correction)
        yield Text(
            "plain",
            "In the error-correction model, the gap is the weighted sum of the series. Each series "
            "changes by its speed times the last period's gap.",
        )
        yield Table("Error correction", result.correction.table)
    yield charts.levels_chart(result.levels)
