"""The automatic search for additive outliers, level shifts and temporary changes.

After Chen and Liu (1993), Joint estimation of model parameters and outlier effects in time series,
Journal of the American Statistical Association 88.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.data.series import Period, checked, seasons_of
from tsengine.data.timeaxis.keys import date_key, date_label
from tsengine.errors import AnalysisError
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.arima.search import Search, auto_arima
from tsengine.models.regression.arima_errors import arima_errors, as_exog, periods_left
from tsengine.models.regression.design import Others, checked_terms
from tsengine.models.regression.scan import Estimate, Event, scan, threshold
from tsengine.models.regression.whitening import whitened
from tsengine.models.terms.basic import Term
from tsengine.models.terms.intervention import Intervention
from tsengine.wording import counted, listing

FEWEST_VALUES = 12
MOST_OUTLIERS = 20
MOST_ROUNDS = 4
LONGEST_THOROUGH = 1000
NAMES = {"pulse": "additive outlier", "step": "level shift", "temporary": "temporary change"}


@dataclass(frozen=True)
class Outlier:
    term: Intervention
    stamp: object  # its entry in the series' index
    size: float
    t: float

    @property
    def kind(self) -> str:
        return NAMES[self.term.kind]


@dataclass(frozen=True)
class Outliers:
    found: tuple[Outlier, ...]
    finding: str

    @property
    def terms(self) -> tuple[Intervention, ...]:
        return tuple(outlier.term for outlier in self.found)

    @property
    def table(self) -> pd.DataFrame:
        rows = [(date_label(o.term.date), o.kind, o.size, o.t) for o in self.found]
        return pd.DataFrame(rows, columns=["Date", "Kind", "Size", "t"])


class Explanation(NamedTuple):
    """One way to explain the series: events with their size and t, and the model around them."""

    fit: ArimaFit
    events: dict[Event, Estimate]
    sought: int  # how many of the model's regressors are events


def find_outliers(
    y: pd.Series, period: Period = None, terms: Iterable[Term] = (), others: Others = None
) -> Outliers:
    """Events that an automatic ARIMA model with these terms does not explain."""
    y = checked(y)
    terms = checked_terms(terms)
    seasons = seasons_of(y, period)
    cycle = seasons.full_cycle(len(y))
    # Other terms can share the cycle, and would then be fitted to what is no longer there.
    if cycle > seasons.shortest and all(isinstance(term, Intervention) for term in terms):
        y = y - _usual_path(y, round(cycle))
    start = arima_errors(y, terms, None, others, period=period, criterion="bic")
    design = start.design
    base = start.arima
    if base.observations < FEWEST_VALUES:
        return Outliers((), f"The search needs at least {FEWEST_VALUES} values after differencing.")
    if not base.sigma2:
        return Outliers((), "The model fits the series exactly, so nothing stands out.")
    most = min(MOST_OUTLIERS, int(design.y.count()) // 6)
    period = periods_left(design, period)
    seasonal_d = base.seasonal[1] or None  # a step that takes up a trend can blur the season

    def model(events: list[Event], d: int | None = None) -> ArimaFit:
        columns = design.columns | {str(event): event.column(len(base.y)) for event in events}
        exog = as_exog(columns, base.y.index)
        fit = auto_arima(base.y, period, exog, d=d, seasonal_d=seasonal_d, criterion="bic")
        # Events can only improve the fit, unless they misled the choice of d.
        misled = d is None and fit.order[1] != base.order[1] and fit.sigma2 > base.sigma2
        return model(events, base.order[1]) if misled else fit

    # In a long series, chance alone gives weak signs, and following them up is slow.
    thorough = len(base.y) <= LONGEST_THOROUGH
    suspects = scan(base, [], most)
    if thorough and not suspects:  # a model fitted without an event bends to hide it
        suspects = scan(base, [], 1, strictness=0.8)
    explanations = [Explanation(base, {}, 0), *_settled(model, list(suspects), most)]
    if thorough and base.order[1]:  # differencing can absorb a level shift
        explanations += _settled(lambda events: model(events, 0), [_largest_step(base)], most)
    dates = base.y.index
    found = tuple(
        Outlier(Intervention(kind, date_key(dates[at])), dates[at], size, t)
        for (at, kind), (size, t) in _best(explanations).events.items()
    )
    finding = _finding(found, most, bool(design.interventions))
    if not thorough:
        finding += _shortcuts(start.search)
    if found and seasons.notes:
        finding += " The series is too short for it to tell an event from a seasonal peak."
    return Outliers(found, finding)


def _usual_path(y: pd.Series, cycle: int) -> np.ndarray:
    """By median changes. Fourier terms round off sharp turns, which would pass for events."""
    places = np.arange(len(y)) % cycle
    changes = y.diff().groupby(places).median().fillna(0).to_numpy()
    return np.cumsum(changes - changes.mean())[places]


def _settled(
    model: Callable[[list[Event]], ArimaFit], events: list[Event], most: int
) -> list[Explanation]:
    """Refit and rescan in turn: events distort the model, and the model decides what is one."""
    if not events:
        return []
    explanations = []
    for _ in range(MOST_ROUNDS):
        try:
            fit = model(events)
        except AnalysisError:  # redundant beside the terms, or too many for so short a series
            break
        found = scan(fit, events, most)
        explanations = [Explanation(fit, found, len(events))] if found else []
        if not found or list(found) == events:
            break
        events = list(found)
    return explanations


def _largest_step(fit: ArimaFit) -> Event:
    """Where the mean before differs most from the mean after."""
    dates = np.flatnonzero(~np.isnan(fit.problem.values))
    values = fit.problem.values[dates]
    before = np.arange(2, len(dates) - 1)  # how many values precede the step
    sums = np.cumsum(values - values.mean())[before - 1]
    gains = sums**2 / (before * (len(dates) - before))
    return Event(int(dates[before[np.argmax(gains)]]), "step")


def _best(explanations: list[Explanation]) -> Explanation:
    """By BIC on the dates that all predict, with each event charged for having been sought."""
    shared = np.all([~np.isnan(explanation.fit.errors) for explanation in explanations], axis=0)
    count = int(shared.sum())

    def score(explanation: Explanation) -> float:
        fit, _, sought = explanation
        if not fit.sigma2:
            return -np.inf
        _, variances = whitened(fit, fit.problem.values[None])
        variances = variances[shared[~np.isnan(fit.errors)]]
        degrees = max(count - len(fit.names), 1)
        charge = count * np.log1p(threshold(count, degrees) ** 2 / degrees)
        deviance = count * np.log(np.mean(fit.errors[shared] ** 2)) + np.log(variances).sum()
        return deviance + (len(fit.names) - sought) * np.log(count) + sought * charge

    return min(explanations, key=score)


def _shortcuts(search: Search | None) -> str:
    words = " To save time on so long a series, it follows up only clear signs"
    if search and search.observations < search.best.observations:
        words += f", and compares orders on the last {search.observations:,} values"
    return f"{words}."


def _finding(found: tuple[Outlier, ...], most: int, has_terms: bool) -> str:
    further = "further " if has_terms else ""
    if not found:
        return f"The search finds no {further}outlier, level shift or temporary change."
    each = []
    for outlier in found:
        article = "an" if outlier.term.kind == "pulse" else "a"
        each.append(f"{article} {outlier.kind} at {date_label(outlier.term.date)}")
    events = counted(len(found), f"{further}event")
    finding = f"The search finds {events} that the model does not explain: {listing(each)}."
    if len(found) >= most:
        finding += " It stops at that many: so many suggest a transform or another model."
    return finding
