"""The families of exponential smoothing: ETS in full, and four classic methods by name."""

import re
from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from tsengine.data.series import Period, checked
from tsengine.errors import AnalysisError
from tsengine.models.base import Fit
from tsengine.models.ets.estimate import Weights, fit_candidates, fit_ets
from tsengine.models.ets.fit import EtsFit
from tsengine.models.ets.form import DAMPED, HOLT, SIMPLE, Form, forms
from tsengine.models.family import Family, FitRequest, ForecastRequest, Leaderboard
from tsengine.models.seasonal import SeasonallyAdjustedFit, adjusted, require_season
from tsengine.scripting import r
from tsengine.scripting.text import Lines
from tsengine.wording import listing

R_DIFFERS = "# R estimates the smoothing and seasonality differently, so its numbers will differ."
ANY_FORM = "ZZZ"
LETTERS = "^[AMZ][NAZ][NAMZ]$"
SYMBOLS = {"alpha": "α", "beta": "β", "gamma": "γ", "phi": "φ"}
Weight = Annotated[float | None, Field(ge=0, le=1)]


def ets(
    y: pd.Series,
    model: str = ANY_FORM,
    damped: bool | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    gamma: float | None = None,
    phi: float | None = None,
    period: Period = None,
) -> Fit:
    """Fit an exponential smoothing model by maximum likelihood, as R's `ets` does.

    Parameters
    ----------
    y : pandas.Series
        The series.
    model : str, default "ZZZ"
        A letter each for the error (A or M), the trend (N or A) and the season (N, A or M), meaning
        none, additive or multiplicative. A component given as Z is chosen by AICc.
    damped : bool, optional
        Whether the trend is damped. By default this is chosen by AICc.
    alpha, beta, gamma, phi : float, optional
        The smoothing weights of the level, the slope and the season, and the damping factor. Those
        that are left out are estimated.
    period : float or sequence of float, optional
        The seasonal period or periods, which by default come from the dates. STL first removes
        any season that is too long to smooth.

    Returns
    -------
    Fit
        The fitted model, with its `coefficients`, `residuals` and `forecast` method.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.example("airline")["passengers"]
    >>> fit = ts.ets(y, "MAM", damped=True, alpha=0.3)
    >>> fit.name, fit.alpha
    ('ETS(M,Ad,M)', 0.3)
    """
    if not (isinstance(model, str) and re.match(LETTERS, model.upper())):
        raise AnalysisError(
            "The model is three letters: the error (A or M), the trend (N or A) and the season "
            f"(N, A or M), with Z for one to be chosen, not {model!r}."
        )
    family = Ets().but(
        form=model.upper(), damped=damped, alpha=alpha, beta=beta, gamma=gamma, damping=phi
    )
    return family.fit(FitRequest(checked(y), period))


def inner_ets(fit: Fit) -> EtsFit:
    """Return the ETS fit itself, or the one of the seasonally adjusted series inside it."""
    inner = fit.rest if isinstance(fit, SeasonallyAdjustedFit) else fit
    assert isinstance(inner, EtsFit)
    return inner


def choices_for(form: Form) -> dict[str, Any]:
    """Return the choices that select exactly this form."""
    return {"family": Ets.key, "form": form.letters, "damped": form.damped}


class Smoothing(Family):
    @property
    def weights(self) -> Weights:
        """The weights that the user has fixed."""
        return {}

    def name_of(self, fit: Fit) -> str:
        fixed = inner_ets(fit).form.own_weights(self.weights)
        values = listing(f"{SYMBOLS[name]} = {weight:g}" for name, weight in fixed.items())
        return f"{fit.name} with {values}" if fixed else fit.name

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield R_DIFFERS
        yield from r.fill_gaps(request.y)
        form = inner_ets(fit).form
        if isinstance(fit, SeasonallyAdjustedFit):  # in R, STL takes out every season
            yield f"fit <- stlm(z, etsmodel = {self._r_arguments(form._replace(period=1))})"
        else:
            yield f"fit <- ets(z, {self._r_arguments(form)})"
        yield "fc <- forecast(fit, h = h, level = level)"
        yield r.RESULT

    def _r_arguments(self, form: Form) -> str:
        arguments = [f'"{form.letters}"', f"damped = {r.logical(form.damped)}"]
        given = form.own_weights(self.weights)
        arguments += [f"{name} = {weight:g}" for name, weight in given.items()]
        if given:
            arguments.append("lower = rep(0, 4), upper = rep(1, 4)")
        return ", ".join(arguments)


class Ets(Smoothing):
    """Any ETS model. STL first removes a season that is too long to smooth.

    With no `form`, it tries the four additive forms without an undamped trend. Those are quick,
    and forecast better than a choice among all fifteen.
    """

    key = "ets"
    title = "Exponential smoothing (ETS)"
    has_leaderboard = True

    form: str | None = Field(default=None, pattern=LETTERS, title="ETS model")
    damped: bool | None = Field(default=None, title="Damped trend")
    alpha: Weight = Field(default=None, title="α")
    beta: Weight = Field(default=None, title="β")
    gamma: Weight = Field(default=None, title="γ")
    damping: float | None = Field(default=None, ge=0.05, le=1, title="φ")

    @classmethod
    def candidate_title(cls) -> str:
        return "Automatic ETS"

    @property
    def weights(self) -> Weights:
        given = {"alpha": self.alpha, "beta": self.beta, "gamma": self.gamma, "phi": self.damping}
        return {name: weight for name, weight in given.items() if weight is not None}

    @property
    def is_set_by_hand(self) -> bool:
        return self.form not in (None, ANY_FORM) or bool(self.weights)

    def fit(self, request: FitRequest) -> Fit:
        seasons = request.seasons
        candidates = self._forms(request)
        return adjusted(
            request.y,
            seasons,
            lambda rest: fit_candidates(rest, candidates, seasons.notes, self.weights)[0],
            long_only=True,
        )

    def completed(self, request: FitRequest) -> Family:
        form = inner_ets(request.fitted(self)).form
        return self.but(form=form.letters, damped=form.damped)

    def _forms(self, request: FitRequest) -> list[Form]:
        period = request.seasons.lag
        if self.form is None:
            return [
                form._replace(period=m) for m in sorted({1, period}) for form in (SIMPLE, DAMPED)
            ]
        if self.form[2] in "AM":
            require_season(request.seasons, "A seasonal ETS model")
        # STL removes a long season, whatever the seasonal letter says.
        letters = self.form[:2] + "N" if period == 1 else self.form
        candidates = forms(letters, self.damped, period)
        if not candidates:
            raise AnalysisError(
                "There is no such ETS model. Damping needs a trend, and multiplicative seasonality "
                "needs multiplicative errors."
            )
        # Where the letters leave a component open, fixing its weight asks for that component.
        wanted = set(self.weights)
        return [form for form in candidates if wanted <= set(form.weights)] or candidates

    def leaderboard(self, request: FitRequest) -> Leaderboard:
        in_use = inner_ets(request.fitted(self))
        candidates = forms(ANY_FORM, None, request.seasons.lag)
        fits = request.cache(fit_candidates)(in_use.y, candidates)
        table = pd.DataFrame({fit.name: fit.scores for fit in fits}).T.rename_axis("Model")
        estimated = dict.fromkeys(["alpha", "beta", "gamma", "damping"])
        choices = [choices_for(fit.form) | estimated for fit in fits]
        remarks = [
            "The letters stand for the error, trend and seasonality: additive (A), damped (Ad), "
            "multiplicative (M) or none (N). A lower score is better, but a difference under 2 "
            "means little. These scores cannot be compared with ARIMA's."
        ]
        if self.form is None:
            remarks.append("Automatic ETS tries only additive models with a damped trend or none.")
        row = None
        if not self.weights and in_use.name in table.index:
            row = table.index.get_loc(in_use.name)
        return Leaderboard(table.replace(np.inf, np.nan), choices, row, remarks)

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        if not self.is_set_by_hand:
            yield "# This is the form that the dashboard found. ets(z) may choose another."
        yield from super().r_code(fit, request, ahead)


class WithoutSeason(Smoothing):
    fixed_form: ClassVar[Form]

    def fit(self, request: FitRequest) -> Fit:
        return fit_ets(request.y, self.fixed_form, fixed=self.weights)


class Simple(WithoutSeason):
    key = "ses"
    title = "Simple exponential smoothing"
    fixed_form = SIMPLE

    # It is not ETS's `alpha`, which stored analyses may hold without meaning it for this model.
    ses_alpha: Weight = Field(default=None, title="α")

    @property
    def weights(self) -> Weights:
        return {} if self.ses_alpha is None else {"alpha": self.ses_alpha}


class Holt(WithoutSeason):
    key = "holt"
    title = "Holt's linear trend"
    fixed_form = HOLT


class Damped(WithoutSeason):
    key = "damped"
    title = "Damped trend"
    fixed_form = DAMPED


class HoltWinters(Smoothing):
    key = "holt-winters"
    title = "Holt–Winters"
    needs_season = True

    def fit(self, request: FitRequest) -> Fit:
        seasons = request.seasons
        require_season(seasons, self.title)
        form = HOLT._replace(period=seasons.lag)
        notes = seasons.notes + tuple(
            f"The seasonal period of {period:g} is too long for Holt–Winters, so STL handles it."
            for period in seasons.long
        )
        return adjusted(request.y, seasons, lambda rest: fit_ets(rest, form, notes), long_only=True)
