"""An event at a known date, as a term.

Box and Tiao (1975), Intervention analysis with applications to economic and environmental
problems, Journal of the American Statistical Association 70.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, real, refusal, settle
from tsengine.data.timeaxis.keys import checked_date, date_label, position_of
from tsengine.models.regressors import Columns

DECAY_RANGE = (0.01, 0.99)
USUAL_DECAY = 0.7
FADED = 4000  # steps, after which the slowest decay is below rounding; and powers are costly
KINDS = {
    "pulse": "Pulse at",
    "step": "Step from",
    "ramp": "Ramp from",
    "temporary": "Temporary change from",
    "gradual": "Gradual change from",
}


@dataclass(frozen=True)
class Intervention:
    """An event at a date. A temporary or gradual change estimates `decay` unless it is given."""

    kind: str
    date: str
    decay: float | None = None

    def __post_init__(self) -> None:
        kind = one_of("An intervention's kind", self.kind, KINDS)
        settle(self, kind=kind, date=checked_date(self.date))
        if self.decay is not None:
            if not self.decays:
                raise refusal(f"The decay rate of a {kind}", "left out", self.decay)
            settle(self, decay=real("A decay rate", self.decay, *DECAY_RANGE))

    @property
    def decays(self) -> bool:
        return self.kind in ("temporary", "gradual")

    @property
    def rate(self) -> float:
        """The decay rate given, or else the one that its estimate starts from."""
        return self.decay or USUAL_DECAY

    @property
    def label(self) -> str:
        return f"{KINDS[self.kind]} {date_label(self.date)}"

    def columns(self, index: pd.Index) -> Columns:
        since = np.arange(len(index)) - position_of(self.date, index)
        return {self.label: shape(self.kind, since, self.rate)}


def shape(kind: str, since: np.ndarray, decay: float = USUAL_DECAY) -> np.ndarray:
    """An intervention of size 1, `since` steps after its date."""
    if kind == "pulse":
        return (since == 0).astype(float)
    if kind == "ramp":
        return np.maximum(since + 1.0, 0.0)
    has_begun = since >= 0
    if kind == "step":
        return has_begun.astype(float)
    is_fading = has_begun & (since < FADED)
    left = np.zeros(len(since))
    left[is_fading] = decay ** since[is_fading]
    if kind == "temporary":
        return left
    return np.where(has_begun, 1 - decay * left, 0.0)
