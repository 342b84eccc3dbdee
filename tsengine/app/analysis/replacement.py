"""Replacing the data while keeping the choices, as when next month's file arrives."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from tsengine.app.analysis.choices import (
    GROUPS,
    MOST_REMEMBERED,
    Analysis,
    Computed,
    Model,
    Selection,
    SeriesChoices,
    Source,
)
from tsengine.app.analysis.sources import Upload, scenario_upload
from tsengine.app.analysis.study import Study
from tsengine.data.bank import BankData
from tsengine.data.dataset import Dataset
from tsengine.data.timeaxis import frequency_name
from tsengine.errors import AnalysisError
from tsengine.models.regression.design import design_of
from tsengine.models.terms import Regressor, Term
from tsengine.record import Record
from tsengine.resources import toml_beside
from tsengine.wording import listing

WORDS = toml_beside(__file__)
NAMES: dict[str, str] = WORDS["choices"]
COUNTED_IN_STEPS = ("periods", "horizon", "held_back", "blanked", "scenario", "earlier")
KEPT_ITEM_BY_ITEM = ("computed", "terms", "members", "joining", "pinned")
PUBLIC_SOURCES = {"example", "bank", "extract"}


@dataclass(frozen=True)
class Replacement:
    study: Study
    lost: list[str]  # the choices that were cleared, in words


def replace_data(
    wanted: Analysis,
    uploads: Mapping[str, Upload],
    datasets: Mapping[Source, Dataset],
    frequency: str | None = None,
) -> Replacement:
    """Open a study on these data sets, keeping each wanted choice that still applies.

    `frequency` is that of the series which the choices were made for, if it is known.
    """

    def tried(analysis: Analysis) -> Study | None:
        try:
            study = Study.open(analysis, uploads, datasets)
            _require_named_series(study)
        except AnalysisError:
            return None
        return study

    study = Study.open(Analysis().with_sources(wanted.sources), uploads, datasets)
    choices = {name: wanted.choice(name) for name in _differences(study.analysis, wanted)}
    key = wanted.selection.series or study.key
    series = study.dataset.get(key, study.y)
    lost = []
    if frequency and frequency != frequency_name(series.index):
        lost += [_name_of(name) for name in COUNTED_IN_STEPS if name in choices]
        choices = {name: value for name, value in choices.items() if name not in COUNTED_IN_STEPS}
    elif whole := tried(wanted):
        return Replacement(whole, [])

    for name, value in choices.items():
        is_another_series = key not in study.dataset
        if is_another_series and name in ("series_name", "series_unit"):
            lost.append(_name_of(name))
        elif better := tried(study.analysis.amend(**{name: value})):
            study = better
        elif name in KEPT_ITEM_BY_ITEM:
            for item in value:
                more = (*study.analysis.choice(name), item)
                if better := tried(study.analysis.amend(**{name: more})):
                    study = better
                else:
                    lost.append(_item_name(item))
        elif name in ("series", "partner", "target_series"):
            lost.append(_item_name(value))
        else:
            lost.append(_name_of(name))
    if own := study.analysis.other_series.by_key.get(study.key):  # it took a lost series' place
        analysis = study.analysis.showing(own).without(study.key)
        return Replacement(replace_data(analysis, uploads, datasets).study, [_item_name(key)])
    return Replacement(study, list(dict.fromkeys(lost)))


def switched(study: Study, key: str) -> Replacement:
    """Put a series on screen, without any of its own choices that no longer apply."""
    wanted = study.switched_to(key)
    if key != study.key:
        wanted = wanted.showing(study.choices_of(key))
    automatic = wanted.showing(SeriesChoices(selection=Selection(series=key)))
    Study.open(automatic, study.uploads, study.datasets)  # a series that is unusable is refused
    return replace_data(wanted, study.uploads, study.datasets)


def reset_choices(before: Analysis, after: Analysis, ignoring: Iterable[str] = ()) -> list[str]:
    """Name the choices that were set in `before` and are back at their defaults in `after`."""
    unmentioned = {*_differences(Analysis(), after), *ignoring, "series", "trusted"}
    unmentioned |= {*before.model.implied, "implied", "start", "seen"}  # the user never chose these
    reset = [name for name in _differences(Analysis(), before) if name not in unmentioned]
    return list(dict.fromkeys(_name_of(name) for name in reset))


def loss_in_words(lost: list[str]) -> str:
    if not lost:
        return "All your choices are kept."
    names = listing(lost, most=8)
    return f"Your choices are kept, except for what no longer applies: {names}."


def _differences(one: Analysis, other: Analysis) -> list[str]:
    choices = [name for name, group in GROUPS.items() if group != "source"]
    return [name for name in choices if one.choice(name) != other.choice(name)]


def series_set_against(analysis: Analysis) -> list[str]:
    """Return the keys of the other series that the choices name, apart from regressors."""
    keys = [analysis.relating.partner, *analysis.relating.joining, analysis.view.target_series]
    return [key for key in keys if key]


def _require_named_series(study: Study) -> None:
    """Raise if a choice names a series that is missing, which `Study.open` does not check."""
    analysis = study.analysis
    for key in series_set_against(analysis):
        study.other(key)
    if any(key not in study.dataset for key in analysis.comparing.members):
        raise AnalysisError("A series that was chosen on Compare is not in the data.")
    for model in (analysis.model, *analysis.view.pinned):
        if model.terms:
            keys = [term.key for term in model.terms if isinstance(term, Regressor)]
            design_of(study.y, model.terms, {key: study.other(key) for key in keys})


def _name_of(choice: str) -> str:
    return NAMES.get(choice) or WORDS["groups"].get(GROUPS[choice], f"the choice of {choice}")


def _item_name(item: Any) -> str:
    if isinstance(item, str):
        return f"the series “{item}”"
    if isinstance(item, Computed):
        return f"the series “{item.name}”"
    if isinstance(item, Record):
        return "a pinned model"
    return f"the term “{item.label}”"


def with_choices_of(old: Study, new: Study) -> Replacement:
    """Hand the old study's choices for each series to a new study of other public data.

    A key names a series only within its data set: "USA" may be any indicator. So the choices of a
    series that is away wait under a full key, which also says where it is from.
    """
    before = _full_keys(old)
    after = {full: key for key, full in _full_keys(new).items()}

    def rekeyed(key: str) -> str:
        full = before.get(key, key)
        return after.get(full, full)

    uploads = dict(old.uploads)
    remembered = {}
    for key, own in old.choices_by_key.items():
        if typed := replace(old, analysis=old.analysis.showing(own)).typed_scenario:
            scenario = scenario_upload({rekeyed(name): values for name, values in typed.items()})
            uploads[scenario.digest] = scenario
            own = own.but(view=own.view.but(scenario=scenario.digest))
        remembered[rekeyed(key)] = _renamed(own, rekeyed)
    analysis = new.analysis
    if new.key in remembered:
        analysis = analysis.showing(remembered.pop(new.key))
    analysis = analysis.amend(remembered=[*remembered.values()][-MOST_REMEMBERED:])
    if isinstance(old.dataset, BankData) and isinstance(new.dataset, BankData):
        selection = old.analysis.selection
        analysis = analysis.amend(
            extras=[source for source in selection.extras if source != analysis.source],
            computed=[
                each.but(operands=[*map(rekeyed, each.operands)]) for each in selection.computed
            ],
            reported=[*map(rekeyed, old.analysis.other_series.reported)],
            seen=[*map(rekeyed, old.analysis.other_series.seen)],
        )
    return replace_data(analysis, uploads, {**old.datasets, **new.datasets})


def _full_keys(study: Study) -> dict[str, str]:
    source = study.analysis.source
    data = study.datasets[source]
    if isinstance(data, BankData):
        return {key: f"{data.countries[key]}:{data.indicators[key]}" for key in data}
    return {key: f"{source.example}:{key}" for key in data}


def _renamed(own: SeriesChoices, rekeyed: Callable[[str], str]) -> SeriesChoices:
    """Replace every key that a series' choices hold."""

    def terms(given: tuple[Term, ...]) -> list[Term]:
        return [replace(t, key=rekeyed(t.key)) if isinstance(t, Regressor) else t for t in given]

    def model(given: Model) -> Model:
        return given.but(terms=terms(given.terms))

    def optional(key: str | None) -> str | None:
        return rekeyed(key) if key else None

    return own.but(
        selection=own.selection.but(series=optional(own.selection.series)),
        model=model(own.model),
        view=own.view.but(
            pinned=[*map(model, own.view.pinned)],
            tested=terms(own.view.tested),
            target_series=optional(own.view.target_series),
        ),
        relating=own.relating.but(
            partner=optional(own.relating.partner), joining=[*map(rekeyed, own.relating.joining)]
        ),
    )
