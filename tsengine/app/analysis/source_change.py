"""Keeping each series' choices from one World Bank request or example to the next.

A key names a series only within its data set: "USA" may be any indicator. So the choices of a
series that is away wait under a full key, which also says where it is from.
"""

from collections.abc import Callable
from dataclasses import replace

from tsengine.app.analysis.choices import MOST_REMEMBERED, Model, SeriesChoices
from tsengine.app.analysis.replacement import Replacement, replace_data
from tsengine.app.analysis.sources import scenario_upload
from tsengine.app.analysis.study import Study
from tsengine.data.bank import BankData
from tsengine.models.terms import Regressor, Term

PUBLIC_SOURCES = {"example", "bank", "extract"}


def with_choices_of(old: Study, new: Study) -> Replacement:
    """Hand the old study's choices for each series to a new study of other public data."""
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
