"""The table of the models that a search tried, each fitted as `arima` would fit it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tsengine.compiled.hessian import in_units
from tsengine.compiled.optimiser import AR_ROOT, MA_ROOT, NO_STANDARD_ERRORS, SOUND
from tsengine.models.arima.estimate import solve
from tsengine.models.arima.fit import EXACT_SQUARES
from tsengine.models.arima.problem import Design, Problem
from tsengine.models.arima.spec import Spec
from tsengine.models.likelihood import CRITERIA, penalty

REASONS = {
    SOUND: "",
    AR_ROOT: "An AR root is on or near the unit circle: it may need one more difference",
    MA_ROOT: "An MA root is on or near the unit circle",
    NO_STANDARD_ERRORS: "Its standard errors are not finite: some terms cancel",
}


def ranked_table(problem: Problem, specs: Sequence[Spec], criterion: str) -> pd.DataFrame:
    """Sound models by the criterion, then those set aside."""
    designs = {constant: problem.design(constant) for constant in {spec.constant for spec in specs}}
    table = pd.DataFrame([_row(problem, designs[spec.constant], spec) for spec in specs])
    is_set_aside = table["Set aside"] != ""
    order = np.lexsort([table[CRITERIA[criterion]], is_set_aside])
    return table.iloc[order].reset_index(drop=True)


def _row(problem: Problem, design: Design, spec: Spec) -> dict[str, Any]:
    deviance, verdict = _deviance_and_verdict(problem, design, spec)
    coefficients = spec.arma_count + len(design.names)
    scores = {
        label: deviance + penalty(name, coefficients, problem.observations)
        for name, label in CRITERIA.items()
    }
    reason = REASONS[verdict]
    if verdict == MA_ROOT and spec.differences > 0:
        reason += ": a sign of over-differencing"
    return {"Model": spec.name, **scores, "Set aside": reason, "spec": spec}


def _deviance_and_verdict(problem: Problem, design: Design, spec: Spec) -> tuple[float, int]:
    if design.fits_exactly:
        return -math.inf, SOUND
    free, squares, verdict = solve(problem, design, spec)
    if squares < EXACT_SQUARES:
        return -math.inf, verdict
    if verdict == SOUND:
        _, covariance, _, _ = in_units(
            free, spec.shape, design.columns, problem.gaps, design.triangle, problem.observations
        )
        if not np.isfinite(covariance).all():
            verdict = NO_STANDARD_ERRORS
    return design.offset + problem.observations * math.log(squares), verdict
