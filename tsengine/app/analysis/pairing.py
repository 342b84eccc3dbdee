"""The series that the Relationships page studies, and their cached results."""

from typing import NamedTuple

import pandas as pd

from tsengine import relate
from tsengine.app.analysis.choices import Analysis
from tsengine.app.analysis.study import Study
from tsengine.cache import cached
from tsengine.data.series import seasons_of
from tsengine.explore.differences import differences_needed, seasonal_differences_needed
from tsengine.relate.alignment import Pair, System, system
from tsengine.relate.cointegration import FEWEST_LAGS, Johansen, fit_johansen
from tsengine.relate.granger import GrangerResult, max_granger_lags
from tsengine.relate.impulse_responses import ImpulseResponses
from tsengine.relate.var import VarFit, fit_var, max_var_lags

USUAL_PARTNER = "CAN"
MOST_RESPONSE_STEPS = 24


def subject(study: Study) -> Study:
    """Return the study itself, or the GDP per capita example if it has only one series."""
    if study.catalogue:
        return study
    return Study.open(Analysis(relating=study.analysis.relating, place=study.analysis.place), {})


def partner(study: Study) -> str:
    wanted = (study.analysis.relating.partner, USUAL_PARTNER, "USA", *study.catalogue)
    return next(key for key in wanted if key is not None and key in study.catalogue)


def other_keys(study: Study) -> list[str]:
    """Return the key of the partner, followed by those of any further series in the VAR."""
    wanted = [partner(study), *study.analysis.relating.joining]
    return [key for key in dict.fromkeys(wanted) if key in study.catalogue]


class Participant(NamedTuple):
    key: str | None  # None for the study's own series
    series: pd.Series
    unit: str


def members(study: Study) -> dict[str, Participant]:
    """Return the series by short name, in the chosen order. The first two are the pair."""
    found = [Participant(None, study.y, study.unit)]
    labels = [study.short_name]
    are_alike = not study.analysis.selection.derived
    for key in other_keys(study):
        data, own_key = study.catalogue[key]
        found.append(Participant(key, study.other(key), data.units.get(own_key, "")))
        labels.append(data.label(own_key))
        are_alike = are_alike and data is study.dataset
    if not are_alike:
        labels = [str(member.series.name) for member in found]
    named: list[tuple[str, Participant]] = []
    for i, (label, member) in enumerate(zip(labels, found, strict=True)):
        named.append((f"{label} ({i + 1})" if label in labels[:i] else label, member))
    if study.analysis.relating.swapped:
        named[:2] = reversed(named[:2])
    return dict(named)


def pair(study: Study) -> Pair:
    choices = study.analysis.relating
    y, x, *_ = (member.series.rename(name) for name, member in members(study).items())
    return cached(relate.pair)(y, x, choices.pair_order, choices.pair_lag, choices.pair_logs)


def granger(study: Study) -> GrangerResult:
    """Run the Granger tests. BIC chooses the lags if the user's are too many for the data."""
    both = pair(study)
    lags = study.analysis.relating.granger_lags
    if lags and lags > max_granger_lags(both):
        lags = None
    return cached(relate.granger)(both, lags)


def _system(study: Study) -> System:
    table = {name: member.series for name, member in members(study).items()}
    return cached(system)(table, study.analysis.relating.pair_logs)


@cached
def _differences(together: System, d: int | None) -> tuple[int, int, int]:
    """Return d, D and the period, taking the most that any series needs unless d is given."""
    rows = together.shared.to_numpy().T
    period = seasons_of(together.shared.iloc[:, 0]).lag
    seasonal_d = max(seasonal_differences_needed(row, period) for row in rows)
    if d is None:
        d = max(differences_needed(row, seasonal_d, period) for row in rows)
    return d, seasonal_d, period


def most_var_lags(study: Study) -> int:
    together = _system(study)
    d, seasonal_d, period = _differences(together, study.analysis.relating.pair_order)
    count, width = together.shared.shape
    return max_var_lags(count - d - seasonal_d * period, width)


def _var_lags(study: Study, fewest: int = 1) -> int | None:
    """Return the user's lags, or None for BIC to choose if they do not suit the data."""
    lags = study.analysis.relating.var_lags
    return lags if lags and fewest <= lags <= most_var_lags(study) else None


def var(study: Study) -> VarFit:
    together = _system(study)
    d, seasonal_d, _ = _differences(together, study.analysis.relating.pair_order)
    return cached(fit_var)(together, _var_lags(study), d, seasonal_d)


def response_steps(study: Study) -> int:
    return min(study.horizon, MOST_RESPONSE_STEPS)


def responses(study: Study) -> ImpulseResponses:
    return cached(VarFit.responses)(var(study), response_steps(study))


def johansen(study: Study) -> Johansen:
    return cached(fit_johansen)(_system(study), _var_lags(study, FEWEST_LAGS))
