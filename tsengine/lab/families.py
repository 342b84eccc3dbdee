"""The kinds of process on offer, and the process that a recipe asks for."""

from typing import Any, NamedTuple, get_args

import numpy as np

from tsengine.analysis.choices import Guess, Recipe
from tsengine.lab.process import Harmonic, Process


class Family(NamedTuple):
    name: str
    preset: dict[str, Any]  # the settings that it reads, and where they start
    signature: str = ""  # how to recognise it


SEASONAL = {"sums": 0, "seasonal_sums": 0, "season": 12}
FAMILIES = {
    "noise": Family("White noise", {}, "The true ACF and PACF are zero at every lag."),
    "ar1": Family(
        "AR(1)", {"ar": (0.7,)}, "The true ACF dies away, and the PACF cuts off after lag 1."
    ),
    "ar2": Family(
        "AR(2)", {"ar": (1.0, -0.6)}, "The true ACF dies away, and the PACF cuts off after lag 2."
    ),
    "ma1": Family(
        "MA(1)", {"ma": (0.8,)}, "The true ACF cuts off after lag 1, and the PACF dies away."
    ),
    "ma2": Family(
        "MA(2)", {"ma": (0.7, 0.8)}, "The true ACF cuts off after lag 2, and the PACF dies away."
    ),
    "arma": Family(
        "ARMA(1,1)", {"ar": (0.7,), "ma": (0.7,)}, "The true ACF and PACF both die away."
    ),
    "sar": Family(
        "Seasonal AR(1)",
        {"sar": (0.7,), "season": 12},
        "The true ACF dies away over the seasonal lags, and the PACF has only the first of them.",
    ),
    "sma": Family(
        "Seasonal MA(1)",
        {"sma": (0.8,), "season": 12},
        "The true ACF has only the first seasonal lag, and the PACF dies away over the others.",
    ),
    "walk": Family(
        "Random walk",
        {"drift": 0.0},
        "The path has no level to return to, and the sample ACF starts near 1 and falls slowly.",
    ),
    "trend": Family(
        "Drift, trend and season", {"drift": 0.05, "swing": 3.0, "ar": (0.5,), "season": 12}
    ),
    "seasonal": Family(
        "Seasonal ARIMA", {"ar": (0.5,), "ma": (0.0,), "sar": (0.0,), "sma": (0.6,), **SEASONAL}
    ),
    "typed": Family(
        "Any ARIMA, typed", {"ar": (0.5, 0.0, 0.3), "ma": (), "sar": (), "sma": (), **SEASONAL}
    ),
    "harmonic": Family("Random harmonic", {"angle": 0.5}),
}
PRESETS = dict.fromkeys(name for family in FAMILIES.values() for name in family.preset)
GUESSES: dict[str, str] = {key: FAMILIES[key].name for key in get_args(Guess)}
TERMS = ("ar", "ma", "sar", "sma")
MYSTERY_LENGTH, MYSTERY_SEASON = 300, 12


def settings(recipe: Recipe) -> dict[str, Any]:
    """The values that the recipe's family reads."""
    values = {}
    for name, preset in FAMILIES[recipe.process].preset.items():
        value = preset if getattr(recipe, name) is None else getattr(recipe, name)
        if name in TERMS and recipe.process != "typed":  # as many as the family has sliders
            value = (*value, *preset[len(value) :])[: len(preset)]
        values[name] = value
    return values


def process_of(recipe: Recipe) -> Process:
    values = settings(recipe)
    if recipe.process == "harmonic":
        return Harmonic(**values)
    for name in values.keys() & TERMS:
        values[name] = tuple(np.trim_zeros(values[name], "b"))
    if recipe.process == "walk" or values.get("ar") == (1,):
        values |= {"ar": (), "sums": values.get("sums", 0) + 1}
    if not any(values.get(name) for name in ("sar", "sma", "seasonal_sums", "swing")):
        values["season"] = 1
    return Process(**values)


def mystery(seed: int) -> Recipe:
    """A family at random, with coefficients near its presets, which are easy to see."""
    random = np.random.default_rng([1, seed])  # not the stream of the shocks
    family, sign = str(random.choice(list(GUESSES))), int(random.choice([-1, 1]))
    terms = {
        # Turning B into −B changes the pattern's look, and not the size of its roots.
        name: tuple(
            round(sign**lag * value + random.uniform(-0.1, 0.1), 2)
            for lag, value in enumerate(preset, 1)
        )
        for name, preset in FAMILIES[family].preset.items()
        if name in TERMS
    }
    return Recipe().but(process=family, length=MYSTERY_LENGTH, seed=seed, **terms)
