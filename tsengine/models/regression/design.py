"""The design matrix of a regression: its terms as columns, over the dates that can be used."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from tsengine.arguments import refusal
from tsengine.blocks import CHANGE_TERMS, Caveat
from tsengine.data.series import FEWEST_VALUES, LARGEST_VALUE, checked, dates_of, require_positive
from tsengine.data.timeaxis import label
from tsengine.data.timeaxis.keys import position_of
from tsengine.errors import AnalysisError
from tsengine.models.regressors import Columns, matched
from tsengine.models.terms import Intervention, Regressor, Term, Trend
from tsengine.models.terms.special_days import NO_HOLIDAYS, Events, Holidays
from tsengine.wording import counted, listing

Others: TypeAlias = Mapping[str, pd.Series] | pd.DataFrame | None
MOST_COLUMNS = 500
NEEDED_BEFORE = {"step": 1, "ramp": 2}  # earlier values, or it equals the constant or a trend


@dataclass(frozen=True, eq=False)
class RegressionDesign:
    whole: pd.Series  # t is 1 at its first value
    span: slice  # of `whole`, where the other series have values
    y: pd.Series  # `whole` over that span, with a gap wherever another series has one
    terms: tuple[Term, ...]
    others: dict[str, pd.Series]
    aligned: Columns  # the other series by key, from `align_regressors`
    columns: Columns  # over the span
    notes: tuple[str, ...]

    @property
    def regressors(self) -> list[Regressor]:
        return [term for term in self.terms if isinstance(term, Regressor)]

    @property
    def regressor_groups(self) -> dict[str, list[Regressor]]:
        """The regressors that share a series and a transform, by the name of that result."""
        groups: dict[str, list[Regressor]] = {}
        for term in self.regressors:
            groups.setdefault(term.transformed_name, []).append(term)
        return groups

    @property
    def unfitted(self) -> pd.Series:
        """The last values of the series, if another series ends before them."""
        return self.whole.iloc[self.span.stop :]

    @property
    def interventions(self) -> list[Intervention]:
        return [term for term in self.terms if isinstance(term, Intervention)]

    def columns_for(self, term: Term) -> Columns:
        columns = columns_of([term], self.whole.index, self.aligned)
        return {name: values[self.span] for name, values in columns.items()}

    def since(self, term: Intervention) -> np.ndarray:
        """Count the steps since the intervention, at each date of the span."""
        return np.arange(self.span.start, self.span.stop) - position_of(term.date, self.whole.index)


def design_of(
    y: pd.Series, terms: Iterable[Term], others: Others, unusable: int = 0
) -> RegressionDesign:
    """Build the design for `y`. The model's own lags use up the first `unusable` values."""
    whole = checked(y)
    terms = checked_terms(terms)
    regressors = [term for term in terms if isinstance(term, Regressor)]
    series = {term.key: _checked_regressor(term, others) for term in regressors}
    names = listing(dict.fromkeys(term.series_name for term in regressors))
    aligned = align_regressors(regressors, series, whole.index)
    is_known = np.isfinite(whole.to_numpy())
    for column in columns_of(regressors, whole.index, aligned).values():
        is_known &= np.isfinite(column)
    known = np.flatnonzero(is_known)
    if len(known) < FEWEST_VALUES:
        raise AnalysisError(
            f"The series shares only {counted(len(known), 'date')} with {names} at these lags. "
            "Choose series that cover the same dates, or shorter lags."
        )
    span = slice(int(known[0]), int(known[-1]) + 1)
    usable = known[known >= unusable]
    usable = usable if len(usable) else known
    kept, notes = _estimable_terms(terms, whole.index, usable)
    fitted = whole
    is_lost = ~is_known & whole.notna().to_numpy()
    if is_lost.any():
        fitted = whole.where(is_known).iloc[span]
        notes += (
            f"The fit leaves out {dates_of(whole, is_lost)}, where values of {names} are "
            f"missing, and runs from {label(fitted.index[0])} to {label(fitted.index[-1])}.",
        )
    if span.stop < len(whole):
        notes += (
            f"The forecast still starts after {label(whole.index[-1])}, with estimates in place "
            "of the missing values.",
        )
    columns = {name: row[span] for name, row in columns_of(kept, whole.index, aligned).items()}
    for term in kept:
        if isinstance(term, Holidays):
            for name in _inestimable_holidays(term.columns(whole.index), usable):
                columns.pop(name, None)
        if isinstance(term, Events) and not np.isin(columns[term.label], (0, 1)).all():
            notes += (
                f"The coefficient of “{term.name}” is the effect of the whole event, or of one "
                "period if the event is longer. A period that is partly covered gets its share.",
            )
    return RegressionDesign(whole, span, fitted, kept, series, aligned, columns, notes)


def columns_of(terms: Iterable[Term], index: pd.Index, aligned: Columns) -> Columns:
    """Build the terms' columns over `index`, which starts with the series and may run past it."""
    columns: Columns = {}
    for term in terms:
        made = (
            term.lagged(aligned[term.key]) if isinstance(term, Regressor) else term.columns(index)
        )
        for name, values in made.items():
            column = values[-len(index) :]
            if name in columns and not np.array_equal(columns[name], column, equal_nan=True):
                raise AnalysisError(f"Two different terms are called “{name}”. Leave one out.")
            columns[name] = column
        if len(columns) > MOST_COLUMNS:
            raise AnalysisError(
                f"The terms need over {MOST_COLUMNS} coefficients. Use fewer terms."
            )
    return columns


def align_regressors(
    regressors: list[Regressor], others: dict[str, pd.Series], index: pd.Index
) -> Columns:
    """Align each other series with `index`, after the earlier values that the lags need."""
    padding = np.full(max((term.lookback for term in regressors), default=0), np.nan)
    aligned = {}
    for term in regressors:
        before, during = matched(others[term.key], index, term.series_name)
        aligned[term.key] = np.concatenate([padding, before, during])[len(before) :]
    return aligned


def checked_terms(terms: Iterable[Term]) -> tuple[Term, ...]:
    given = tuple(terms) if isinstance(terms, Iterable) else (terms,)
    for term in given:
        if not isinstance(term, Term):
            raise refusal("A term", "one such as Trend() or Regressor('price')", term)
    return tuple(dict.fromkeys(given))


def _checked_regressor(term: Regressor, others: Others) -> pd.Series:
    if others is None or term.key not in others:
        remedy = "Pass it in `others`."
        if others is not None and list(others):
            remedy = f"Choose from {listing(others)}."
        raise AnalysisError(f"There is no series “{term.key}”. {remedy}")
    try:
        x = checked(others[term.key])
        require_usable(term, x)
    except AnalysisError as error:
        raise AnalysisError(
            f"The regressor “{term.series_name}” cannot be used. {error}"
        ) from error
    return x


def require_usable(term: Regressor, x: pd.Series) -> None:
    largest = LARGEST_VALUE**0.5 if term.squared else LARGEST_VALUE
    if (np.abs(x.to_numpy()) >= largest).any():
        raise AnalysisError(f"Values of “{term.series_name}” must be below {largest:g}.")
    if term.needs_positive:
        require_positive(x, f"The {term.transform} transform of “{term.series_name}”")


def _estimable_terms(
    terms: tuple[Term, ...], index: pd.Index, usable: np.ndarray
) -> tuple[tuple[Term, ...], tuple[str, ...]]:
    """Drop the dated terms that the usable values cannot estimate, and write a note on each."""
    kept: list[Term] = []
    notes = []
    for term in terms:
        if isinstance(term, Intervention) and (reason := _why_inestimable(term, index, usable)):
            notes.append(f"“{term.label}” is left out: {reason}.")
        elif isinstance(term, Events) and not term.columns(index)[term.label][usable].any():
            notes.append(term.why_left_out)
        elif isinstance(term, Trend) and _is_knot_outside(term, index, usable):
            notes.append(f"“{term.label}” has no data on one side of its knot, which is left out.")
            kept.append(Trend(term.degree))
        elif term != Holidays(NO_HOLIDAYS):
            kept.append(term)
    return tuple(dict.fromkeys(kept)), tuple(Caveat(note, CHANGE_TERMS) for note in notes)


def _is_knot_outside(term: Trend, index: pd.Index, usable: np.ndarray) -> bool:
    knot = term.broken_at
    return knot is not None and not usable[0] < position_of(knot, index) < usable[-1]


def _inestimable_holidays(columns: Columns, usable: np.ndarray) -> Iterator[str]:
    """Yield the holidays that never occur or are collinear, as two in one week can be."""
    independent = [np.ones(len(usable))]
    for name, column in columns.items():
        if np.linalg.matrix_rank(np.array([*independent, column[usable]])) > len(independent):
            independent.append(column[usable])
        else:
            yield name


def _why_inestimable(term: Intervention, index: pd.Index, usable: np.ndarray) -> str | None:
    at = position_of(term.date, index)
    if at > usable[-1]:
        return "its date is after the end of the fitted data"
    if at < usable[0] + NEEDED_BEFORE.get(term.kind, 0):
        return "there are too few values before its date"
    if term.kind == "pulse" and at not in usable:
        return "that date has no usable value"
    return None
