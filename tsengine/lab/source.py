"""A simulated series as a source for the six steps, and the truth about it."""

from dataclasses import dataclass

import pandas as pd

from tsengine.analysis.choices import Lab, Recipe, Source
from tsengine.data.dataset import Dataset
from tsengine.lab import words
from tsengine.lab.families import MYSTERY_SEASON, mystery, process_of
from tsengine.lab.process import Harmonic

FREQUENCIES = {4: "Q", 12: "M"}


@dataclass(frozen=True)
class Truth:
    model: str  # such as "AR(1) with φ = 0.7"
    values: dict[str, float]  # by the names in `fit.coefficients`, and "σ"
    differences: tuple[int, int] = (0, 0)  # d and D: a fit with others estimates other things


def source_of(lab: Lab) -> Source:
    """The series that the experiment shows, or the first of its many."""
    if lab.experiment == "guess":
        return Source(kind="simulated", recipe=Recipe(seed=lab.seed), mystery=True)
    if lab.experiment in ("sampling", "spurious"):
        phi = lab.phi if lab.experiment == "sampling" else 1
        recipe = Recipe(process="ar1", ar=(phi,), length=lab.steps, seed=lab.seed)
    else:
        recipe = Recipe(**lab.model_dump(include={*Recipe.model_fields}))
    return Source(kind="simulated", recipe=recipe)


def recipe_of(source: Source) -> Recipe:
    return mystery(source.recipe.seed) if source.mystery else source.recipe


def simulated(source: Source) -> Dataset:
    recipe = recipe_of(source)
    process = process_of(recipe)
    values = process.paths(1, recipe.length, recipe.seed)[0]
    # Every mystery is monthly, so that its dates are no clue.
    season = MYSTERY_SEASON if source.mystery else process.season
    name = f"Mystery series {recipe.seed}" if source.mystery else f"Simulated {words.name(process)}"
    index: pd.Index = pd.RangeIndex(1, len(values) + 1)
    notes = [words.cut_short(len(values), recipe.length)]
    if season > 1:
        index = pd.period_range("2000", periods=len(values), freq=FREQUENCIES[season])
        notes.append(f"The dates are made up, to give the series a season of {season} steps.")
    return Dataset(
        title=name,
        series={"y": pd.Series(values, index, name=name)},
        units={"y": "value"},
        credit=f"the Lab, seed {recipe.seed}",
        notes=tuple(filter(None, notes)),
    )


def simulate(process: str = "ar1", *, mystery: bool = False, **settings: object) -> Dataset:
    """One path, under the key "y". `settings` are a Recipe's, such as `length` and `seed`."""
    recipe = Recipe().but(process=process, **settings)
    return simulated(Source(kind="simulated", recipe=recipe, mystery=mystery))


def truth(source: Source, lab: Lab | None = None) -> Truth | None:
    """None for real data, and for a mystery unless `lab` has revealed it."""
    revealed = lab is not None and lab.revealed and lab.seed == source.recipe.seed
    if source.kind != "simulated" or (source.mystery and not revealed):
        return None
    process = process_of(recipe_of(source))
    if isinstance(process, Harmonic):
        return Truth(words.described(process), {})
    spec = process.spec
    values = dict(zip(spec.arma_names, process.coefficients.tolist(), strict=True))
    if process.stationary:
        values["mean"] = 0.0
    elif process.drift or spec.differences == 1:
        values["drift"] = process.drift
    return Truth(
        words.described(process), values | {"σ": 1.0}, (process.sums, process.seasonal_sums)
    )
