"""The usual default: a weighted average of four models that tend to err in different ways.

Combining forecasts goes back to Bates and Granger (1969).
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.blocks import Blocks, Text
from tsengine.data.series import Period, checked, filled
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import Transform
from tsengine.models.arima.family import ArimaSearchFamily
from tsengine.models.arima.search import Search, search_arima
from tsengine.models.base import Fit, Member, refuse_regressors
from tsengine.models.ets import Ets
from tsengine.models.family import FitRequest, ForecastRequest
from tsengine.models.regressors import Exog
from tsengine.models.stl import Stl, arima_with_drift
from tsengine.models.theta import Theta
from tsengine.results.distributions import Averaged, as_student_t
from tsengine.scripting.python import call, period_argument
from tsengine.scripting.text import Lines
from tsengine.wording import listing

WEIGHTING_CYCLES = 12  # weights use the errors of this many cycles, or steps if there is no season
WIDEST_MEMBER = 1.5  # the cap on a standard error, in multiples of the members' median


@dataclass(frozen=True, eq=False, repr=False)
class CombinationFit(Fit):
    search: Search  # the one that found the ARIMA member
    spread_weights: np.ndarray  # of the members' standard errors
    is_joined: bool = False
    finding_has_sizes = False
    name = "Combination"

    @property
    def title(self) -> str:
        return f"A combination of {len(self.members)} models"

    @property
    def lead(self) -> Fit:
        """The ARIMA member. The others' residuals may be smoothed, which would mislead tests."""
        return self.search.best

    @property
    def weights(self) -> np.ndarray:
        return np.array([member.weight for member in self.members])

    @property
    def residuals(self) -> pd.Series:
        errors = [member.fit.residuals.to_numpy() for member in self.members]
        return pd.Series(self.weights @ errors, self.y.index, name="residual")

    @property
    def has_hindsight(self) -> bool:
        return any(member.fit.has_hindsight for member in self.members)

    @property
    def coefficients(self) -> pd.DataFrame:
        names = [f"weight of {i}. {member.fit.name}" for i, member in enumerate(self.members, 1)]
        return pd.DataFrame({"estimate": self.weights}, names)

    @property
    def description(self) -> str:
        shares = listing(f"{member.fit.name} ({member.weight:.0%})" for member in self.members)
        why = "Models with smaller recent errors get more weight."
        if self.is_joined:
            why = "The last model captures a pattern that the others would miss."
        return f"The forecast is a weighted average of {shares}. {why}"

    def warnings(self) -> Iterator[str]:
        return self.lead.warnings()

    def details(self, transform: Transform) -> Blocks:
        yield Text("heading", f"The main ARIMA model in the combination: {self.lead.name}")
        yield from self.lead.details(transform)

    def joined_by(self, member: Member) -> "CombinationFit":
        """Add a member, which takes its weight from the others in proportion."""
        rest = 1 - member.weight
        members = (*(Member(fit, rest * weight) for fit, weight in self.members), member)
        spread_weights = np.append(rest * self.spread_weights, member.weight)
        return replace(self, members=members, spread_weights=spread_weights, is_joined=True)

    def distribution(self, index: pd.Index, exog: Exog) -> Averaged:
        """Average the members' forecasts by weight, and their standard errors equally.

        Weighting the standard errors would favour the members whose intervals are too narrow.
        """
        refuse_regressors("The combination", exog)
        parts = [as_student_t(member.fit.distribution(index, None)) for member in self.members]
        centres = np.array([part.location for part in parts])
        centre = centres[0] + self.weights @ (centres - centres[0])  # exact where they all agree
        scales = np.array([part.scale for part in parts])
        if self.is_joined:  # a member that misses the pattern can have absurdly wide bands
            scales = scales.clip(max=WIDEST_MEMBER * np.median(scales, axis=0))
        unseen = self._is_never_observed(len(index))
        if unseen.any():  # ARIMA's variance has no limit there, and the others interpolate
            values = filled(self.y.to_numpy())
            interpolation_error = np.std(np.diff(values, 2)) / 2
            scales[:, unseen] = np.hypot(scales[1:, unseen].max(axis=0), interpolation_error)
        return Averaged(
            centre,
            scale=self.spread_weights @ scales,
            response=self.spread_weights @ [part.response for part in parts],
            disagreement=self.spread_weights @ (centres - centre) ** 2,
        )

    def _is_never_observed(self, horizon: int) -> np.ndarray:
        """Mark the steps ahead whose season is missing from every cycle of the history."""
        _, _, lag = self.search.best.problem.differences
        observed = np.arange(-len(self.y), 0)[self.y.notna()] % lag
        return ~np.isin(np.arange(horizon) % lag, observed)


def combination(
    y: pd.Series, period: Period = None, search: Search | None = None
) -> CombinationFit:
    """Fit a weighted average of ARIMA, exponential smoothing, Theta and STL.

    Without a season, ARIMA(1,1,1) with drift takes the place of STL. Each weight is inversely
    proportional to the member's recent mean absolute error.

    Parameters
    ----------
    y : pandas.Series
        The series to fit.
    period : float or sequence of float, optional
        The seasonal period or periods. By default they come from the dates.
    search : Search, optional
        A result of `search_arima` on the same series, without regressors, to use again.

    Returns
    -------
    CombinationFit
        The fitted model. Each of its `members` has a `fit` and a `weight`.

    Examples
    --------
    >>> import tsengine as ts
    >>> fit = ts.combination(ts.example("nile")["flow"])
    >>> len(fit.members), round(float(fit.weights.sum()), 6)
    (4, 1.0)
    """
    y = checked(y)
    search = search or search_arima(y, period)
    if search.best.problem.exog or not np.array_equal(search.best.y, y, equal_nan=True):
        raise AnalysisError(
            "The combination needs an ARIMA search of the same series, without regressors. "
            "Search again, or pass no search."
        )
    return fit_members(FitRequest(y, period), search)


def fit_members(request: FitRequest, search: Search) -> CombinationFit:
    y = request.y
    seasons = request.seasons
    fits = [
        replace(search.best, given_index=y.index),
        request.fitted(Ets()),
        request.fitted(Theta()),
        request.fitted(Stl()) if seasons.periods else arima_with_drift(y),
    ]
    weights = _inverse_error_weights(fits, WEIGHTING_CYCLES * round(seasons.shortest))
    members = tuple(map(Member, fits, weights.tolist()))
    notes = dict.fromkeys(note for fit in fits for note in fit.notes)
    equal_weights = np.full(len(fits), 1 / len(fits))
    return CombinationFit(y, search, equal_weights, members=members, notes=tuple(notes))


def _inverse_error_weights(fits: Iterable[Fit], window: int) -> np.ndarray:
    """Weight fits by the inverse of their recent MAE. Exact fits share all the weight."""
    errors = [fit.residuals.to_numpy() for fit in fits]
    maes = np.array([np.abs(each[~np.isnan(each)][-window:]).mean() for each in errors])
    is_exact = maes == 0
    if is_exact.any():
        return is_exact / is_exact.sum()
    inverse_maes = maes.min() / maes
    return inverse_maes / inverse_maes.sum()


class Combination(ArimaSearchFamily):
    key = "combination"
    title = CombinationFit.name

    def fit(self, request: FitRequest) -> Fit:
        return fit_members(request, self.search(request))

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        options = self.chosen_search_options(request)
        if not options:
            return super().python_code(fit, request)
        period = period_argument(request.period)
        search = call("search_arima", "z", period=period, **options)
        return call("combination", "z", f"search={search}", period=period)

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield "# R has no equivalent of the combination, so this fits only its ARIMA model."
        yield from super().r_code(fit.lead, request, ahead)


class Automatic(Combination):
    """The default, which is the combination unless the series calls for another family."""

    key = "automatic"
    title = "Automatic"
    adapts = True
    takes_terms = True  # the specification passes them to a family that can fit them
