"""A simulated path as a data set, and the true parameters behind it."""

from dataclasses import dataclass

import pandas as pd

from tsengine.data.dataset import Dataset
from tsengine.data.description import Description
from tsengine.lab import words
from tsengine.lab.process import Harmonic
from tsengine.lab.settings import MYSTERY_SEASON, Simulation, mystery_of, process_of

FREQUENCIES = {4: "Q", 12: "M"}


@dataclass(frozen=True)
class Truth:
    model: str  # such as "AR(1) with φ = 0.7"
    values: dict[str, float]  # by the names in `fit.coefficients`, and "σ"
    differences: tuple[int, int] = (0, 0)  # d and D: a fit with others estimates other things


def simulate(process: str = "ar1", *, mystery: bool = False, **settings: object) -> Dataset:
    """Simulate one path of a known process, with standard normal innovations.

    Parameters
    ----------
    process : str, default "ar1"
        "noise", "ar1", "ar2", "ma1", "ma2", "arma", "sar", "sma", "walk", "trend", "seasonal",
        "harmonic", or "typed" for any ARIMA.
    mystery : bool, default False
        Draw the process at random from the seed, and do not name it.
    **settings
        `length` and `seed`, and whichever of these the process has: the coefficients `ar`, `ma`,
        `sar` and `sma`, `sums` (d), `seasonal_sums` (D), `season`, `drift`, `swing` (the seasonal
        amplitude) and `angle` (the harmonic's frequency).

    Returns
    -------
    Dataset
        The path is under the key "y".

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.simulate("ar1", ar=[0.9], length=1000, seed=2)["y"]
    >>> print(len(y), round(y.autocorr(), 1))
    1000 0.9
    """
    return simulated(Simulation().but(process=process, **settings), mystery)


def simulated(simulation: Simulation, is_mystery: bool = False) -> Dataset:
    """Simulate a data set. A mystery's process is drawn from the seed, and is not named."""
    if is_mystery:
        simulation = mystery_of(simulation.seed)
    process = process_of(simulation)
    values = process.paths(1, simulation.length, simulation.seed)[0]
    if is_mystery:
        name = f"Mystery series {simulation.seed}"
        season = MYSTERY_SEASON  # the same for all, so that the dates are no clue
    else:
        name = f"Simulated {words.name(process)}"
        season = process.season
    index: pd.Index = pd.RangeIndex(1, len(values) + 1)
    notes = words.cut_short(len(values), simulation.length)
    if season > 1:
        index = pd.period_range("2000", periods=len(values), freq=FREQUENCIES[season])
        notes.append(
            f"The dates are made up, so that the series has a seasonal period of {season}."
        )
    return Dataset(
        title=name,
        series={"y": pd.Series(values, index, name=name)},
        units={"y": "value"},
        descriptions={"y": Description(aggregation="sum", kind=None)},  # whatever its name
        credit=credit(simulation),
        notes=tuple(notes),
    )


def credit(simulation: Simulation) -> str:
    return f"the Lab, seed {simulation.seed}"


def truth_of(simulation: Simulation) -> Truth:
    process = process_of(simulation)
    if isinstance(process, Harmonic):
        return Truth(words.described(process), {})
    spec = process.spec
    values = dict(zip(spec.arma_names, process.coefficients.tolist(), strict=True))
    if process.stationary:
        values["mean"] = 0.0
    elif process.drift or spec.differences == 1:
        values["drift"] = process.drift
    values["σ"] = 1.0
    return Truth(words.described(process), values, (process.sums, process.seasonal_sums))
