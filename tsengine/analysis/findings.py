"""Sentences that need more than one result. The others stand with their result."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from tsengine.analysis.modelling import arima_in
from tsengine.analysis.study import Study
from tsengine.data.files import Reading as FileReading
from tsengine.data.timeaxis import frequency_name, label
from tsengine.explore.correlogram import Reading
from tsengine.explore.cycles import periodogram
from tsengine.models.arima.equation import roots_in_words
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.arima.spec import Spec
from tsengine.models.calibration import EXPLANATION
from tsengine.models.combination import Combination
from tsengine.models.regression import Trend
from tsengine.wording import counted, listing, number


def of_data(study: Study) -> str:
    y, kind = study.y, frequency_name(study.y.index)
    first, last = (number(value) for value in y.iloc[[0, -1]])
    if kind != "undated":
        first, last = f"{first} in {label(y.index[0])}", f"{last} in {label(y.index[-1])}"
    gaps = f", with {counted(y.isna().sum(), 'gap')}" * y.hasnans
    return f"The series goes from {first} to {last}: {y.count():,} values, {kind}{gaps}."


def on_data(study: Study) -> list[str]:
    selection = study.analysis.selection
    weeks = frequency_name(study.dated.index) == "weekly" and selection.combine == "sum"
    converted = [
        f"Each value is a {selection.coarser} {selection.combine}. A first or last period that is "
        "incomplete is left out.",
        "These periods hold unequal numbers of weeks, which makes sums jump. The mean does not."
        * weeks,
    ]
    return [*study.dataset.notes, *converted * bool(selection.coarser), *study.seasons.notes]


def on_others(study: Study, keys: Iterable[str]) -> list[str]:
    how, conversions = study.analysis.selection.combine, {k: study.conversion_of(k) for k in keys}
    return [f"“{key}” is used as its {to} {how}." for key, to in conversions.items() if to]


def of_unread(reading: FileReading) -> str:
    cells = listing(f"“{cell.text[:30]}” in row {cell.row}" for cell in reading.unread[:3])
    count = counted(reading.unread_count, "cell")
    return (
        f"{count} could not be read, and went unused: {cells}{', …' * (reading.unread_count > 3)}."
    )


def of_periodogram(y: pd.Series) -> str:
    power = periodogram(y)
    if not power.any():
        return "The series is a straight line, so it has no cycles."
    return (
        f"Once a straight line is removed, the strongest cycle repeats every "
        f"{number(power.idxmax(), 3)} steps and holds {power.max():.0f}% of the variance."
        + " Gaps were filled by straight lines."
        * y.hasnans
    )


def of_differencing(study: Study) -> str:
    after = study.stationarity(study.differenced)
    steps = f"After {listing(study.preparation)}" if study.preparation else "As it stands"
    if not after.tests:
        return f"{steps}, the series cannot be tested. {after.verdict}"
    return f"{steps}, the series {after.outcome}."


def unit_after_differencing(study: Study) -> str:
    unit = study.transform.name if study.transform else study.unit
    return f"differences of {unit}" if any(study.differences[:2]) else unit


def on_correlogram(study: Study) -> list[str]:
    gram, raw = study.correlogram, study.analysis.view.undifferenced
    steps = study.preparation[: bool(study.transform) if raw else None]
    return [
        f"This is the series after {listing(steps)}." * bool(steps),
        f"Noise stays within the grey band, ±{gram.band:.2f}, at 19 lags in 20."
        + " Seasonal lags are orange." * (gram.period > 1),
    ]


def suggested_model(study: Study, reading: Reading) -> tuple[str, dict[str, Any]]:
    """Its name, and the choices that select it."""
    (p, q, big_p, big_q), (d, big_d, period) = reading.orders, study.differences
    choices: dict[str, Any] = {"family": "arima", "orders": reading.orders, "constant": None}
    if study.analysis.view.undifferenced:
        d = big_d = choices["d"] = choices["seasonal_d"] = 0
    return Spec((p, d, q), (big_p, big_d, big_q), period).orders_name, choices


def of_model(study: Study) -> str:
    fit, first = study.fit, study.checks.verdict.split(". ")[0].removesuffix(".")
    if not isinstance(fit, Combination):
        return f"{study.model_name}. {first}."
    whose = first.replace("The residuals", f"The residuals of its {fit.search.best.name}")
    start = study.model_name.replace(fit.name, f"A combination of {len(fit.members)} models")
    return f"{start}. {whose}."


def description(study: Study) -> str:
    fit = study.fit
    text = getattr(fit, "finding", fit.description)
    has_sizes = study.transform and not isinstance(fit, ArimaFit | Combination)
    return text + f" Sizes here are those after the {study.transform.name}." * bool(has_sizes)


def warnings_on_model(study: Study) -> list[str]:
    arima = arima_in(study.fit)
    return [*filter(None, [roots_in_words(arima) if arima else ""]), *warnings_on_forecast(study)]


def warnings_on_forecast(study: Study) -> list[str]:
    terms = study.analysis.model.used_terms
    curved = any(isinstance(term, Trend) and term.degree > 1 for term in terms)
    return [
        "A polynomial trend soon bends away from the data. Do not forecast far with it."
    ] * curved


def on_model(study: Study) -> list[str]:
    model = study.analysis.model
    unused = "Your terms are kept, but only ARIMA and least squares use them."
    waiting = model.key == "arima" and any((model.orders or ())[2:]) and study.seasons.lag == 1
    return [
        *study.seasons.notes,
        "The seasonal orders are unused, as there is no season of 24 steps or fewer." * waiting,
        *study.fit.notes,
        *on_others(study, study.others),
        unused * (model.terms != model.used_terms),
    ]


def on_forecast(study: Study) -> list[str]:
    forecast, kind = study.forecast, "textbook" if study.analysis.view.textbook else "calibrated"
    return [
        f"Model: {study.model_name}. The intervals are {kind}. {EXPLANATION}",
        "The series has never been negative, so the fan stops at zero." * forecast.is_cut,
        *forecast.notes,
        study.outlook.finding if study.outlook else "",
        *on_model(study),
    ]


def on_standard_errors(study: Study) -> str:
    reshaped = bool(study.forecast.transform) or study.forecast.is_calibrated
    return "Here a standard error is half the width of the central 68% band." * reshaped


def target(study: Study) -> float:
    """By default, the forecast half-way to the horizon, rounded."""
    chosen, centre = study.analysis.view.target, study.forecast.mean
    return float(f"{centre.iloc[len(centre) // 2]:.3g}") if chosen is None else chosen


def chance_of_passing(study: Study) -> tuple[pd.DataFrame, str]:
    """Upward if the target is above the latest value, and else downward."""
    value, when = target(study), label(study.forecast.index[-1])
    above = bool(value >= study.y.iloc[-1])
    chances = study.forecast.probability(value, above)
    at, up_to = (
        "under 1%" if p < 0.005 else "over 99%" if p >= 0.995 else f"{p:.0%}"
        for p in chances.iloc[-1]
    )
    side = "above" if above else "below"
    return chances, (
        f"The chance of going {side} {number(value, 6)} at some time up to {when} is {up_to}. "
        f"The chance of being {side} it at that date is {at}."
    )
