"""The interface of a family of models. docs/architecture.md explains how to add one."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import pandas as pd

from tsengine.cache import Cache, uncached
from tsengine.data.series import Period, Seasons, seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.base import Fit
from tsengine.models.terms import Term
from tsengine.record import Record
from tsengine.scripting.python import call, literal, period_argument
from tsengine.scripting.text import Lines


class FitRequest(NamedTuple):
    """The series and the settings that a family is asked to fit."""

    y: pd.Series  # checked, and already transformed
    period: Period = None
    d: int | None = None
    seasonal_d: int | None = None
    terms: tuple[Term, ...] = ()  # empty unless the family takes terms
    others: dict[str, pd.Series] | None = None  # the series that the terms name
    cache: Cache = uncached  # lets families share a search or a fit

    @property
    def seasons(self) -> Seasons:
        return seasons_of(self.y, self.period)

    def fitted(self, family: "Family") -> Fit:
        return self.cache(type(family).fit)(family, self)

    def python_arguments(self, *after_terms: str) -> list[str]:
        """List the variables that an exported script passes to a function that takes terms."""
        arguments = ["z"]
        if self.terms:
            arguments.append("terms")
        arguments += after_terms
        if self.others:
            arguments.append("others=others")
        return arguments


class ForecastRequest(NamedTuple):
    """The horizon and the scenario that an exported script forecasts."""

    horizon: int
    scenario: dict[str, dict[str, float]]


class Leaderboard(NamedTuple):
    table: pd.DataFrame  # a row for each model tried, by name, the best first
    choices: list[dict[str, Any]]  # the options that select each row
    in_use: int | None  # the row of the model in use, if it is on the board
    remarks: list[str]


class Setting(NamedTuple):
    """A row of the report's table of choices."""

    title: str
    value: str
    choices: tuple[str, ...]  # the names of the choices that can set it


class Family(Record):
    """A kind of model. Its fields are its options, which links and saved files carry by name.

    An option with a `title` is listed in the report once the user has set it.
    """

    key: ClassVar[str]  # links store it, so it never changes
    title: ClassVar[str]
    takes_terms: ClassVar[bool] = False
    has_leaderboard: ClassVar[bool] = False
    needs_season: ClassVar[bool] = False
    is_candidate: ClassVar[bool] = True  # whether every backtest tries it, with its default options
    adapts: ClassVar[bool] = False  # whether outliers may be adjusted, and another family chosen

    @abstractmethod
    def fit(self, request: FitRequest) -> Fit: ...

    @classmethod
    def candidate_title(cls) -> str:
        """Return its title in a backtest, where every option is automatic."""
        return cls.title

    @classmethod
    def applies_to(cls, y: pd.Series, period: Period) -> bool:
        """Say whether the family is meant for a series with these dates and this length."""
        return True

    @property
    def is_set_by_hand(self) -> bool:
        """Whether the user has fixed something that a backtest cannot choose again."""
        return False

    def name_of(self, fit: Fit) -> str:
        """Name a fit, with any parameters that the user fixed."""
        return fit.name

    def completed(self, request: FitRequest) -> "Family":
        """Return the family with the orders or the form that it chooses for this request."""
        return self

    def after_transform(self, is_chosen: bool) -> "Family":
        """Return the family to fit, which adds no transform to one that the user has chosen."""
        return self

    def chooses_transform(self, terms: tuple[Term, ...]) -> bool:
        """Say whether it chooses its own transform, so that no automatic one should come first."""
        return False

    def leaderboard(self, request: FitRequest) -> Leaderboard:
        raise AnalysisError(f"{self.title} does not search among models.")

    def remarks(self, request: FitRequest) -> Iterator[str]:
        """Point out any options that this series cannot use."""
        yield from ()

    def settings(self, fit: Fit, request: FitRequest) -> Iterator[Setting]:
        """List the values of the main options, whether the user or the family chose them."""
        yield from ()

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        """Write an expression that fits `z`, and leaves automatic whatever was automatic."""
        options = self.model_dump(exclude_defaults=True)
        period = period_argument(request.period)
        return call("fit", "z", literal(self.key), period=period, **options)

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        """Write R code that turns `z`, `h` and `level` into `result`: the forecast and bands."""
        raise AnalysisError(f"R's forecast package has no equivalent of {fit.name}.")
