"""Least squares on terms and the series' own lags: the autoregressive distributed lag model."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import chdtrc

from tsengine.arguments import whole, wholes
from tsengine.blocks import Blocks, Text, notes
from tsengine.data.series import Period, filled, seasons_of
from tsengine.data.timeaxis.keys import checked_date, position_of
from tsengine.errors import AnalysisError
from tsengine.explore.correlogram import MOST_LAGS
from tsengine.explore.nested_regressions import nested_rss, r_factor_in_blocks
from tsengine.explore.transforms import Transform
from tsengine.explore.unitroots import Test
from tsengine.models.arima.problem import minus_two_loglik
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.base import Fit
from tsengine.models.family import Family, FitRequest, ForecastRequest, Setting
from tsengine.models.likelihood import Parameters
from tsengine.models.ols import Ols, each_lagged, ols
from tsengine.models.regression.breaks import BreakSearch, chow_test, sup_f_test
from tsengine.models.regression.decay import add_decay_rates, estimate_decays
from tsengine.models.regression.design import Others, RegressionDesign, design_of
from tsengine.models.regression.fit import RegressionFit
from tsengine.models.regression.inference import (
    SIGNIFICANCE,
    FTest,
    Persistence,
    classify_persistence,
    hac_finding,
    newey_west,
)
from tsengine.models.regression.r_code import least_squares_in_r
from tsengine.models.regressors import Columns
from tsengine.models.terms import Term, Trend, terms_in_words, with_terms_named
from tsengine.models.terms.regressor import lags_in_words
from tsengine.results.distributions import StudentT
from tsengine.scripting.python import call, period_argument
from tsengine.scripting.text import Lines
from tsengine.wording import counted, listing, number, p_value

MOST_OWN_LAGS = 60
Lag = Annotated[int, Field(ge=1, le=MOST_LAGS)]


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresFit(RegressionFit):
    lags: tuple[int, ...]
    season: int
    ols: Ols  # with the ordinary standard errors
    hac_lags: int | None  # None unless `coefficients` has HAC standard errors

    @property
    def name(self) -> str:
        if self.lags:
            return with_terms_named(f"Least squares on {lags_in_words(self.lags)}", self.terms)
        return f"Least squares on {terms_in_words(self.terms) or 'a constant'}"

    @property
    def residuals(self) -> pd.Series:
        return pd.Series(self.ols.errors, self.y.index, name="residual")

    @property
    def model_df(self) -> int:
        return len(self.lags)

    @property
    def r_squared(self) -> float:
        return round(self.ols.r_squared, 12)  # so that a constant alone gives exactly zero

    @property
    def adjusted_r_squared(self) -> float:
        return 1 - (1 - self.r_squared) * (self.observations - 1) / self.parameters.degrees

    @property
    def durbin_watson(self) -> float | None:
        """The Durbin–Watson statistic, or None with own lags (it is invalid) or an exact fit."""
        statistic = self.ols.durbin_watson
        return None if self.lags or math.isnan(statistic) else statistic

    @property
    def breusch_godfrey(self) -> Test | None:
        """The Breusch–Godfrey test up to the seasonal lag or lag 4, whichever is longer.

        It is None for an exact fit, or if there are too few residuals.
        """
        model = self.ols
        lags = min(max(self.season, 4), int(model.degrees) // 3)
        if lags == 0 or model.ssr == 0:
            return None
        errors = model.errors / model.ssr**0.5
        lagged_errors = each_lagged(errors, range(1, lags + 1))
        complete = np.flatnonzero(model.is_complete)

        def rows_in(part: slice) -> list[np.ndarray]:
            at = complete[part]
            return [
                *model.basis[part].T,
                *np.nan_to_num([past[at] for past in lagged_errors]),
                errors[at],
            ]

        unexplained = nested_rss(r_factor_in_blocks(rows_in, len(complete)))[-1]
        statistic = self.observations * max(float(1 - unexplained), 0.0)
        p = float(chdtrc(lags, statistic))
        null = f"No residual autocorrelation up to lag {lags}"
        return Test("Breusch–Godfrey", null, statistic, p, p_value(p), lags, {})

    @property
    def memory(self) -> Persistence | None:
        """The persistence that the own lags imply, or None if there are none."""
        if not self.lags:
            return None
        trend = max((term.degree for term in self.terms if isinstance(term, Trend)), default=0)
        return classify_persistence(
            self.ols, self.lags, self._ar_polynomial(self.ols.estimates), trend
        )

    @property
    def description(self) -> str:
        if not self.ols.ssr:
            return "The model fits the series exactly, so nothing is left to test."
        share = "over 99.9%" if self.r_squared > 0.999 else f"{max(self.r_squared, 0):.1%}"
        return (
            f"The model explains {share} of the variation in the series (R²), "
            f"and the residual standard error is {number(self.sigma2**0.5)}."
        )

    @property
    def residual_finding(self) -> str:
        test = self.breusch_godfrey
        if test is None:
            return "The residuals are too few or too small to be tested."
        first = ""
        if self.lags:
            first = "The Durbin–Watson test is invalid when the series' own lags are regressors. "
        elif self.durbin_watson is not None:
            statistic = number(self.durbin_watson, 3)
            first = f"The Durbin–Watson statistic is {statistic} (2 means no autocorrelation). "
        start = f"{first}The Breusch–Godfrey test, up to lag {test.lags}, finds"
        if not test.rejects:
            return f"{start} no autocorrelation in the residuals ({test.p_text})."
        if self.hac_lags is None:
            rest = (
                "so the standard errors cannot be trusted. Add lags or terms, or use ARIMA errors."
            )
        elif self.lags:
            rest = "which biases the estimates even with HAC standard errors. Add lags or terms."
        else:
            rest = "which the HAC standard errors allow for, but the prediction intervals do not."
        return f"{start} autocorrelation in the residuals ({test.p_text}), {rest}"

    @property
    def groups(self) -> dict[str, list[str]]:
        if not self.lags:
            return super().groups
        own = self.ols.names[1 : len(self.lags) + 1]
        return {f"Its own {lags_in_words(self.lags)}": own} | super().groups

    def chow(self, date: object) -> FTest:
        """Test whether every coefficient is the same from `date` on as before it (Chow test)."""
        date = checked_date(date)
        test = chow_test(self.ols, position_of(date, self.y.index), date)
        return replace(test, finding=self._with_caveat(test.finding, test.p))

    def sup_f(self) -> BreakSearch:
        """Test for a break at any date in the middle 70%, by the largest Chow statistic."""
        search = sup_f_test(self.ols, self.y.index)
        return replace(search, finding=self._with_caveat(search.finding, search.p))

    def _with_caveat(self, finding: str, p: float) -> str:
        """Qualify a significant break if a unit root or autocorrelation could explain it."""
        if p >= SIGNIFICANCE:
            return finding
        if not self._is_stable:
            return f"{finding} With a possible unit root, this test finds breaks too often."
        test = self.breusch_godfrey
        if test is not None and test.rejects:
            return (
                f"{finding} The residuals are autocorrelated. A break can cause that, but so can "
                "too few lags, and then this test finds breaks too often."
            )
        return finding

    @property
    def _is_stable(self) -> bool:
        persistence = self.memory
        return persistence is None or persistence.kind == "mean-reverting"

    @property
    def finding(self) -> str:
        persistence = self.memory
        if persistence is None:
            return self.description
        return f"{self.description} {persistence.finding}"

    def details(self, transform: Transform) -> Blocks:
        yield from super().details(transform)
        yield Text("plain", self.residual_finding)
        if self.hac_lags is not None and self.ols.ssr:
            yield Text("plain", hac_finding(self.ols, self.hac_lags))
            if any(term.kind in ("pulse", "temporary") for term in self.design.interventions):
                yield from notes(
                    "HAC standard errors are too small for a term that affects few dates."
                )

    @property
    def scores(self) -> dict[str, float]:
        return {"R²": self.r_squared, "Adjusted R²": self.adjusted_r_squared} | super().scores

    def _ar_polynomial(self, estimates: np.ndarray) -> np.ndarray:
        polynomial = np.append(1.0, np.zeros(max(self.lags, default=0)))
        polynomial[list(self.lags)] = -estimates[1 : len(self.lags) + 1]
        return polynomial

    def _lag_filter(self, direct_effect: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        from scipy.signal import lfilter

        return lfilter([1.0], self._ar_polynomial(estimates), direct_effect)

    def _forecast_errors(self, direct_effect: np.ndarray, horizon: int) -> np.ndarray:
        return self._lag_filter(direct_effect[:, -horizon:], self.parameters.estimates)

    def _conditional_forecast(self, index: pd.Index, columns: Columns) -> StudentT:
        """Forecast recursively, with standard errors that include error in the coefficients."""
        estimates = self.ols.estimates
        steps = len(index)
        known = filled(self.design.whole.to_numpy())

        def regressors(future: np.ndarray) -> np.ndarray:
            path = np.append(known, future)
            own = [past[-steps:] for past in each_lagged(path, self.lags)]
            terms = [values[-steps:] for values in columns.values()]
            return np.array([np.ones(steps), *own, *terms])

        with np.errstate(over="ignore", invalid="ignore"):
            centre = self._lag_filter(estimates @ regressors(np.zeros(steps)), estimates)
            response = self._lag_filter(np.append(1.0, np.zeros(steps - 1)), estimates)
            gradient = self._lag_filter(regressors(centre), estimates)
            parameter_variance = ((self.ols.inverse_r.T @ gradient) ** 2).sum(axis=0)
            standard_error = np.sqrt(self.sigma2 * (np.cumsum(response**2) + parameter_variance))
        if not np.isfinite(standard_error).all():
            raise AnalysisError("The model is explosive and overflows. Choose a shorter horizon.")
        return StudentT(centre, standard_error, response, self.parameters.degrees)


def least_squares(
    y: pd.Series,
    terms: Iterable[Term] = (),
    lags: Iterable[int] = (),
    others: Others = None,
    *,
    period: Period = None,
    skip: int = 0,
    hac: bool = False,
    hac_lags: int | None = None,
) -> LeastSquaresFit:
    """Regress a series on an intercept, its own lags and some terms, by least squares.

    Parameters
    ----------
    y : pandas.Series
        The series to explain.
    terms : iterable of terms, optional
        The regressors, such as `Trend()` or `Regressor("price")`.
    lags : iterable of int, optional
        The lags of `y` to include.
    others : DataFrame or mapping of str to Series, optional
        The series that `Regressor` terms name by key.
    period : number or list of numbers, optional
        The seasonal period, which sets the lags of the Breusch–Godfrey test.
    skip : int, default 0
        How many first values to leave out, so that models with different lags share a sample.
    hac : bool, default False
        Whether to report Newey–West standard errors.
    hac_lags : int, optional
        The lags that those cover. The default is 4(n/100)^(2/9), rounded down.

    Returns
    -------
    LeastSquaresFit
        The fitted model, with its `coefficients`, tests and `forecast()`.

    Examples
    --------
    >>> import tsengine as ts
    >>> fit = ts.least_squares(ts.example("huron")["level"], [ts.Trend()])
    >>> print(round(fit.r_squared, 2))
    0.27
    """
    lags = wholes("The lags", lags, 1, LONGEST_LAG, fewest=0)
    skipped = max([whole("The number of values to skip", skip, 0, 1_000_000), *lags])
    design = design_of(y, terms, others, skipped)
    skipped = max(skipped - design.span.start, 0)
    values = design.y.to_numpy(copy=True)
    values[:skipped] = np.nan
    lagged_values = each_lagged(design.whole.to_numpy(), lags)
    own = {f"lag {lag}": past[design.span] for lag, past in zip(lags, lagged_values, strict=True)}

    def make_problem(model: Ols, columns: Columns) -> np.ndarray:
        every = [np.ones(len(values)), *own.values(), *columns.values(), values]
        return np.array(every)[:, model.is_complete]

    def estimate(columns: Columns) -> Ols:
        return ols(values, own | columns)

    design, model, rates = estimate_decays(design, estimate, make_problem)
    degrees = model.degrees - len(rates)
    if degrees < 1:
        raise AnalysisError("Too few values are left to estimate a decay rate. Give the rate.")
    window = None
    if hac and hac_lags is None:
        # The rule of Newey and West (1994), as in statsmodels.
        window = int(4 * (model.observations / 100) ** (2 / 9))
    elif hac:
        most = min(model.observations - 1, LONGEST_LAG)
        window = whole("The number of HAC lags", hac_lags, 0, most)

    def with_covariance(fitted: Ols) -> Parameters:
        return fitted if window is None else newey_west(fitted, window)

    return LeastSquaresFit(
        y=design.y,
        notes=design.notes + _notes(design, model, max(lags, default=0), skipped),
        design=design,
        parameters=add_decay_rates(
            with_covariance(model), design, rates, lambda each: with_covariance(estimate(each))
        ),
        rates=rates,
        loglik=-minus_two_loglik(math.sqrt(model.ssr), model.observations) / 2,
        sigma2=model.ssr / degrees,
        observations=model.observations,
        lags=lags,
        season=seasons_of(design.y, period).lag,
        ols=model,
        hac_lags=window,
    )


def _notes(design: RegressionDesign, model: Ols, longest: int, skipped: int) -> tuple[str, ...]:
    notes = []
    if skipped:
        why = ", to supply the lags" if skipped <= longest else ""
        notes.append(f"The fit leaves out {counted(skipped, 'value')} at the start{why}.")
    lost = int(np.isnan(model.errors[skipped:]).sum())
    if lost:
        notes.append(f"The fit leaves out {counted(lost, 'date')} because of missing values.")
    if longest and design.whole.iloc[-longest:].hasnans:
        notes.append("Missing values that the forecast needs as lags are interpolated.")
    return tuple(notes)


class LeastSquares(Family):
    """The least-squares family: its options, and its Python and R code."""

    key = "least-squares"
    title = "Least squares regression"
    takes_terms = True
    is_candidate = False

    # Stored analyses omit this default, so it stays. Picking the family in the app clears it.
    own_lags: tuple[Lag, ...] = Field(default=(1,), max_length=MOST_OWN_LAGS)
    skip: int = Field(default=0, ge=0, le=MOST_LAGS, title="First values left out")
    hac: bool = Field(default=False, title="HAC standard errors")
    hac_lags: int | None = Field(default=None, ge=0, le=MOST_LAGS, title="Lags in the HAC errors")

    def fit(self, request: FitRequest) -> Fit:
        return least_squares(
            request.y,
            request.terms,
            self.own_lags,
            request.others,
            period=request.period,
            skip=self.skip,
            hac=self.hac,
            hac_lags=self.hac_lags,
        )

    def settings(self, fit: Fit, request: FitRequest) -> Iterator[Setting]:
        yield Setting("Own lags", listing(self.own_lags, MOST_OWN_LAGS), ("own_lags",))

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        return call(
            "least_squares",
            *request.python_arguments(),
            lags=list(self.own_lags),
            period=period_argument(request.period),
            skip=self.skip or None,
            hac=self.hac or None,
            hac_lags=self.hac_lags if self.hac else None,
        )

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        assert isinstance(fit, LeastSquaresFit)
        return least_squares_in_r(fit, fit.lags, self.skip, fit.hac_lags, ahead)
