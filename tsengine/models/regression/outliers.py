"""The automatic search for additive outliers, level shifts and temporary changes.

After Chen and Liu (1993), Joint estimation of model parameters and outlier effects in time series,
Journal of the American Statistical Association 88.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.data.series import Period, checked, seasons_of
from tsengine.data.timeaxis.keys import date_key, date_label
from tsengine.errors import AnalysisError
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.arima.search import Search, auto_arima
from tsengine.models.regression.arima_errors import arima_errors, as_exog, uncovered_periods, whiten
from tsengine.models.regression.design import Others, checked_terms
from tsengine.models.regression.outlier_scan import Estimate, Event, critical_value, scan
from tsengine.models.terms import Term
from tsengine.models.terms.intervention import DEFAULT_DECAY, Intervention
from tsengine.models.threads import one_thread
from tsengine.wording import counted, listing

FEWEST_VALUES = 12
MOST_OUTLIERS = 20
MOST_ROUNDS = 4
MOST_DECAY_RATES = 3  # more would be slow to estimate, and poorly determined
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
        """The outliers as terms. Many temporary changes keep the rate that the search assumed."""
        terms = tuple(outlier.term for outlier in self.found)
        if sum(term.decays for term in terms) <= MOST_DECAY_RATES:
            return terms
        return tuple(replace(term, decay=DEFAULT_DECAY) if term.decays else term for term in terms)

    @property
    def table(self) -> pd.DataFrame:
        rows = [(date_label(o.term.date), o.kind, o.size, o.t) for o in self.found]
        return pd.DataFrame(rows, columns=["Date", "Kind", "Size", "t"])


class OutlierModel(NamedTuple):
    """A candidate set of outliers with their estimates, and the ARIMA model fitted with them."""

    fit: ArimaFit
    events: dict[Event, Estimate]
    outlier_count: int  # how many of the model's regressors are outliers


@one_thread()
def find_outliers(
    y: pd.Series, period: Period = None, terms: Iterable[Term] = (), others: Others = None
) -> Outliers:
    """Search for additive outliers, level shifts and temporary changes, under automatic ARIMA.

    Parameters
    ----------
    y : pandas.Series
        The series to search.
    period : number or list of numbers, optional
        The seasonal period. By default, it follows from the dates.
    terms : iterable of terms, optional
        Regressors and known interventions to allow for.
    others : DataFrame or mapping of str to Series, optional
        The series that `Regressor` terms name by key.

    Returns
    -------
    Outliers
        What was found, as a `table`, as a `finding` in words and as `terms` for a regression.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.find_outliers(ts.example("nile")["flow"]).terms[0].label
    'Step from 1899'
    """
    y = checked(y)
    terms = checked_terms(terms)
    seasons = seasons_of(y, period)
    cycle = seasons.full_cycle(len(y))
    # Other terms may model the same cycle, so it is removed only beside interventions.
    if cycle > seasons.shortest and all(isinstance(term, Intervention) for term in terms):
        y = y - _seasonal_profile(y, round(cycle))
    start = arima_errors(y, terms, None, others, period=period, criterion="bic")
    design = start.design
    base = start.arima
    if base.observations < FEWEST_VALUES:
        return Outliers((), f"The search needs at least {FEWEST_VALUES} values after differencing.")
    if not base.sigma2:
        return Outliers((), "The model fits the series exactly, so there are no outliers.")
    most = min(MOST_OUTLIERS, int(design.y.count()) // 6)
    period = uncovered_periods(design, period)
    seasonal_d = base.seasonal[1] or None  # fixed, since a level shift can mislead its test

    def model(events: list[Event], d: int | None = None) -> ArimaFit:
        columns = design.columns | {str(event): event.column(len(base.y)) for event in events}
        exog = as_exog(columns, base.y.index)
        fit = auto_arima(base.y, period, exog, d=d, seasonal_d=seasonal_d, criterion="bic")
        # Events can only improve the fit, unless they misled the choice of d.
        misled = d is None and fit.order[1] != base.order[1] and fit.sigma2 > base.sigma2
        return model(events, base.order[1]) if misled else fit

    # A long series has borderline candidates by chance alone, and refitting for them is slow.
    thorough = len(base.y) <= LONGEST_THOROUGH
    suspects = scan(base, [], most)
    if thorough and not suspects:  # an outlier can mask itself by biasing the fitted model
        suspects = scan(base, [], 1, strictness=0.8)
    candidates = [OutlierModel(base, {}, 0), *_refit_until_stable(model, list(suspects), most)]
    if thorough and base.order[1]:  # differencing can absorb a level shift
        candidates += _refit_until_stable(
            lambda events: model(events, 0), [_largest_step(base)], most
        )
    dates = base.y.index
    found = tuple(
        Outlier(Intervention(kind, date_key(dates[at])), dates[at], size, t)
        for (at, kind), (size, t) in _lowest_bic(candidates).events.items()
    )
    finding = _finding(found, most, bool(design.interventions))
    if not thorough:
        finding += _describe_shortcuts(start.search)
    if found and seasons.notes:
        finding += " The series is too short to distinguish an outlier from a seasonal peak."
    return Outliers(found, finding)


def _seasonal_profile(y: pd.Series, cycle: int) -> np.ndarray:
    """Estimate the seasonal pattern from the median change at each position in the cycle.

    Fourier terms would round off sharp turns, which would then look like outliers.
    """
    places = np.arange(len(y)) % cycle
    changes = y.diff().groupby(places).median().fillna(0).to_numpy()
    return np.cumsum(changes - changes.mean())[places]


def _refit_until_stable(
    model: Callable[[list[Event]], ArimaFit], events: list[Event], most: int
) -> list[OutlierModel]:
    """Refit and rescan in turn, since outliers bias the model that is used to detect them."""
    if not events:
        return []
    candidates = []
    for _ in range(MOST_ROUNDS):
        try:
            fit = model(events)
        except AnalysisError:  # redundant beside the terms, or too many for so short a series
            break
        found = scan(fit, events, most)
        candidates = [OutlierModel(fit, found, len(events))] if found else []
        if not found or list(found) == events:
            break
        events = list(found)
    return candidates


def _largest_step(fit: ArimaFit) -> Event:
    """Find the level shift with the most significant difference between the means on each side."""
    dates = np.flatnonzero(~np.isnan(fit.problem.values))
    values = fit.problem.values[dates]
    before = np.arange(2, len(dates) - 1)  # how many values precede the step
    sums = np.cumsum(values - values.mean())[before - 1]
    gains = sums**2 / (before * (len(dates) - before))
    return Event(int(dates[before[np.argmax(gains)]]), "step")


def _lowest_bic(candidates: list[OutlierModel]) -> OutlierModel:
    """Choose by BIC on the dates that all models predict, with a larger penalty for outliers."""
    shared = np.all([~np.isnan(candidate.fit.errors) for candidate in candidates], axis=0)
    count = int(shared.sum())

    def bic(candidate: OutlierModel) -> float:
        fit, _, outlier_count = candidate
        if not fit.sigma2:
            return -np.inf
        _, variances = whiten(fit, fit.problem.values[None])
        variances = variances[shared[~np.isnan(fit.errors)]]
        degrees = max(count - len(fit.names), 1)
        penalty = count * np.log1p(critical_value(count, degrees) ** 2 / degrees)
        deviance = count * np.log(np.mean(fit.errors[shared] ** 2)) + np.log(variances).sum()
        return deviance + (len(fit.names) - outlier_count) * np.log(count) + outlier_count * penalty

    return min(candidates, key=bic)


def _describe_shortcuts(search: Search | None) -> str:
    words = " To save time on this long series, the search skips borderline cases"
    if search and search.observations < search.best.observations:
        words += f" and chooses the ARIMA orders from the last {search.observations:,} values"
    return f"{words}."


def _finding(found: tuple[Outlier, ...], most: int, has_terms: bool) -> str:
    further = "further " if has_terms else ""
    if not found:
        return f"The search finds no {further}outliers, level shifts or temporary changes."
    each = []
    for outlier in found:
        article = "an" if outlier.term.kind == "pulse" else "a"
        each.append(f"{article} {outlier.kind} at {date_label(outlier.term.date)}")
    events = counted(len(found), f"{further}unusual event")
    finding = f"The search finds {events} that an ARIMA model cannot explain: {listing(each)}."
    if len(found) >= most:
        finding += " There may be more, so a transform or another model may fit better."
    return finding
