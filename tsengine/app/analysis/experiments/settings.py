"""The Lab's settings. The names of the fields appear in links and saved files."""

from typing import Literal

from pydantic import Field

from tsengine.lab.settings import Guess, Simulation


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
