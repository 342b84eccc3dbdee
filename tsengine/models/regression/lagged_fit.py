"""A fitted least-squares regression: its tests, its words and its forecast."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from tsengine.blocks import Blocks, Text, notes
from tsengine.data.series import filled
from tsengine.data.timeaxis.keys import checked_date, position_of
from tsengine.errors import AnalysisError
from tsengine.explore.nested import squares_left, triangle_in_parts
from tsengine.explore.transforms import Transform
from tsengine.explore.unitroots import Test
from tsengine.models.ols import Ols, each_lagged
from tsengine.models.regression.breaks import BreakSearch, chow_test, sup_f_test
from tsengine.models.regression.fit import RegressionFit
from tsengine.models.regression.hac import hac_finding
from tsengine.models.regression.joint import SIGNIFICANCE, FTest
from tsengine.models.regression.persistence import Memory, memory_of
from tsengine.models.regressors import Columns
from tsengine.models.terms.basic import Trend
from tsengine.models.terms.regressor import lags_in_words
from tsengine.results.distributions import StudentT
from tsengine.wording import counted, number, p_value


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquaresFit(RegressionFit):
    lags: tuple[int, ...]
    season: int
    ols: Ols  # with the ordinary standard errors
    hac_lags: int | None  # None unless `coefficients` has HAC standard errors

    @property
    def name(self) -> str:
        parts = []
        if self.lags:
            parts.append(lags_in_words(self.lags))
        if self.terms:
            parts.append(counted(len(self.terms), "term"))
        return f"Least squares on {', with '.join(parts) or 'a constant'}"

    @property
    def inner_least_squares(self) -> "LeastSquaresFit":
        return self

    @property
    def residuals(self) -> pd.Series:
        return pd.Series(self.ols.errors, self.y.index, name="residual")

    @property
    def lost_degrees(self) -> int:
        return len(self.lags)

    @property
    def r_squared(self) -> float:
        return self.ols.r_squared

    @property
    def adjusted_r_squared(self) -> float:
        return 1 - (1 - self.r_squared) * (self.observations - 1) / self.parameters.degrees

    @property
    def durbin_watson(self) -> float | None:
        """None beside lagged values, where it is invalid, and for an exact fit."""
        statistic = self.ols.durbin_watson
        return None if self.lags or math.isnan(statistic) else statistic

    @property
    def breusch_godfrey(self) -> Test | None:
        """Breusch (1978) and Godfrey (1978), up to the seasonal lag and at least lag 4.

        None if too few residuals vary.
        """
        model = self.ols
        lags = min(max(self.season, 4), int(model.degrees) // 3)
        if lags == 0 or model.squares == 0:
            return None
        errors = model.errors / model.squares**0.5
        pasts = each_lagged(errors, range(1, lags + 1))
        complete = np.flatnonzero(model.is_complete)

        def rows_in(part: slice) -> list[np.ndarray]:
            at = complete[part]
            return [*model.basis[part].T, *np.nan_to_num([past[at] for past in pasts]), errors[at]]

        left = squares_left(triangle_in_parts(rows_in, len(complete)))[-1]
        statistic = self.observations * max(float(1 - left), 0.0)
        p = float(chdtrc(lags, statistic))
        null = f"No residual autocorrelation up to lag {lags}"
        return Test("Breusch–Godfrey", null, statistic, p, p_value(p), lags, {})

    @property
    def memory(self) -> Memory | None:
        """What the coefficients of the lagged values mean."""
        if not self.lags:
            return None
        trend = max((term.degree for term in self.terms if isinstance(term, Trend)), default=0)
        return memory_of(self.ols, self.lags, self._polynomial(self.ols.estimates), trend)

    @property
    def description(self) -> str:
        if not self.ols.squares:
            return "The model fits the series exactly, so nothing is left to test."
        share = "over 99.9%" if self.r_squared > 0.999 else f"{max(self.r_squared, 0):.1%}"
        return (
            f"The model explains {share} of the variation in the series (R²), "
            f"and typically misses by {number(self.sigma2**0.5)}."
        )

    @property
    def residual_finding(self) -> str:
        test = self.breusch_godfrey
        if test is None:
            return "Too little is left unexplained to test the residuals."
        first = ""
        if self.lags:
            first = "Durbin–Watson is invalid beside lagged values. "
        elif self.durbin_watson is not None:
            statistic = number(self.durbin_watson, 3)
            first = f"Durbin–Watson is {statistic}, where 2 means no autocorrelation. "
        verdict = f"finds no autocorrelation in the residuals ({test.p_text})."
        if test.rejects:
            verdict = f"finds autocorrelation in the residuals ({test.p_text}), {self._remedy}"
        return f"{first}Breusch–Godfrey, up to lag {test.lags}, {verdict}"

    @property
    def _remedy(self) -> str:
        """For autocorrelated residuals."""
        if self.hac_lags is None:
            return (
                "so the standard errors cannot be trusted. Add lags or terms, or use ARIMA errors."
            )
        if self.lags:
            return "which biases the estimates themselves. HAC cannot mend that: add lags or terms."
        return "which the standard errors allow for, and the forecast's intervals do not."

    @property
    def groups(self) -> dict[str, list[str]]:
        if not self.lags:
            return super().groups
        own = self.ols.names[1 : len(self.lags) + 1]
        return {f"Its own {lags_in_words(self.lags)}": own} | super().groups

    def chow(self, date: object) -> FTest:
        """The test that every coefficient is the same from `date` on as before it."""
        date = checked_date(date)
        test = chow_test(self.ols, position_of(date, self.y.index), date)
        return replace(test, finding=self._with_caveat(test.finding, test.p))

    def sup_f(self) -> BreakSearch:
        """The largest of Chow's tests over the middle 70% of the dates, judged as the largest."""
        search = sup_f_test(self.ols, self.y.index)
        return replace(search, finding=self._with_caveat(search.finding, search.p))

    def _with_caveat(self, finding: str, p: float) -> str:
        """Both tests of a break find too many where their assumptions fail."""
        if p >= SIGNIFICANCE:
            return finding
        if not self._settles:
            return f"{finding} The series wanders, which makes this test find too many breaks."
        test = self.breusch_godfrey
        if test is not None and test.rejects:
            return (
                f"{finding} The residuals are autocorrelated. A break can cause that, but so can "
                "too few lags, and then this test finds too many breaks."
            )
        return finding

    @property
    def _settles(self) -> bool:
        memory = self.memory
        return memory is None or memory.kind == "mean-reverting"

    @property
    def finding(self) -> str:
        memory = self.memory
        if memory is None:
            return self.description
        return f"{self.description} {memory.finding}"

    def details(self, transform: Transform) -> Blocks:
        yield from super().details(transform)
        yield Text("plain", self.residual_finding)
        if self.hac_lags is not None and self.ols.squares:
            yield Text("plain", hac_finding(self.ols, self.hac_lags))
            if any(term.kind in ("pulse", "temporary") for term in self.design.interventions):
                yield from notes("HAC understates the error of a term that rests on few dates.")

    @property
    def shown_scores(self) -> dict[str, float]:
        return {"R²": self.r_squared, "Adjusted R²": self.adjusted_r_squared} | self.scores

    def _polynomial(self, estimates: np.ndarray) -> np.ndarray:
        polynomial = _impulse(max(self.lags, default=0) + 1)
        polynomial[list(self.lags)] = -estimates[1 : len(self.lags) + 1]
        return polynomial

    def _carry(self, push: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        from scipy.signal import lfilter

        return lfilter([1.0], self._polynomial(estimates), push)

    def _unforeseen(self, push: np.ndarray, horizon: int) -> np.ndarray:
        return self._carry(push[:, -horizon:], self.parameters.estimates)

    def _given(self, index: pd.Index, columns: Columns) -> StudentT:
        """Each forecast feeds the next. The spread allows for error in the coefficients."""
        estimates = self.ols.estimates
        steps = len(index)
        known = filled(self.design.whole.to_numpy())

        def regressors(future: np.ndarray) -> np.ndarray:
            path = np.append(known, future)
            own = [past[-steps:] for past in each_lagged(path, self.lags)]
            terms = [values[-steps:] for values in columns.values()]
            return np.array([np.ones(steps), *own, *terms])

        with np.errstate(over="ignore", invalid="ignore"):
            centre = self._carry(estimates @ regressors(np.zeros(steps)), estimates)
            response = self._carry(_impulse(steps), estimates)
            slopes = self._carry(regressors(centre), estimates)
            doubt = ((self.ols.root.T @ slopes) ** 2).sum(axis=0)
            spread = np.sqrt(self.sigma2 * (np.cumsum(response**2) + doubt))
        if not np.isfinite(spread).all():
            raise AnalysisError("The model is explosive and overflows. Choose a shorter horizon.")
        return StudentT(centre, spread, response, self.parameters.degrees)


def _impulse(length: int) -> np.ndarray:
    """1, and then zeros."""
    values = np.zeros(length)
    values[0] = 1.0
    return values
