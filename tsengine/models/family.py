"""What a family of models offers to the rest of the program. docs/architecture.md has a recipe."""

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
    """What a family is asked to fit."""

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
        """The script's variables, as a call that takes terms needs them."""
        arguments = ["z"]
        if self.terms:
            arguments.append("terms")
        arguments += after_terms
        if self.others:
            arguments.append("others=others")
        return arguments


class Ahead(NamedTuple):
    """What a script is to forecast."""

    horizon: int
    scenario: dict[str, dict[str, float]]


class Leaderboard(NamedTuple):
    table: pd.DataFrame  # a row for each model tried, by name, the best first
    choices: list[dict[str, Any]]  # those that select each row
    in_use: int | None  # the row of the model in use, if it is on the board
    remarks: list[str]


class Setting(NamedTuple):
    """A row of the report's table of choices."""

    title: str
    value: str
    choices: tuple[str, ...]  # the names of those that can set it


class Family(Record):
    """A kind of model. Its fields are its options, which links and saved files carry by name.

    An option with a `title` is listed in the report once the user has set it.
    """

    key: ClassVar[str]  # it stands in links, so it never changes
    title: ClassVar[str]
    needs_season: ClassVar[bool] = False
    takes_terms: ClassVar[bool] = False
    is_rival: ClassVar[bool] = True  # whether every backtest tries it, with its default options
    has_leaderboard: ClassVar[bool] = False
    adapts: ClassVar[bool] = False  # whether the recipe may discount shocks and use another family

    @abstractmethod
    def fit(self, request: FitRequest) -> Fit: ...

    @classmethod
    def rival_title(cls) -> str:
        """Its title where every option is automatic."""
        return cls.title

    @property
    def is_set_by_hand(self) -> bool:
        """Whether the user has fixed something that a backtest cannot choose again."""
        return False

    def picks_its_scale(self, terms: tuple[Term, ...]) -> bool:
        """Whether it decides on logs for itself, and so wants no automatic transform."""
        return False

    def leaderboard(self, request: FitRequest) -> Leaderboard:
        raise AnalysisError(f"{self.title} does not search among models.")

    def remarks(self, request: FitRequest) -> Iterator[str]:
        """On options that this series cannot use."""
        yield from ()

    def settings(self, fit: Fit, request: FitRequest) -> Iterator[Setting]:
        """What the main options came to, whether the user or the family chose them."""
        yield from ()

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        """An expression that fits `z`, given any `terms` and `others`. Automatic stays so."""
        options = self.model_dump(exclude_defaults=True)
        period = period_argument(request.period)
        return call("fit", "z", literal(self.key), period=period, **options)

    def r_code(self, fit: Fit, request: FitRequest, ahead: Ahead) -> Lines:
        """Lines that turn `z`, `h` and `level` into `result`: the forecast, then each band."""
        raise AnalysisError(f"R's forecast package has no equivalent of {fit.name}.")
