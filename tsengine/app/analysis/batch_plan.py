"""How the Compare page forecasts its series."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import pandas as pd

from tsengine.app.analysis.choices import (
    MOST_COMPARED,
    Analysis,
    Relating,
    Selection,
    SeriesChoices,
    View,
    defaults,
)
from tsengine.app.analysis.study import Study, specification_of
from tsengine.automatic.specification import ForecastPipeline, Others, Scenario, Specification
from tsengine.errors import AnalysisError
from tsengine.many.batch import Batch, Job
from tsengine.many.outcome import Assignment, Outcome, outcome_of

MOST_POINTS = 5000  # a worker cannot be stopped within a series, so each must be brief


def study_to_compare(own: Study) -> Study:
    """Return the visitor's study, or the GDP per capita example if it has only one series."""
    if len(own.dataset) > 1:
        return own
    comparing = own.analysis.comparing
    view = View(horizon=comparing.example_horizon or own.analysis.view.horizon)
    comparing = comparing.but(alike=False, example_horizon=None)
    return Study.open(Analysis(view=view, comparing=comparing), {})


class ForecastInputs(NamedTuple):
    """Those of a series' choices that shape its forecast."""

    selection: Selection
    specification: Specification
    scenario: str

    @classmethod
    def of(cls, own: SeriesChoices) -> "ForecastInputs":
        specification = specification_of(Analysis().showing(own))
        selection = own.selection.but(**defaults("series", "trusted"))
        if not selection.coarser and not specification.other_keys:
            selection = selection.but(**defaults("combine", "combine_regressors"))
        return cls(selection, specification, own.view.scenario)


@dataclass(frozen=True)
class BatchPlan:
    """Everything that a batch depends on. The batch is reused until its plan changes."""

    data: tuple  # the sources, the computed series, and the vintage of the World Bank's figures
    keys: tuple[str, ...]
    horizon: int
    usual: ForecastInputs
    own: dict[str, ForecastInputs]  # of the series that differ from the usual, by key

    @classmethod
    def of(cls, study: Study, keys: Sequence[str]) -> "BatchPlan":
        analysis = study.analysis
        kept = tuple(keys[:MOST_COMPARED])
        usual = ForecastInputs.of(_usual_choices(study, study.key))
        own = {}
        for key, choices in study.choices_by_key.items():
            if key in kept and _has_own(study, choices) and ForecastInputs.of(choices) != usual:
                own[key] = ForecastInputs.of(choices)
        data = analysis.sources, analysis.selection.computed, study.dataset.credit
        return cls(data, kept, study.horizon, usual, own)

    @property
    def is_automatic(self) -> bool:
        return not self.own and self.usual == ForecastInputs.of(SeriesChoices())

    def shares(self, other: "BatchPlan", key: str) -> bool:
        """Tell whether both plans give this series the same forecast."""
        if key not in self.keys or (self.data, self.horizon) != (other.data, other.horizon):
            return False
        return self.own.get(key, self.usual) == other.own.get(key, other.usual)


class StudyBatch(Batch):
    """A batch in which each series is forecast as its own pages would."""

    def __init__(self, study: Study, plan: BatchPlan) -> None:
        super().__init__({key: study.dataset[key] for key in plan.keys}, plan.horizon)
        self.study = study

    def job(self, key: str) -> Job:
        try:
            row = row_study(self.study, key)
            if key in row.specification.other_keys and key not in row.catalogue:
                raise AnalysisError("The model uses this series to explain the others.")
            _require_brief(row.y)
            plan = partial(_assignment, row.specification, row.others, row.scenario)
            return partial(outcome_of, row.y, self.horizon, plan)
        except AnalysisError as error:
            return partial(Outcome, reason=str(error))


def _assignment(
    specification: Specification, others: Others, scenario: Scenario, y: pd.Series
) -> Assignment:
    return Assignment(ForecastPipeline(specification, y, others), scenario)


def _require_brief(y: pd.Series) -> None:
    if len(y) > MOST_POINTS:
        raise AnalysisError(
            f"This page takes series of up to {MOST_POINTS:,} points, and this has {len(y):,}. "
            "Open it, and choose fewer dates or a lower frequency on the Data page."
        )


def _has_own(study: Study, choices: SeriesChoices) -> bool:
    """Tell whether these choices give another forecast than a series opened for the first time."""
    first = study.first_choices(choices.selection.series or "")
    return ForecastInputs.of(choices) != ForecastInputs.of(first)


def _usual_choices(study: Study, key: str) -> SeriesChoices:
    """Return what a series is given here if it has no choices of its own."""
    if not study.analysis.comparing.alike:
        return study.first_choices(key)
    lent = study.analysis.amend(**defaults("blanked", "trusted", "target_series", "earlier"))
    return lent.own_choices(key).but(relating=Relating())


def row_study(study: Study, key: str) -> Study:
    """Return the study behind one row."""
    row = study.of(key)
    is_borrowing = study.analysis.comparing.alike and key != study.key
    if not is_borrowing or _has_own(study, row.analysis.own_choices(key)):
        return row
    choices = _usual_choices(study, key).but(wording=row.analysis.wording)
    return replace(row, analysis=row.analysis.showing(choices))


def opened(study: Study, key: str) -> Analysis:
    """Return the analysis that reproduces one row's forecast in the six steps."""
    row = row_study(study, key)
    if row.horizon == study.horizon:
        return row.analysis
    return row.analysis.choose(horizon=study.horizon)
