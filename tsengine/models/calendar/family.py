"""The calendar model as a family."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pydantic import Field

from tsengine.data.series import Period, checked
from tsengine.models.base import Fit
from tsengine.models.calendar.grid import follows_calendar, required_grid
from tsengine.models.family import Family, FitRequest, ForecastRequest
from tsengine.models.regression.arima_errors import arima_errors
from tsengine.models.terms import Events, Holidays, Term
from tsengine.models.with_terms import fit_with_regression
from tsengine.scripting.python import call
from tsengine.scripting.text import Lines

if TYPE_CHECKING:
    from tsengine.models.calendar.fit import CalendarFit


def calendar_model(
    y: pd.Series,
    terms: Iterable[Term] = (),
    others: Mapping[str, pd.Series] | None = None,
    rescale: bool = True,
) -> Fit:
    """Fit the calendar model to a weekly, daily or finer series.

    Parameters
    ----------
    y : pandas.Series
        The series to fit.
    terms : iterable of Term, optional
        Holidays, events and regression terms. Without `Holidays`, the data choose the holidays.
    others : mapping of str to pandas.Series, optional
        The series that `Regressor` terms name, by key.
    rescale : bool, default True
        Whether the model may work on logs or square roots. It never does with terms other than
        `Holidays` and `Events`, whose effects add up on the scale of `y`.

    Returns
    -------
    Fit
        The fitted model, which forecasts in the units of `y`.

    Examples
    --------
    >>> import tsengine as ts
    >>> import pandas as pd
    >>> days = pd.date_range("2024-01-01", periods=70)
    >>> y = pd.Series(100.0 + 50 * (days.day_of_week == 1), days)
    >>> ts.calendar_model(y).forecast(3).centre.round().tolist()
    [100.0, 150.0, 100.0]
    """
    y = checked(y)
    terms = tuple(terms)
    regression_terms = [term for term in terms if not isinstance(term, Holidays | Events)]
    if not regression_terms:
        return calendar_without_regression(y, terms, rescale)
    grid = required_grid(y)

    def is_open(index: pd.Index) -> np.ndarray:
        return ~grid.place(index)[1]

    # Closed times are left out, except the last value, from which the forecast must start.
    trading = y.where(is_open(y.index))
    trading.iloc[-1] = trading.ffill().iloc[-1]
    regression = arima_errors(trading, regression_terms, others=others)
    return fit_with_regression(
        y, regression, partial(calendar_without_regression, terms=terms, rescale=False), is_open
    )


def calendar_without_regression(
    y: pd.Series, terms: tuple[Term, ...], rescale: bool = True
) -> "CalendarFit":
    """Fit the calendar model with its `Holidays` and `Events`, and ignore any other terms."""
    from tsengine.models.calendar.fit import fit_calendar  # SciPy's filters load slowly

    return fit_calendar(checked(y), terms, rescale)


class CalendarModel(Family):
    key = "calendar"
    title = "Calendar model"
    takes_terms = True
    is_candidate = False

    rescale: bool = Field(default=True, title="Allow a log or square root transform")

    @classmethod
    def applies_to(cls, y: pd.Series, period: Period) -> bool:
        return follows_calendar(y, period)

    def after_transform(self, is_chosen: bool) -> Family:
        return self.but(rescale=False) if is_chosen else self

    def remarks(self, request: FitRequest) -> Iterator[str]:
        if request.period is not None:
            yield "The calendar model finds seasonality from the dates, and ignores your period."

    def fit(self, request: FitRequest) -> Fit:
        return calendar_model(request.y, request.terms, request.others, self.rescale)

    def chooses_transform(self, terms: tuple[Term, ...]) -> bool:
        return all(isinstance(term, Holidays | Events) for term in terms)

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        yield "# R has no equivalent of the calendar model. R's default model ignores holidays."
        yield "fan <- forecast(na.interp(z), h = h, level = level)"
        yield "ends <- lapply(setNames(seq_along(level), level), function(i) {"
        yield "  cbind(lower = c(fan$lower[, i]), upper = c(fan$upper[, i]))"
        yield "})"
        yield "result <- data.frame(Forecast = c(fan$mean), ends, check.names = FALSE)"

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        options = self.model_dump(exclude_defaults=True)
        return call("calendar_model", *request.python_arguments(), **options)
