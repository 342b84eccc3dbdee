"""What a user can say about a series, to overrule what would be assumed."""

from dataclasses import dataclass
from numbers import Real

import pandas as pd

from tsengine.arguments import one_of, refusal
from tsengine.automatic.segments import date_ranges
from tsengine.data.kinds import KINDS, Kind

Bounds = tuple[float | None, float | None] | None  # None leaves one, or both, automatic


@dataclass(frozen=True)
class Overrides:
    """None leaves a matter to be decided from the series."""

    kind: Kind | None = None
    lower: float | None = None
    upper: float | None = None
    ignore: tuple[str, ...] = ()  # dates, and ranges such as "2020-03 to 2021-06"
    discount: bool = True  # whether shocks are looked for
    label: str | None = None  # the name and unit, if the series' own name is not all of them

    def label_of(self, y: pd.Series) -> str:
        return str(y.name) if self.label is None else self.label

    @classmethod
    def of(
        cls,
        bounds: Bounds,
        ignore: object,
        kind: Kind | None,
        discount: bool,
        label: str | None = None,
    ) -> "Overrides":
        """From the arguments of a public function."""
        ends = (None, None) if bounds is None else bounds
        is_pair = isinstance(ends, tuple | list) and len(ends) == 2
        if not is_pair or not all(end is None or _is_number(end) for end in ends):
            raise refusal("The bounds", "a pair such as (0, 100) or (0, None)", bounds)
        if kind is not None:
            one_of("The kind", kind, KINDS)
        return cls(kind, ends[0], ends[1], date_ranges(ignore), bool(discount), label)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not pd.isna(float(value))
