"""From an analysis's choices to the recipe that they stand for."""

from math import inf

from tsengine.app.analysis.choices import Analysis, Model, View
from tsengine.automatic.overrides import Overrides
from tsengine.automatic.specification import Specification, TransformChoice
from tsengine.explore.transforms import Transform


def recipe_of(analysis: Analysis, label: str | None = None) -> Specification:
    """`label` is the name and unit of the series."""
    model = analysis.model
    family = model.chosen
    return Specification(
        family=family,
        period=analysis.selection.periods,
        transform=_transform(model),
        d=model.d,
        seasonal_d=model.seasonal_d,
        terms=model.terms if family.takes_terms else (),
        calibrate=not analysis.view.textbook,
        overrides=_overrides(analysis.view, label),
    )


def _overrides(view: View, label: str | None) -> Overrides:
    lower = view.lower
    if lower is None and not view.floor:
        lower = -inf
    return Overrides(view.nature, lower, view.upper, view.ignored, view.discount, label)


def _transform(model: Model) -> TransformChoice:
    if model.transform == "none":
        return Transform()
    if model.transform == "log":
        return Transform(0.0)
    if model.transform == "box-cox" and model.power is not None:
        return Transform(model.power)
    return model.transform
