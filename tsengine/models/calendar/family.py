"""The calendar model as a family."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tsengine.data.series import checked
from tsengine.models.base import Fit
from tsengine.models.calendar.grid import required_grid
from tsengine.models.family import Ahead, Family, FitRequest
from tsengine.models.regression import arima_errors
from tsengine.models.terms import Events, Holidays, Term
from tsengine.models.with_terms import around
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
    """For weekly, daily and finer series. Without a `Holidays` term, the data choose them.

    With `rescale`, it may work on logs or square roots, unless it has other terms than
    `Holidays` and `Events`: those add up on the scale that it is given.
    """
    y = checked(y)
    terms = tuple(terms)
    measured = [term for term in terms if not isinstance(term, Holidays | Events)]
    if not measured:
        return calendar_alone(y, terms, rescale)
    grid = required_grid(y)

    def is_open(index: pd.Index) -> np.ndarray:
        return ~grid.place(index)[1]

    # Terms do nothing when it is closed. The last value stays, so that the forecast starts there.
    trading = y.where(is_open(y.index))
    trading.iloc[-1] = trading.ffill().iloc[-1]
    regression = arima_errors(trading, measured, others=others)
    return around(y, regression, partial(calendar_alone, terms=terms, rescale=False), is_open)


def calendar_alone(y: pd.Series, terms: tuple[Term, ...], rescale: bool = True) -> "CalendarFit":
    """Of its terms, only `Holidays` and `Events` count."""
    from tsengine.models.calendar.estimate import fit_calendar  # SciPy's filters load slowly

    y = checked(y)
    holidays = next((term for term in reversed(terms) if isinstance(term, Holidays)), None)
    events = tuple(term for term in terms if isinstance(term, Events))
    return fit_calendar(y, required_grid(y), holidays, events, rescale)


class CalendarModel(Family):
    key = "calendar"
    title = "Calendar model"
    takes_terms = True
    is_rival = False

    rescale: bool = True

    def fit(self, request: FitRequest) -> Fit:
        return calendar_model(request.y, request.terms, request.others, self.rescale)

    def picks_its_scale(self, terms: tuple[Term, ...]) -> bool:
        return all(isinstance(term, Holidays | Events) for term in terms)

    def r_code(self, fit: Fit, request: FitRequest, ahead: Ahead) -> Lines:
        yield "# R has no equivalent of the calendar model. Its own default knows no holidays."
        yield "fan <- forecast(na.interp(z), h = h, level = level)"
        yield "ends <- lapply(setNames(seq_along(level), level), function(i) {"
        yield "  cbind(lower = c(fan$lower[, i]), upper = c(fan$upper[, i]))"
        yield "})"
        yield "result <- data.frame(Forecast = c(fan$mean), ends, check.names = FALSE)"

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        options = self.model_dump(exclude_defaults=True)
        return call("calendar_model", *request.python_arguments(), **options)
