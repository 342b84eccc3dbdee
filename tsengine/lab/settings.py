"""The settings of a simulation, whose names appear in links, and the preset processes."""

from typing import Annotated, Any, Literal, NamedTuple, get_args

import numpy as np
from pydantic import BeforeValidator, Field

from tsengine.lab.process import Harmonic, Process
from tsengine.models.arima.family import MOST_ORDINARY, MOST_SEASONAL
from tsengine.record import Record, as_int
from tsengine.resources import toml_beside

MOST_COEFFICIENT = 2.0
MOST_SEED = 999_999

Coefficients = tuple[Annotated[float, Field(ge=-MOST_COEFFICIENT, le=MOST_COEFFICIENT)], ...]
Guess = Literal["noise", "ar1", "ar2", "ma1", "ma2", "arma", "sar", "sma", "walk"]


class Simulation(Record):
    """The settings of a simulated series. A setting of None takes the process's preset value."""

    process: Guess | Literal["trend", "seasonal", "typed", "harmonic"] = "ar1"
    ar: Coefficients | None = Field(default=None, max_length=MOST_ORDINARY)
    ma: Coefficients | None = Field(default=None, max_length=MOST_ORDINARY)
    sar: Coefficients | None = Field(default=None, max_length=MOST_SEASONAL)
    sma: Coefficients | None = Field(default=None, max_length=MOST_SEASONAL)
    sums: int | None = Field(default=None, ge=0, le=2)  # d
    seasonal_sums: int | None = Field(default=None, ge=0, le=2)  # D
    season: Annotated[Literal[4, 12], BeforeValidator(as_int)] | None = None
    drift: float | None = Field(default=None, ge=-0.5, le=0.5)
    swing: float | None = Field(default=None, ge=0, le=10)  # the seasonal amplitude
    angle: float | None = Field(default=None, ge=0.05, le=3.1)
    length: int = Field(default=200, ge=30, le=1000)
    seed: int = Field(default=6, ge=0, le=MOST_SEED)  # a sample that looks like its theory


class ProcessKind(NamedTuple):
    name: str
    preset: dict[str, Any]  # the settings that apply to it, with their defaults
    signature: str = ""  # how to recognise it


KINDS = {key: ProcessKind(**kind) for key, kind in toml_beside(__file__).items()}
PRESETS = dict.fromkeys(name for kind in KINDS.values() for name in kind.preset)
GUESSES: dict[str, str] = {key: KINDS[key].name for key in get_args(Guess)}
TERMS = ("ar", "ma", "sar", "sma")
MYSTERY_LENGTH = 300
MYSTERY_SEASON = 12


def settings_of(simulation: Simulation) -> dict[str, Any]:
    """Return the settings that apply to this kind of process, with its presets filled in."""
    values = {}
    for name, preset in KINDS[simulation.process].preset.items():
        value = getattr(simulation, name)
        if value is None:
            value = tuple(preset) if name in TERMS else preset
        if name in TERMS and simulation.process != "typed":  # as many as the kind has sliders
            value = (*value, *preset[len(value) :])[: len(preset)]
        values[name] = value
    return values


def process_of(simulation: Simulation) -> Process:
    values = settings_of(simulation)
    if simulation.process == "harmonic":
        return Harmonic(**values)
    for name in values.keys() & TERMS:
        values[name] = tuple(np.trim_zeros(values[name], "b"))
    if simulation.process == "walk" or values.get("ar") == (1,):
        values |= {"ar": (), "sums": values.get("sums", 0) + 1}
    if not any(values.get(name) for name in ("sar", "sma", "seasonal_sums", "swing")):
        values["season"] = 1
    return Process(**values)


def mystery_of(seed: int) -> Simulation:
    """Draw a process to be guessed, with coefficients near the presets, which are easy to see."""
    random = np.random.default_rng([1, seed])  # not the stream of the shocks
    kind = str(random.choice(list(GUESSES)))
    # Replacing B by −B changes the correlogram's signs, but not the moduli of the roots.
    sign = int(random.choice([-1, 1]))
    terms = {}
    for name, preset in KINDS[kind].preset.items():
        if name in TERMS:
            terms[name] = tuple(
                round(sign**lag * value + random.uniform(-0.1, 0.1), 2)
                for lag, value in enumerate(preset, 1)
            )
    return Simulation().but(process=kind, length=MYSTERY_LENGTH, seed=seed, **terms)


class Lab(Simulation):
    """The Lab's experiment and its settings."""

    experiment: Literal["process", "stationarity", "sampling", "spurious", "guess"] = "process"
    apart: int = Field(default=1, ge=1, le=24)  # the lag of the covariance
    phi: float = Field(default=1.0, ge=-0.9, le=1)
    steps: int = Field(default=100, ge=30, le=500)
    runs: int = Field(default=10_000, ge=1000, le=10_000)
    guess: Guess | None = None
    revealed: bool = False

    @property
    def has_process(self) -> bool:
        """Whether the experiment runs a process of the user's own choosing."""
        return self.experiment in ("process", "stationarity")
