"""A series and its regressors, differenced and standardised for the compiled likelihood."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.compiled.algebra import Gaps, orthonormalise
from tsengine.compiled.filters import (
    DIFFUSE_VARIANCE,
    MISSING,
    OBSERVED,
    USED_UP,
    innovations,
)
from tsengine.data.series import filled
from tsengine.errors import AnalysisError
from tsengine.explore.differences import difference, differencing_polynomial
from tsengine.models.ols import check_rank, rank_tolerance
from tsengine.models.regressors import COPIES_OF_A_COLUMN, Harmonics, fourier, require_columns

NO_GAPS: Gaps = (np.zeros(0, np.int8), np.ones(1), np.zeros((0, 0)))


class Design(NamedTuple):
    """The QR decomposition of the differenced regressors and series, which removes their units."""

    names: list[str]
    raw: list[np.ndarray]  # before differencing, and not copied: each regressor, then the series
    columns: np.ndarray  # Q, with the series in its first row
    triangle: np.ndarray  # R
    offset: float  # the deviance at a sum of squares of 1; −∞ if the regressors fit exactly
    redundant: str | None  # the first regressor that adds nothing to those before it

    @property
    def scale(self) -> float:
        """The size, in the series' units, of one unit of its row in `columns`."""
        return self.triangle[-1, -1]

    @property
    def fits_exactly(self) -> bool:
        return self.offset == -math.inf


@dataclass(frozen=True, eq=False)
class Problem:
    """The series, differences and regressors that all the models of one search share."""

    y: pd.Series
    values: np.ndarray
    differences: tuple[int, int, int]  # d, D, period
    exog: dict[str, np.ndarray]
    harmonics: Harmonics
    gaps: Gaps
    observations: int

    @property
    def is_differenced(self) -> bool:
        d, seasonal_d, _ = self.differences
        return d + seasonal_d > 0

    def regressors(
        self, constant: bool, steps: np.ndarray, exog: dict[str, np.ndarray]
    ) -> dict[str, np.ndarray]:
        """Return the constant, Fourier terms and regressors at these steps, counted from 1."""
        terms = {}
        if constant and self.is_differenced:
            terms["drift"] = steps
        elif constant:
            terms["mean"] = np.ones_like(steps)
        return terms | fourier(self.harmonics, steps) | exog

    def design(self, constant: bool) -> Design:
        length = len(self.values)
        require_columns(COPIES_OF_A_COLUMN * (2 * len(self.harmonics) + len(self.exog) + 2), length)
        regressors = self.regressors(constant, np.arange(1.0, length + 1), self.exog)
        names = list(regressors)
        raw = [*regressors.values(), self.values]
        rows = self.interpolated(np.array(raw))
        rounding = rank_tolerance(rows)
        rows = difference(rows, *self.differences)
        columns, triangle = orthonormalise(rows)
        redundant, fits_exactly = check_rank(names, triangle, rounding)
        scale = 0.0 if fits_exactly else triangle[-1, -1]
        offset = minus_two_loglik(scale, self.observations)
        return Design(names, raw, columns, triangle, offset, redundant)

    def interpolated(self, rows: np.ndarray) -> np.ndarray:
        """Interpolate each row across the series' gaps, so that no regressor gains from a gap."""
        status, _, _ = self.gaps
        if len(status) == 0:
            return rows
        is_gap = np.isnan(self.values)
        interpolated = np.empty(rows.shape)
        for target, row in zip(interpolated, rows, strict=True):
            target[:] = filled(np.where(is_gap, np.nan, row))
        return interpolated


def minus_two_loglik(scale: float, count: int) -> float:
    """Return −2 log L for `count` normal errors whose sum of squares is `scale`²."""
    if scale == 0:
        return -math.inf
    return count * (2 * math.log(scale) + math.log(2 * math.pi / count) + 1)


def prepare_problem(
    y: pd.Series,
    differences: tuple[int, int, int],
    exog: dict[str, np.ndarray],
    harmonics: Harmonics = (),
) -> Problem:
    d, seasonal_d, period = differences
    values = y.to_numpy()
    missing = np.isnan(values)
    used = d + seasonal_d * period
    observations = len(values) - used
    gaps = NO_GAPS
    if observations > 0 and missing.any():
        gaps = locate_gaps(missing, differences)
        observations = int(np.count_nonzero(gaps[0] == OBSERVED))
    if observations < 1:
        raise AnalysisError(
            f"Differencing uses up {used} values, and the series has {y.count()}. "
            "Choose fewer differences."
        )
    return Problem(y, values, differences, exog, harmonics, gaps, observations)


def locate_gaps(missing: np.ndarray, differences: tuple[int, int, int]) -> Gaps:
    """Describe the missing values of a series in the form that the compiled filter needs."""
    polynomial = differencing_polynomial(*differences)
    used = len(polynomial) - 1
    status = np.where(missing[used:], MISSING, OBSERVED).astype(np.int8)
    early_steps = np.flatnonzero(missing[:used])
    early_gaps = np.zeros((len(early_steps), used))
    for effect, step in zip(early_gaps, early_steps, strict=True):
        effect[: step + 1] = polynomial[used - step :]
    gaps = (status, polynomial, early_gaps)
    if len(early_gaps) > 0:  # a later value stands in for each missing starting value
        white_noise = (0, 0, 0, 0, 1)
        _, variances = innovations(np.zeros(0), white_noise, np.zeros((1, len(status))), gaps)
        status[(variances > DIFFUSE_VARIANCE / 100) & (status == OBSERVED)] = USED_UP
    return gaps
