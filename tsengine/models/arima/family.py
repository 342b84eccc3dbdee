"""ARIMA as a family: searched for or set by hand, alone or as the errors of a regression."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf, isclose, nan
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from tsengine.data.series import seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.arima.estimate import Start, arima
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.arima.r_code import arima_in_r
from tsengine.models.arima.search import SAME_SCORE, Search, search_arima
from tsengine.models.arima.spec import Spec
from tsengine.models.arima.structure import choose_structure
from tsengine.models.base import Fit
from tsengine.models.family import Family, FitRequest, ForecastRequest, Leaderboard, Setting
from tsengine.models.lead import arima_of
from tsengine.models.likelihood import CRITERIA
from tsengine.models.regression.arima_errors import ArimaErrorsFit, arima_errors, uncovered_periods
from tsengine.models.regression.design import design_of
from tsengine.models.regressors import Harmonics
from tsengine.scripting.python import call, period_argument
from tsengine.scripting.text import Lines
from tsengine.wording import counted

MOST_ORDINARY = 12
MOST_SEASONAL = 3
ROWS_SHOWN = 10  # of the leaderboard
Ordinary = Annotated[int, Field(ge=0, le=MOST_ORDINARY)]
Seasonal = Annotated[int, Field(ge=0, le=MOST_SEASONAL)]
Unconstrained = Annotated[float, Field(ge=-10, le=10)]


def structure(request: FitRequest) -> tuple[tuple[int, int, int], Harmonics]:
    """Return the differences (d, D and the period) and Fourier terms that the search would use."""
    if not request.terms:
        return choose_structure(request.y, request.seasons, {}, request.d, request.seasonal_d)
    design = design_of(request.y, request.terms, request.others)
    seasons = seasons_of(design.y, uncovered_periods(design, request.period))
    return choose_structure(design.y, seasons, design.columns, request.d, request.seasonal_d)


def choices_for(spec: Spec, start: Start = None) -> dict[str, Any]:
    """Return the choices that set this model by hand."""
    return {
        "family": Arima.key,
        "orders": spec.shape[:4],
        "constant": spec.constant,
        "start": start,
    }


class ArimaSearchFamily(Family):
    """A family that uses the automatic ARIMA search."""

    has_leaderboard = True

    criterion: Literal["aicc", "aic", "bic"] = Field(default="aicc", title="Information criterion")
    grid: bool = Field(default=False, title="Full grid search")

    def chosen_search_options(self, request: FitRequest) -> dict[str, Any]:
        """Return the arguments of `search_arima` that the user has set."""
        options = {"d": request.d, "seasonal_d": request.seasonal_d}
        options = {name: value for name, value in options.items() if value is not None}
        return options | self.model_dump(include={"criterion", "grid"}, exclude_defaults=True)

    def search(self, request: FitRequest) -> Search:
        if request.terms:
            search = self._search_with_terms(request).search
            assert search is not None
            return search
        options = self.chosen_search_options(request)
        return request.cache(search_arima)(request.y, request.period, **options)

    def _search_with_terms(self, request: FitRequest) -> ArimaErrorsFit:
        options = self.chosen_search_options(request)
        return request.cache(arima_errors)(
            request.y, request.terms, None, request.others, period=request.period, **options
        )

    def leaderboard(self, request: FitRequest) -> Leaderboard:
        search = self.search(request)
        board = request.cache(Search.leaderboard)(search, ROWS_SHOWN)
        remarks = [
            f"These are the best of the {counted(len(search.models), 'model')} tried. A lower "
            "score is better, but a difference under 2 means little. Scores can be compared only "
            "between models with the same transform and differencing."
        ]
        automatic = search.best.criterion(search.criterion)
        if board[CRITERIA[search.criterion]][0] < automatic - SAME_SCORE:
            remarks.append(
                f"The search chose {search.best.spec.name}, which scores {automatic:.2f}. The "
                "table's models are refitted from more starting values, so they can score better."
            )
        if search.criterion != self.criterion:
            used = CRITERIA[search.criterion]
            remarks.append(
                f"There are too few values for AICc, so the models are ranked by {used}."
            )
        table = board.drop(columns=["spec", "start"]).set_index("Model").replace([-inf, inf], nan)
        choices = list(map(choices_for, board["spec"], board["start"]))
        return Leaderboard(table, choices, self._row_in_use(board, request), remarks)

    def _row_in_use(self, board: pd.DataFrame, request: FitRequest) -> int | None:
        """Return None, since no row is in use while ARIMA is only a part of the model."""
        return None

    def settings(self, fit: Fit, request: FitRequest) -> Iterator[Setting]:
        spec = _required_arima(fit).spec
        yield Setting("Differences (d)", str(spec.order[1]), ("d",))
        if request.seasons.lag > 1:
            yield Setting("Seasonal differences (D)", str(spec.seasonal[1]), ("seasonal_d",))
        yield Setting("ARIMA orders", spec.name, ("orders",))

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        searched_by = None if self.is_set_by_hand else self.criterion
        return arima_in_r(fit, _required_arima(fit), ahead, searched_by)


class Arima(ArimaSearchFamily):
    key = "arima"
    title = "ARIMA"
    takes_terms = True

    orders: tuple[Ordinary, Ordinary, Seasonal, Seasonal] | None = None  # p, q, P, Q
    constant: bool | None = None
    start: tuple[Unconstrained, ...] | None = Field(default=None, max_length=30)

    @classmethod
    def candidate_title(cls) -> str:
        return "Automatic ARIMA"

    @property
    def is_set_by_hand(self) -> bool:
        return self.orders is not None

    def fit(self, request: FitRequest) -> Fit:
        if self.is_set_by_hand:
            return self._fit_by_hand(request)
        if request.terms:
            return self._search_with_terms(request)
        return self.search(request).best

    def completed(self, request: FitRequest) -> Family:
        spec = _required_arima(request.fitted(self)).spec
        start = self.start
        if not self.is_set_by_hand:
            start = request.cache(Search.refit)(self.search(request), spec).start
        return self.but(orders=spec.shape[:4], constant=spec.constant, start=start)

    def _row_in_use(self, board: pd.DataFrame, request: FitRequest) -> int | None:
        own = _required_arima(request.fitted(self))
        for row, (spec, aic) in enumerate(zip(board["spec"], board["AIC"], strict=True)):
            if spec.name == own.spec.name and isclose(aic, own.aic, abs_tol=SAME_SCORE):
                return row
        return None

    def _start_for(self, spec: Spec) -> Start:
        """Return the start, unless it was made for other orders."""
        return self.start if self.start and len(self.start) == spec.arma_count else None

    def spec(self, differences: tuple[int, int, int]) -> Spec:
        """Combine the user's orders with the differences. Seasonal orders need a season."""
        d, seasonal_d, period = differences
        p, q, seasonal_p, seasonal_q = self.orders or (0, 0, 0, 0)
        if d + seasonal_d > 1:
            constant = False
        elif self.constant is None:
            constant = d + seasonal_d == 0
        else:
            constant = self.constant
        seasonal = (seasonal_p, seasonal_d, seasonal_q) if period > 1 else (0, 0, 0)
        return Spec((p, d, q), seasonal, period, constant)

    def _fit_by_hand(self, request: FitRequest) -> Fit:
        """Fit the user's orders. If the drift was left open, the criterion decides on it."""
        differences, harmonics = request.cache(structure)(request)

        def fit(spec: Spec) -> ArimaFit | ArimaErrorsFit:
            options: dict[str, Any] = {"harmonics": harmonics, "start": self._start_for(spec)}
            if request.terms:
                return request.cache(arima_errors)(
                    request.y, request.terms, spec, request.others, **options
                )
            return request.cache(arima)(request.y, *spec, **options)

        spec = self.spec(differences)
        fits = [fit(spec)]
        if self.constant is None and spec.differences == 1:
            with suppress(AnalysisError):  # a trend term may already be the drift
                fits.append(fit(spec._replace(constant=True)))
        return min(fits, key=lambda each: each.criterion(self.criterion))

    def remarks(self, request: FitRequest) -> Iterator[str]:
        if self.orders and any(self.orders[2:]) and request.seasons.lag == 1:
            yield "The seasonal orders are ignored, as there is no seasonal period of 24 or less."

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        if not self.is_set_by_hand:
            return call(
                "arima_errors" if request.terms else "auto_arima",
                *request.python_arguments(),
                period=period_argument(request.period),
                **self.chosen_search_options(request),
            )
        inner = _required_arima(fit)
        spec = inner.spec._asdict()
        if not any(inner.seasonal):
            del spec["seasonal"], spec["period"]
        options = {
            "harmonics": inner.problem.harmonics or None,
            "start": self._start_for(inner.spec),
        }
        if request.terms:
            arguments = request.python_arguments(call("Spec", **spec))
            return call("arima_errors", *arguments, **options)
        return call("arima", "z", **spec, **options)


def _required_arima(fit: Fit) -> ArimaFit:
    model = arima_of(fit)
    assert model is not None
    return model
