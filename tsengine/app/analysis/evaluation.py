"""Evaluation of a study's models: holdouts, backtests and the comparison of pinned models."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from tsengine import backtest
from tsengine.app.analysis import picking
from tsengine.app.analysis.horizons import steps_in_words
from tsengine.app.analysis.study import Study
from tsengine.automatic.specification import Others, Specification
from tsengine.automatic.units import as_assumed
from tsengine.cache import Cache, cached
from tsengine.data.series import Period, checked, seasons_of
from tsengine.data.timeaxis import label
from tsengine.data.timeaxis.keys import date_key, position_of
from tsengine.errors import AnalysisError
from tsengine.models.baselines import Naive, SeasonalNaive
from tsengine.models.comparison import Comparison, compare
from tsengine.models.registry import DEFAULT
from tsengine.models.regression.decay import FEWEST_AFTER
from tsengine.models.regression.outliers import Outliers, find_outliers
from tsengine.models.terms import (
    Intervention,
    Regressor,
    Term,
    Trend,
    shift_terms,
    with_terms_named,
)
from tsengine.results.distributions import as_student_t
from tsengine.wording import counted, quoted_listing

LONGEST_BACKTEST = 3000
TWO_SIDED = {"remainder", "adjusted", "detrended"}  # derivations that use later values
OWN = "In use"
FEWEST_TO_SHARE = 8  # values from a term's start on, to be shared between estimating and testing


def own_models(study: Study) -> dict[str, Study]:
    """Return a study for each pinned model and for the one in use, by name."""
    pinned = study.analysis.view.pinned
    named = {f"Pinned {i}": study.under(model) for i, model in enumerate(pinned, 1)}
    if not picking.is_pinned(study):
        named[OWN] = study
    return named


def term_starts(study: Study) -> dict[Term, int]:
    """Return the first position that each term of those models affects, if that is mid-series."""
    starts: dict[Term, int] = {}
    for each in own_models(study).values():
        with suppress(AnalysisError):  # fitting the model will say why
            starts |= {term: _term_start(each, term) for term in each.specification.terms}
    return {term: start for term, start in starts.items() if 0 < start < len(study.y)}


def _term_start(study: Study, term: Term) -> int:
    index = study.y.index
    if isinstance(term, Intervention):
        return position_of(term.date, index)
    if isinstance(term, Trend) and term.broken_at:
        return position_of(term.broken_at, index) + 1
    if isinstance(term, Regressor) and term.key in study.catalogue:
        x = study.other(term.key).dropna()
        if x.nunique() == 2:  # a switch, such as a law that comes into force
            switched_at = x.ne(x.iloc[0]).idxmax()
            if x.index.dtype == index.dtype:
                return position_of(date_key(switched_at), index) + term.lags[-1]
    return 0


def steps_to_test(study: Study, parts: int = 2) -> int:
    """Return the horizon, shortened if automatic until it fits `parts` times after each start."""
    steps = study.horizon
    if study.analysis.view.horizon is None:
        for start in term_starts(study).values():
            since = len(study.y) - start
            if since >= FEWEST_TO_SHARE:
                steps = min(steps, since // parts)
    return steps


def origins(study: Study) -> range:
    return backtest.valid_origins(study.y, steps_to_test(study))


def holdout_origin(study: Study) -> int:
    """Return the length of the training set: the user's choice, clipped to the valid range."""
    valid = origins(study)
    wanted = len(study.y) - (study.analysis.view.held_back or 0)
    return min(max(wanted, valid[0]), valid[-1])


def _tested_model(study: Study) -> Specification:
    """Return what each origin fits: the very model that was set by hand, or else a new search."""
    if study.specification.family.is_set_by_hand:
        return study.modelled.complete
    return study.specification


def _tested_name(study: Study) -> str:
    """Name the model by what stays the same at every origin."""
    tested = _tested_model(study)
    name = tested.family.name_of(study.fit)
    if tested.family.has_leaderboard and not tested.family.is_set_by_hand:
        name = with_terms_named(tested.family.candidate_title(), tested.terms)
    return name if tested.transform is None else study.modelled.transform.after(name)


def holdout(study: Study) -> backtest.Holdout:
    return _holdout(study, steps_to_test(study), holdout_origin(study))


def _holdout(study: Study, steps: int, origin: int) -> backtest.Holdout:
    model = _tested_model(study).forecaster(study.others, cached)
    return backtest.holdout(study.y, model, steps, origin, study.specification.period)


def holdouts(study: Study) -> tuple[dict[str, backtest.Holdout], list[str]]:
    """Test each pinned model and the one in use. Return the results, and why any is missing."""
    shared = steps_to_test(study), holdout_origin(study)
    results = {}
    reasons = []
    for name, each in own_models(study).items():
        try:
            results[f"{name}: {_tested_name(each)}"] = _holdout(each, *shared)
        except AnalysisError as error:
            reasons.append(f"“{name}” cannot be tested from this date. {error}")
    return results, reasons


def untested_by_holdout(study: Study) -> str:
    """Return a sentence naming the terms that start after the origin, or "" if none do."""
    origin = holdout_origin(study)
    untested = [term for term, start in term_starts(study).items() if start >= origin]
    return _untested(untested, "the training data end too early. Try a later date or fewer steps")


def comparison(study: Study) -> Comparison:
    fits = {}
    names = {}
    reasons = []
    for name, each in own_models(study).items():
        try:
            fits[name] = each.fit, each.modelled.transform
            names[name] = each.specification.family.name_of(each.fit)
        except AnalysisError as error:
            reasons.append(f"“{name}” cannot be fitted now. {error}")
    result = compare(fits, study.analysis.choice("criterion"))
    finding = " ".join([result.finding, *reasons])
    return Comparison(result.table.assign(Model=pd.Series(names)), finding)


class BacktestPlan(NamedTuple):
    """The horizon and origins of a backtest, adjusted for terms that start at a date."""

    y: pd.Series  # the recent part of the series
    steps: int
    unused: int  # the first values of a long series
    earliest: int  # origin, within `y`
    tested: list[Term]
    untested: list[Term]
    period: Period
    candidates: dict[str, Specification]  # the models that need no choices

    @property
    def shortcut(self) -> str:
        words = f"To save time, the backtest uses only the last {len(self.y):,} values."
        return words if self.unused else ""

    @property
    def warning(self) -> str:
        """A sentence naming the terms that no origin can test, or "" if there are none."""
        return _untested(self.untested, "there are too few values on one side of that date")

    def as_tested(self, specification: Specification) -> Specification:
        terms = tuple(term for term in specification.terms if term not in self.untested)
        return replace(specification, terms=shift_terms(self.unused, terms))


def backtest_plan(study: Study) -> BacktestPlan:
    steps = steps_to_test(study, parts=4)
    y = checked(study.y.iloc[-max(LONGEST_BACKTEST, 12 * study.horizon) :])
    unused = len(study.y) - len(y)
    earliest = 0
    tested = []
    untested = []
    for term, start in term_starts(study).items():
        origin = start - unused + FEWEST_AFTER
        is_too_old = start <= unused and not isinstance(term, Regressor)
        if is_too_old or origin > len(y) - steps:
            untested.append(term)
        else:
            tested.append(term)
            earliest = max(earliest, origin)
    period = study.specification.period
    candidates = study.specification.candidates(seasons_of(y, period))
    return BacktestPlan(y, steps, unused, earliest, tested, untested, period, candidates)


def rolling(study: Study, progress: backtest.Progress | None = None) -> backtest.Backtest:
    """Backtest every candidate, and the user's own models where they differ from those.

    A model with a term that no origin can test runs without it, and its name says so. A candidate
    that only repeats the automatic model gets no row.
    """
    plan = backtest_plan(study)
    specifications = dict(plan.candidates)
    others: Others = {}
    for name, each in own_models(study).items():
        specification = each.specification
        if specification in plan.candidates.values():
            continue
        try:
            others |= each.others
            title = f"{name}: {_tested_name(each)}"
            specification = _tested_model(each)
        except AnalysisError:  # the backtest will say why
            title = name
        untested = [term for term in specification.terms if term in plan.untested]
        if untested:
            title = f"{name}, but without {_labels(untested)}"
        specifications[title] = plan.as_tested(specification)
    result = _rolling(plan, specifications, others, progress=progress, parallel=True)
    errors = result.by_horizon
    repeats = {
        name: f"Its forecasts are the same as those of {DEFAULT.title}."
        for name in errors.filter(plan.candidates.keys() - {DEFAULT.title, Naive.title})
        if errors[name].equals(errors.get(DEFAULT.title))
    }
    table = result.table.drop(list(repeats))
    failures = result.failures | repeats
    return replace(result, table=table, by_horizon=errors[table.index], failures=failures)


def _labels(terms: list[Term]) -> str:
    return quoted_listing(term.label for term in terms)


def simple_rules(study: Study) -> dict[str, str]:
    """Describe the naive and seasonal naive benchmarks in words, by title."""
    season = steps_in_words(study.y.index, round(study.seasons.shortest))
    return {
        Naive.title: "repeating the last value",
        SeasonalNaive.title: f"repeating the last {season}",
    }


def track_record(study: Study) -> backtest.Backtest:
    """Backtest the model in use, named `OWN`, against the naive benchmarks only."""
    plan = backtest_plan(study)
    rules = simple_rules(study)
    specifications = {name: each for name, each in plan.candidates.items() if name in rules}
    specifications[OWN] = plan.as_tested(_tested_model(study))
    return _rolling(plan, specifications, study.others, progress=None, parallel=False)


def hindsight(study: Study) -> str:
    """Say why the errors may be too small, if the series or the model has seen later values."""
    if any(step.kind in TWO_SIDED for step in study.analysis.selection.derived):
        return "The series was derived using later values, so these errors are optimistic."
    if study.specification.family.is_set_by_hand or study.specification.terms:
        return "The model was set by hand with hindsight, so these errors may be optimistic."
    return ""


def span_of(result: backtest.Backtest) -> str:
    """Describe the backtest's first and last origin in words."""
    return " to ".join(dict.fromkeys(map(label, result.origins[[0, -1]])))


def _untested(terms: list[Term], reason: str) -> str:
    return f"This does not test {_labels(terms)}, because {reason}." if terms else ""


@cached
def _rolling(
    plan: BacktestPlan,
    specifications: dict[str, Specification],
    others: Others,
    progress: backtest.Progress | None,
    parallel: bool,
) -> backtest.Backtest:
    cache = Cache()  # a combination and its members share their fits
    models = {name: each.forecaster(others, cache) for name, each in specifications.items()}
    return backtest.rolling(
        plan.y,
        models,
        plan.steps,
        plan.period,
        progress=progress,
        earliest=plan.earliest,
        parallel=parallel,
    )


def caveats(study: Study, rolling: bool = False) -> Iterator[str]:
    """Yield the notes on how a holdout, or else a rolling backtest, was made."""
    steps = steps_to_test(study)
    if rolling:
        plan = backtest_plan(study)
        steps = plan.steps
        yield plan.shortcut
        if plan.tested:
            yield f"Every origin comes after the start of {_labels(plan.tested)}."
    if steps < study.horizon:
        yield (
            f"The test looks {counted(steps, 'step')} ahead instead of {study.horizon:,}, so that "
            "a term that starts late in the series can be estimated first and then tested."
        )
    yield "Every estimate and every automatic choice is made again from the training data alone."
    yield hindsight(study)
    if study.others:
        yield "The regressors' values after the origin are forecast too, and not taken as known."


def outliers(study: Study) -> Outliers:
    terms = study.specification.terms
    return cached(find_outliers)(study.transformed, study.specification.period, terms, study.others)


def member_centres(study: Study) -> list[pd.Series]:
    """Return each member's point forecast, back-transformed just as the combination's is."""
    modelled = study.modelled
    steps = study.horizon + modelled.assumptions.skipped
    combined = study.fit.forecast(steps)
    found = []
    for member in study.fit.members:
        location = member.fit.forecast(steps).distribution.centre
        alone = replace(as_student_t(combined.distribution), location=location)
        forecast = replace(combined, distribution=alone)
        found.append(as_assumed(forecast, modelled.assumptions, modelled.transform).centre)
    return found
