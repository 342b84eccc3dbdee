"""What a lasting rise in another series adds up to, through its lags, its decay and the model's.

The cumulative dynamic multipliers of Stock and Watson, Introduction to Econometrics.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.explore.transforms import Transform
from tsengine.models.likelihood import Parameters
from tsengine.models.regression.decay import rate_among
from tsengine.models.regression.effects import MAY_BE_CHANCE, Carry, margin_of
from tsengine.models.terms.regressor import Regressor
from tsengine.wording import counted, number

MOST_STEPS = 500
SETTLED = 0.01  # of the largest effect: the table ends once the rest is less than this


@dataclass(frozen=True, eq=False)
class CumulativeEffect:
    """Of a lasting rise of 1 in a regressor, with both series as the model sees them."""

    name: str
    table: pd.DataFrame  # by steps after the rise: added, cumulative, lower, upper (95%)
    long_run: float | None  # None where the model's own lags never let the effect settle
    interval: tuple[float, float] | None  # of `long_run`
    finding: str


def cumulative_effect(
    terms: list[Regressor],
    parameters: Parameters,
    carry: Carry,
    settles: bool,
    transform: Transform,
) -> CumulativeEffect:
    """`terms` share a series and its transform. `carry` is as for an intervention's effect."""
    names = parameters.names
    longest_lag = max(term.lags[-1] for term in terms)
    steps = longest_lag + (10 * MOST_STEPS if settles else 12)

    def path(estimates: np.ndarray) -> np.ndarray:
        rates = {
            term.column_name(lag): (lag, rate_among(term, names, estimates))
            for term in terms
            for lag in term.lags
        }
        push = np.zeros(steps + 1)
        for column, (lag, rate) in rates.items():
            push[lag:] += estimates[names.index(column)] * rate ** np.arange(steps + 1 - lag)
        return np.cumsum(carry(push, estimates))

    total = path(parameters.estimates)
    margin = margin_of(path, parameters)
    columns = {
        "added": np.diff(total, prepend=0),
        "cumulative": total,
        "lower": total - margin,
        "upper": total + margin,
    }
    table = pd.DataFrame(columns).rename_axis("steps after")
    name = terms[0].transformed_name
    _, size, low, high = table.iloc[-1].tolist()
    first_lag = min(term.lags[0] for term in terms)
    first = f"after {counted(first_lag, 'step')}" if first_lag else "at once"
    last = "in the long run" if settles else f"after {counted(steps, 'step')}"
    subject = f"the series (after the {transform.name})" if transform else "the series"
    finding = (
        f"A lasting rise of 1 in “{name}” goes with a change in {subject} of "
        f"{number(total[first_lag])} {first}, and of {number(size)} {last} (95% interval "
        f"{number(low)} to {number(high)})."
    )
    if low < 0 < high:
        finding += f" {MAY_BE_CHANCE}"
    if not settles:
        finding += " The model's own lags do not fade, so there is no long-run effect to give."
        return CumulativeEffect(name, table, None, None, finding)
    shown = max(longest_lag + 1, min(_steps_to_settle(total), MOST_STEPS))
    return CumulativeEffect(name, table.iloc[: shown + 1], size, (low, high), finding)


def _steps_to_settle(total: np.ndarray) -> int:
    is_far = np.abs(total - total[-1]) > SETTLED * np.abs(total).max()
    return int(np.flatnonzero(is_far).max(initial=0)) + 1
