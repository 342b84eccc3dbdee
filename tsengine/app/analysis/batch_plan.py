"""How the Compare page forecasts its series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from tsengine.app.analysis.choices import (
    MOST_COMPARED,
    OVERRIDES,
    Analysis,
    Computed,
    Selection,
    Source,
    View,
    Wording,
    defaults,
)
from tsengine.app.analysis.sources import Upload
from tsengine.app.analysis.study import Study, specification_of
from tsengine.automatic.specification import Others
from tsengine.data.dataset import Dataset
from tsengine.data.series import trimmed
from tsengine.errors import AnalysisError
from tsengine.many.batch import Batch
from tsengine.many.outcome import Assignment, automatic

MOST_POINTS = 5000  # a worker cannot be stopped within a series, so each must be brief
OWN = ""  # the key of the series among its regressors


def study_to_compare(own: Study) -> Study:
    """Return the visitor's study, or the GDP per capita example if it has only one series."""
    if len(own.dataset) > 1:
        return own
    comparing = own.analysis.comparing
    view = View(horizon=comparing.example_horizon or own.analysis.view.horizon)
    comparing = comparing.but(alike=False, example_horizon=None)
    return Study.open(Analysis(view=view, comparing=comparing), {})


@dataclass(frozen=True)
class BatchPlan:
    """Everything that a batch depends on. The batch is reused until its plan changes."""

    source: Source
    credit: str  # which names the vintage of the World Bank's figures
    computed: tuple[Computed, ...]
    keys: tuple[str, ...]
    horizon: int
    choices: Analysis | None  # None for automatic forecasts
    blanks: tuple[str, tuple[str, ...]] | None  # a series' key, and the values left out of it

    @classmethod
    def of(cls, study: Study, keys: Sequence[str]) -> "BatchPlan":
        analysis = study.analysis
        choices = None
        blanks = None
        if analysis.comparing.alike:
            view = View(**analysis.view.model_dump(include={*OVERRIDES, "textbook", "scenario"}))
            selection = analysis.selection.but(series=OWN, blanked=(), trusted=False)
            choices = Analysis(selection=selection, model=analysis.model, view=view)
            if analysis.selection.blanked:
                blanks = study.key, analysis.selection.blanked
        kept = tuple(keys[:MOST_COMPARED])
        credit = study.dataset.credit
        computed = analysis.selection.computed
        return cls(analysis.source, credit, computed, kept, study.horizon, choices, blanks)

    def batch(self, study: Study) -> Batch:
        data = {key: study.dataset[key] for key in self.keys}
        if self.choices is None:
            return Batch(data, self.horizon, _automatic)
        if self.blanks and study.key in data:
            data[study.key] = trimmed(study.dated)
        others = {}
        for key in specification_of(self.choices).other_keys:
            if key in study.catalogue:
                dataset, own_key = study.catalogue[key]
                others[key] = dataset[own_key]
        scenario = self.choices.view.scenario
        typed = {scenario: study.uploads[scenario]} if scenario in study.uploads else {}
        planner = partial(_as_chosen, self.choices.choose(extras=(), computed=()), others, typed)
        return Batch(data, self.horizon, planner)


def _automatic(y: pd.Series) -> Assignment:
    _require_brief(y)
    return automatic(y)


def _as_chosen(
    choices: Analysis, others: Others, typed: Mapping[str, Upload], y: pd.Series
) -> Assignment:
    """Apply the user's choices to one series, exactly as the six steps would."""
    if any(x.name == y.name for x in others.values()):
        raise AnalysisError("The model uses this series to explain the others.")
    data = Dataset(title="", series={OWN: y, **others})
    study = Study(choices, {choices.source: data}, typed)
    _require_brief(study.y)
    return Assignment(study.modelled, study.scenario)


def _require_brief(y: pd.Series) -> None:
    if len(y) > MOST_POINTS:
        raise AnalysisError(
            f"This page takes series of up to {MOST_POINTS:,} points, and this has {len(y):,}. "
            "Open it alone, or choose fewer dates on the Data page and use your choices."
        )


def opened(study: Study, key: str) -> Analysis:
    """Return the analysis that reproduces one row's forecast in the six steps."""
    analysis = study.analysis.choose(horizon=study.horizon)
    if key != study.key:
        analysis = analysis.but(wording=Wording())
    if not analysis.comparing.alike:
        at_hand = Selection(computed=analysis.selection.computed, extras=analysis.selection.extras)
        fresh = analysis.on(analysis.source).but(selection=at_hand, comparing=analysis.comparing)
        return fresh.choose(series=key, horizon=study.horizon).but(wording=analysis.wording)
    if key == study.key:
        return analysis.amend(series=key)
    return analysis.amend(series=key, **defaults("blanked", "trusted", "target_series"))
