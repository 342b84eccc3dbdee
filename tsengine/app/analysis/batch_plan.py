"""How the Compare page forecasts its series."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.app.analysis.choices import (
    MOST_COMPARED,
    Analysis,
    Computed,
    Relating,
    Selection,
    SeriesChoices,
    View,
    defaults,
)
from tsengine.app.analysis.groups import Grouping, counterpart
from tsengine.app.analysis.study import Study, specification_of
from tsengine.automatic.specification import Specification
from tsengine.cancellation import checkpoint
from tsengine.data.description import Aggregation
from tsengine.data.series import checked
from tsengine.data.timeaxis import frequency_name
from tsengine.errors import AnalysisError
from tsengine.many.batch import Batch, Job
from tsengine.many.outcome import Outcome, outcome_of
from tsengine.models.terms import Regressor, Term

MOST_POINTS = 5000  # a worker cannot be stopped within a series, so each must be brief
# The choices that “Use my choices” does not copy to other series.
NEVER_COPIED = ("blanked", "trusted", "target_series", "period_targets", "adjustments", "earlier")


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

    data: tuple  # the sources, their vintage, the computed series, and how each series adds up
    keys: tuple[str, ...]
    horizon: int
    usual: ForecastInputs
    own: dict[str, ForecastInputs]  # of the series that differ from the usual, by key
    grouping: Grouping | None = None

    @classmethod
    def of(cls, study: Study, keys: Sequence[str], grouping: Grouping | None = None) -> "BatchPlan":
        analysis = study.analysis
        kept = tuple(grouping.keys.values() if grouping else keys[:MOST_COMPARED])
        usual = ForecastInputs.of(_usual_choices(study, study.key))
        own = {}
        for key, choices in study.choices_by_key.items():
            if key in kept and _has_own(study, choices) and ForecastInputs.of(choices) != usual:
                own[key] = ForecastInputs.of(choices)
        data = analysis.sources, analysis.selection.computed, study.dataset.credit
        return cls((*data, study.aggregations), kept, study.horizon, usual, own, grouping)

    @property
    def is_automatic(self) -> bool:
        return not self.own and self.usual == ForecastInputs.of(SeriesChoices())

    def shares(self, other: "BatchPlan", key: str) -> bool:
        """Tell whether both plans give this series the same forecast."""
        if (self.data, self.horizon) != (other.data, other.horizon):
            return False
        return self.own.get(key, self.usual) == other.own.get(key, other.usual)


class StudyBatch(Batch):
    """A batch in which each series is forecast as its own pages would."""

    def __init__(self, study: Study, plan: BatchPlan) -> None:
        self.study = study
        self.plan = plan
        self.problem = ""  # why its parts cannot be added up
        try:
            self.sums = _summed(study, plan.grouping) if plan.grouping else {}
        except AnalysisError as error:
            self.sums = {}
            self.problem = str(error)
        self._wholes: dict[str, tuple[pd.Series, Aggregation | None]] = {}
        data = ChainMap(self.sums, study.dataset)  # type: ignore[arg-type]
        super().__init__({key: data[key] for key in plan.keys if key in data}, plan.horizon)

    def take_over(self, earlier: "StudyBatch") -> None:
        """Keep those outcomes of an earlier batch that still hold."""
        for key, outcome in earlier.outcomes.items():
            if key not in self.data or not self.plan.shares(earlier.plan, key):
                continue
            is_sum = key in self.sums or key in earlier.sums
            if not is_sum or self.data[key].equals(earlier.data[key]):
                self.outcomes[key] = outcome

    def whole(self, key: str) -> tuple[pd.Series, Aggregation | None]:
        """Return the whole history of a series, and how it combines over time."""
        grouping = self.plan.grouping
        like = grouping.parts[0] if grouping and key in self.sums else key
        if like not in self._wholes:
            row = row_study(self.study, like)
            self._wholes[like] = row.y, row.aggregation
        y, how = self._wholes[like]
        return self.sums.get(key, y), how

    def job(self, key: str) -> Job:
        try:
            if key in self.sums:
                y = checked(self.sums[key])
                arguments: tuple = (self._specification_of_sums(),)
            else:
                row = row_study(self.study, key)
                if key in row.specification.other_keys and key not in row.catalogue:
                    raise AnalysisError("This series is a regressor in the model for the others.")
                y = row.y
                self._wholes[key] = y, row.aggregation
                arguments = row.specification, row.others, row.scenario
            if len(y) > MOST_POINTS:
                raise AnalysisError(
                    f"Compare can forecast series of up to {MOST_POINTS:,} values, and this one "
                    f"has {len(y):,}. Open it, and choose fewer dates or a lower frequency."
                )
            return partial(outcome_of, y, self.horizon, *arguments)
        except AnalysisError as error:
            return partial(Outcome, reason=str(error))

    def _specification_of_sums(self) -> Specification:
        """Return the usual choices, less the regressors and bounds that belong to one series."""
        assert self.plan.grouping
        usual = self.plan.usual.specification
        terms = tuple(term for term in usual.terms if not isinstance(term, Regressor))
        description = self.plan.grouping.description
        overrides = replace(usual.overrides, lower=None, upper=None, description=description)
        return replace(usual, terms=terms, overrides=overrides)


def _summed(study: Study, grouping: Grouping) -> dict[str, pd.Series]:
    """Build the history of each sum, and of each part that has to be completed, by key."""
    axes = set()
    wholes = []
    firsts = []
    lasts = []
    for key in grouping.parts:
        checkpoint()
        row = row_study(study, key)
        axes.add((frequency_name(row.whole.index), row.whole.index.dtype))
        if row.analysis.selection.derived or len(axes) > 1:
            raise AnalysisError(f"“{key}” is a derived series, or differs in frequency.")
        wholes.append(row.whole)
        firsts.append(row.y.index[0])
        lasts.append(row.y.index[-1])
    table = pd.concat(wholes, axis=1, sort=True).loc[min(firsts) : max(lasts)]
    sums = {}
    for group, y in grouping.hierarchy.histories(table).items():
        key = grouping.keys[group]
        if key not in study.dataset or not _ends_as(row_study(study, key).y, y):
            sums[key] = y
    return sums


def _ends_as(own: pd.Series, y: pd.Series) -> bool:
    """Tell whether a series of the file is this history, or the end of it."""
    end = y.iloc[-len(own) :]
    return own.index.equals(end.index) and np.allclose(own, end, rtol=1e-6, atol=0, equal_nan=True)


def _has_own(study: Study, choices: SeriesChoices) -> bool:
    """Tell whether these choices give another forecast than a series opened for the first time."""
    first = study.first_choices(choices.selection.series or "")
    return ForecastInputs.of(choices) != ForecastInputs.of(first)


def _usual_choices(study: Study, key: str) -> SeriesChoices:
    """Return what a series is given here if it has no choices of its own."""
    if not study.analysis.comparing.alike:
        return study.first_choices(key)
    copied = study.analysis.amend(**defaults(*NEVER_COPIED))
    terms: list[Term] = []
    for term in copied.model.terms:
        if not isinstance(term, Regressor):
            terms.append(term)
        elif own := counterpart(study, term.key, key):
            terms.append(replace(term, key=own))
    copied = copied.amend(terms=terms)
    return copied.own_choices(key).but(relating=Relating())


def row_study(study: Study, key: str) -> Study:
    """Return the study behind one row."""
    row = study.of(key)
    is_copying = study.analysis.comparing.alike and key != study.key
    if not is_copying or _has_own(study, row.analysis.own_choices(key)):
        return row
    choices = _usual_choices(study, key).but(wording=row.analysis.wording)
    own = {name: row.analysis.choice(name) for name in NEVER_COPIED}
    return replace(row, analysis=row.analysis.showing(choices).amend(**own))


def opened(study: Study, key: str, grouping: Grouping | None = None) -> Analysis:
    """Return the analysis that shows one row in the six steps, with any horizon of its own."""
    if grouping and key not in study.dataset:
        members = grouping.hierarchy.members[grouping.groups[key]]
        parts = tuple(grouping.parts[position] for position in members)
        formula = Computed(name=key, operation="sum", operands=parts, zero_outside=True)
        computed = [*study.analysis.selection.computed, formula]
        study = replace(study, analysis=study.analysis.amend(computed=computed))
    row = row_study(study, key)
    if own := study.analysis.other_series.by_key.get(key):
        return row.analysis.amend(horizon=own.view.horizon, until=own.view.until)
    if row.horizon == study.horizon:
        return row.analysis
    return row.analysis.choose(horizon=study.horizon)
