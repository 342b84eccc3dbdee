"""Refit the calibration constants: python -m tests.benchmarks.refit [WORLDBANK.csv]

Only the tuning half is used: every other series of the benchmark's five groups. Nelder–Mead
minimises the groups' mean log interval score, with a penalty where a group's coverage is off. The
factor for one model is fitted last, on the ARIMA and ETS members alone. The optimum is flat: a
rerun moves a constant by up to 0.06.

Copy the result into tsengine/automatic/constants.py.
"""

import sys

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import stdtrit

from tests.benchmarks.holdouts import BAND_ENDS, band_scores, cases
from tsengine.automatic import band_width
from tsengine.automatic.band_width import ErrorStatistics
from tsengine.automatic.constants import Constants
from tsengine.automatic.units import in_original_units
from tsengine.explore.transforms import automatic_transform
from tsengine.models.combination import combination

START = Constants(0.75, 0.25, 1.0, 0.25, 2.0, 0.5, 1.0)
TAIL_WEIGHTS = np.linspace(1e-3, 0.5, 200)
T_QUANTILES = [stdtrit(1 / TAIL_WEIGHTS, p) for p in BAND_ENDS]
RANGE_80, RANGE_95 = (78.0, 84.0), (93.75, 96.75)  # a group's coverage, without a penalty


def terms(case, fit, transform):
    """All that the constants act on, a row for each held-out value."""
    horizon, seen = len(case.test), band_width.error_statistics(fit)
    textbook = fit.forecast(horizon).distribution
    y = pd.Series(case.train)
    median = in_original_units(band_width.calibrated(fit, horizon), y, transform).centre.to_numpy()
    return pd.DataFrame(
        {
            "group": case.group,
            "actual": case.test,
            "scale": case.scale,
            "weight": 1 / horizon,
            "step": np.arange(1, horizon + 1),
            "model_variance": band_width.model_error_variance(textbook, seen),
            "centre": np.log(median) if transform else textbook.location,
            "spread": textbook.scale,
            "floor": 0.0 if y.min() >= 0 else -np.inf,
            "logged": bool(transform),
            **seen._asdict(),
        }
    )


def collect(sample):
    """The terms of the combination, and of its ARIMA and ETS members on their own."""
    combined, alone = [], []
    for case in sample:
        y = pd.Series(case.train)
        transform = automatic_transform(y, case.period)
        fit = combination(transform.apply(y), case.period)
        combined.append(terms(case, fit, transform))
        alone += [terms(case, member.fit, transform) for member in fit.members[:2]]
    return pd.concat(combined), pd.concat(alone)


def scorer(table, alone):
    """A function from constants to the three band scores of each group."""
    t, groups = {name: table[name].to_numpy() for name in table}, table["group"].factorize()[0]
    seen = ErrorStatistics(*(t[name] for name in ErrorStatistics._fields))
    median = np.exp(np.where(t["logged"], t["centre"], 0.0))
    weights = t["weight"] / np.bincount(groups, t["weight"])[groups]

    def score(constants):
        parts = band_width.band_variances(
            t["spread"], t["step"], t["model_variance"], alone, seen, constants
        )
        tail, ends = 1 / band_width.band_degrees_of_freedom(seen, constants), []
        for quantiles in T_QUANTILES:
            spread = np.sqrt(sum(parts)) * np.interp(tail, TAIL_WEIGHTS, quantiles)
            # After the log, a band goes on along the tangent above its median.
            logged = median * np.where(spread > 0, 1 + spread, np.exp(np.minimum(spread, 0)))
            plain = np.maximum(t["centre"] + spread, t["floor"])
            ends.append(np.where(t["logged"], logged, plain))
        rows = band_scores(t["actual"], t["scale"], *ends)
        return np.array([np.bincount(groups, weights * row) for row in rows])

    return score


def loss(scores):
    """The mean log interval score of the groups, plus a penalty for coverage that is off."""
    interval, cover80, cover95 = scores
    off = abs(cover80 - cover80.clip(*RANGE_80)) / 2 + abs(cover95 - cover95.clip(*RANGE_95))
    return np.log(interval).mean() + 0.05 * off.sum()


def tuned(score, constants, names):
    def changed(logs):
        return constants._replace(**dict(zip(names, np.exp(logs).tolist(), strict=True)))

    logs = np.log([getattr(constants, name) for name in names])
    for _ in range(4):  # coverage moves in steps, on which a simplex collapses early
        simplex = logs + np.vstack([0 * logs, 0.3 * np.eye(len(logs))])
        options = {"initial_simplex": simplex, "xatol": 0.01, "fatol": 1e-4}
        logs = minimize(
            lambda x: loss(score(changed(x))), logs, method="Nelder-Mead", options=options
        ).x
    return changed(logs)


if __name__ == "__main__":
    combined, alone = collect(cases(*sys.argv[1:])[::2])
    shared = [name for name in START._fields if name != "alone"]
    constants = tuned(scorer(combined, False), START, shared)
    constants = tuned(scorer(alone, True), constants, ["alone"])
    print({name: round(value, 2) for name, value in constants._asdict().items()})
