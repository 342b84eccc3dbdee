"""Picking and pinning a model, which writes down the choices that its fit had left automatic."""

from collections.abc import Mapping
from typing import Any

from tsengine.app.analysis.choices import Model
from tsengine.app.analysis.study import Study
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import Transform
from tsengine.models.arima.family import Arima
from tsengine.models.regression.least_squares import LeastSquares


def with_family(study: Study, key: str | None) -> dict[str, Any]:
    """Return the choices that select a family. Least squares gets no lag that was not asked for."""
    has_lags = {"own_lags", "has_chosen_lags"} & study.analysis.choices_made().keys()
    if key == LeastSquares.key and not has_lags:
        return {"family": key, "own_lags": ()}
    return {"family": key}


def with_lags(lags: list[int]) -> dict[str, Any]:
    return {"own_lags": lags, "has_chosen_lags": tuple(lags) == LeastSquares().own_lags}


def picked(study: Study, options: Mapping[str, Any]) -> Model:
    """Return the model with these options, on the very series that the one in use was fitted to."""
    model = study.analysis.model
    complete = study.modelled.complete
    found: dict[str, Any] = {
        "d": complete.d,
        "seasonal_d": complete.seasonal_d,
        "terms": complete.terms,
        "adjust_outliers": complete.adjust_outliers,
    }
    # Any other transform suits only the adjusted history, from which it is found again.
    if complete.transform in (Transform(), study.transform):
        found["transform"] = "log" if complete.transform else "none"
    unset = Model()
    implied = {}
    for name, value in found.items():
        default = getattr(unset, name)
        if getattr(model, name) == default and value != default:
            implied[name] = value
    return model.but(**implied, **options, implied=sorted({*model.implied, *implied}))


def best_arima(study: Study) -> Model:
    """Return the ARIMA model that is a part of the model in use."""
    family = study.modelled.family
    search_options = dict(family) if family.has_leaderboard else {}
    arima = Arima(**search_options).completed(study.modelled.request)
    return picked(study, {"family": Arima.key, **dict(arima)})


def to_pin(study: Study) -> Model:
    """Return the complete model in use. The automatic one, and one that fails, stay as they are."""
    if study.specification.family.adapts:
        return study.analysis.model
    try:
        return picked(study, dict(study.modelled.complete.family))
    except AnalysisError:
        return study.analysis.model


def is_pinned(study: Study) -> bool:
    pinned = study.analysis.view.pinned
    return bool(pinned) and (study.analysis.model in pinned or to_pin(study) in pinned)
