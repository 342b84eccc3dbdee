"""Experiments on one path: simulating a chosen process, and guessing a hidden one."""

from dataclasses import dataclass, replace

import pandas as pd

from tsengine.explore.correlogram import Correlogram, correlogram
from tsengine.lab import words
from tsengine.lab.process import Harmonic, Process
from tsengine.lab.series import simulated
from tsengine.lab.settings import (
    KINDS,
    MYSTERY_SEASON,
    TERMS,
    Lab,
    Simulation,
    mystery_of,
    process_of,
    settings_of,
)
from tsengine.models.arima.search import search_arima

MONTHLY_LAGS = 36
OTHER_LAGS = 20


@dataclass(frozen=True, eq=False)
class SinglePath:
    process: Process
    gram: Correlogram  # which holds the path
    theory: pd.DataFrame | None  # the true ACF and PACF
    response: pd.Series | None  # to one shock
    finding: str
    notes: list[str]


def make(simulation: Simulation, season: int | None = None) -> SinglePath:
    process = process_of(simulation)
    values = process.paths(1, simulation.length, simulation.seed)[0]
    y = pd.Series(values, pd.RangeIndex(1, len(values) + 1), name="Value")
    season = season or process.season
    gram = correlogram(y, season, MONTHLY_LAGS if season == 12 else OTHER_LAGS)
    response = None
    if not isinstance(process, Harmonic):
        response = pd.Series(process.response(gram.lags + 1), name="Effect")
    notes = [*words.remarks(process), *words.cut_short(len(y), simulation.length)]
    signature = KINDS[simulation.process].signature
    if signature and _is_typical(simulation, process):
        notes.insert(0, signature)
    theory = process.correlations(gram.lags)
    return SinglePath(process, gram, theory, response, words.verdict(process), notes)


def _is_typical(simulation: Simulation, process: Process) -> bool:
    """Check that the chosen coefficients have not turned the process into another kind."""
    settings = settings_of(simulation)
    last_coefficients = [settings[term][-1] for term in TERMS if settings.get(term)]
    return all(last_coefficients) and process.stationary and not process.cancelled.any()


def guess(lab: Lab) -> SinglePath:
    """Simulate a process to be guessed. Until it is revealed, only `process` gives it away."""
    hidden = mystery_of(lab.seed)
    path = replace(make(hidden, MYSTERY_SEASON), response=None, notes=[])
    if not lab.revealed:
        question = "Which process made this series? Look for what cuts off and what dies away."
        return replace(path, theory=None, finding=question)
    finding = f"The process: {words.described(path.process)}. {KINDS[hidden.process].signature}"
    if lab.guess == hidden.process:
        finding = f"Right. {finding}"
    elif lab.guess:
        finding = f"Not {KINDS[lab.guess].name}. {finding}"
    return replace(path, finding=finding)


def automatic_choice(seed: int) -> str:
    """Compare the automatic ARIMA search's model of a mystery series with the true one."""
    hidden = mystery_of(seed)
    found = search_arima(simulated(hidden, is_mystery=True)["y"]).best
    true = process_of(hidden).spec
    if found.spec.orders_name == true.orders_name:
        return f"The automatic search chose {found.name}: the true orders."
    return (
        f"The automatic search chose {found.name}, and the truth is {true.orders_name}. "
        "It aims to forecast well, and on one sample other orders often score better."
    )
