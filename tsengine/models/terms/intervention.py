"""Interventions: terms for an event at a known date.

Box and Tiao (1975), Intervention analysis with applications to economic and environmental
problems, Journal of the American Statistical Association 70.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, real, refusal, set_frozen_fields
from tsengine.data.timeaxis.keys import checked_date, date_label, position_of
from tsengine.models.regressors import Columns

DECAY_RANGE = (0.01, 0.99)
DEFAULT_DECAY = 0.7
LONGEST_DECAY = 4000  # steps after which even the slowest decay is negligible
KINDS = {
    "pulse": "Pulse at",
    "step": "Step from",
    "ramp": "Ramp from",
    "temporary": "Temporary change from",
    "gradual": "Gradual change from",
}


@dataclass(frozen=True)
class Intervention:
    """An event at a known date, as a term of a regression.

    Parameters
    ----------
    kind : {"pulse", "step", "ramp", "temporary", "gradual"}
        The shape of the effect. A pulse is 1 at the date alone. At k steps after the date, a step
        is 1, a ramp is k + 1, a temporary change is δᵏ and a gradual change is 1 − δᵏ⁺¹.
    date : str
        When it starts, such as "1899", "1983Q1" or "1983-02".
    decay : float, optional
        The rate δ of a temporary or gradual change, from 0.01 to 0.99. By default it is estimated.

    Examples
    --------
    >>> import tsengine as ts
    >>> fit = ts.least_squares(ts.example("nile")["flow"], [ts.Intervention("step", "1899")])
    >>> round(fit.effects()[0].size)
    -248
    """

    kind: str
    date: str
    decay: float | None = None

    def __post_init__(self) -> None:
        kind = one_of("An intervention's kind", self.kind, KINDS)
        set_frozen_fields(self, kind=kind, date=checked_date(self.date))
        if self.decay is not None:
            if not self.decays:
                raise refusal(f"The decay rate of a {kind}", "left out", self.decay)
            set_frozen_fields(self, decay=real("A decay rate", self.decay, *DECAY_RANGE))

    @property
    def decays(self) -> bool:
        return self.kind in ("temporary", "gradual")

    @property
    def rate(self) -> float:
        """The given decay rate, or else the starting value for its estimate."""
        return self.decay or DEFAULT_DECAY

    @property
    def label(self) -> str:
        return f"{KINDS[self.kind]} {date_label(self.date)}"

    def columns(self, index: pd.Index) -> Columns:
        since = np.arange(len(index)) - position_of(self.date, index)
        return {self.label: shape(self.kind, since, self.rate)}


def shape(kind: str, since: np.ndarray, decay: float = DEFAULT_DECAY) -> np.ndarray:
    """Return the effect of an intervention of size 1, at `since` steps after its date."""
    if kind == "pulse":
        return (since == 0).astype(float)
    if kind == "ramp":
        return np.maximum(since + 1.0, 0.0)
    has_begun = since >= 0
    if kind == "step":
        return has_begun.astype(float)
    is_decaying = has_begun & (since < LONGEST_DECAY)
    remaining = np.zeros(len(since))
    remaining[is_decaying] = decay ** since[is_decaying]
    if kind == "temporary":
        return remaining
    return np.where(has_begun, 1 - decay * remaining, 0.0)
