"""Maximum likelihood estimation of an ETS model's smoothing weights and initial state."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd

from tsengine.compiled.ets import estimate_jointly, filter_states
from tsengine.data.series import filled, is_constant, require_positive
from tsengine.errors import AnalysisError
from tsengine.models.base import gap_notes
from tsengine.models.ets.fit import EtsFit
from tsengine.models.ets.form import Form

Weights = dict[str, float]  # those of alpha, beta, gamma and phi that are not to be estimated
MOST_VALUES = 5000  # older values have next to no weight in the forecast
PERFECT_FIT = 1e-20  # a mean squared error, as a share of the variance, that is only rounding
MARGIN = 1e-5  # an estimated weight stays this far inside its range
LOWEST_PHI = 0.8  # both as in R
HIGHEST_PHI = 0.98
# The optimiser's starting points: α, then β and γ as shares of their ranges, then φ. The likelihood
# often has several maxima, and many lie on the edges of those ranges.
STARTING_WEIGHTS = [
    (0.3, 0.1, 0.1, 0.95),
    (0.02, 0.02, 0.01, 0.95),
    (0.8, 0.5, 0.3, 0.85),
    (0.9, 0.9, 0.9, 0.8),
    (0.0, 0.0, 0.0, 0.98),
    (0.5, 0.0, 0.0, 0.98),
    (0.1, 1.0, 0.0, 0.9),
    (1.0, 1.0, 0.0, 0.85),
    (0.3, 0.0, 0.5, 0.98),
    (0.1, 0.03, 0.9, 0.98),
]


def fit_ets(
    y: pd.Series, form: Form, notes: tuple[str, ...] = (), fixed: Weights | None = None
) -> EtsFit:
    """Fit one form to a checked series. Fixed weights that the form lacks are ignored."""
    if form.multiplies_errors:
        require_positive(y, form.name)
    fixed = form.own_weights(fixed or {})
    values = filled(y.to_numpy(), form.period)[-MOST_VALUES:]
    seen = ~np.isnan(y.to_numpy()[-MOST_VALUES:])
    skipped = len(y) - len(values)
    if skipped:
        notes += (f"To save time, ETS is fitted to the last {MOST_VALUES:,} values.",)
    count = int(np.count_nonzero(seen))
    if count <= form.size:
        raise AnalysisError(
            f"{form.name} has {form.size} parameters, so it needs more values than that, and "
            f"the series has {count}. Choose a simpler model."
        )

    origin = 0.0 if form.multiplies_errors else values[-1]
    unit = values.std() or 1.0
    standard = (values - origin) / unit
    if is_constant(values):
        standard = np.full(len(values), standard[-1])
    model = _estimate_jointly(standard, form, fixed)
    errors, states = filter_states(model, standard, form.multiplies_season)

    # An error's scale is one unit, or the fitted value where errors multiply.
    scales = (standard - errors)[seen] if form.multiplies_errors else np.ones(count)
    if not (scales > 0).all():
        raise AnalysisError(f"{form.name} gives fitted values of zero or less. Use another model.")
    squares = float(np.sum((errors[seen] / scales) ** 2))
    if squares < PERFECT_FIT * count:
        squares = 0.0
        errors = np.zeros_like(errors)
    loglik = -count / 2 * math.log(max(squares, PERFECT_FIT * count)) - np.log(unit * scales).sum()
    variance = squares / (count - form.size)  # as in R, fixed weights count here
    states *= [unit, unit, 1.0 if form.multiplies_season else unit]
    states[:, 0] += origin
    alpha, beta, gamma, phi = model[:4].tolist()
    return EtsFit(
        y=y,
        form=form,
        alpha=alpha,
        beta=beta,
        gamma=gamma,
        phi=phi,
        states=states,
        errors=np.append(np.full(skipped, np.nan), np.where(seen, unit * errors, np.nan)),
        sigma2=variance if form.multiplies_errors else unit**2 * variance,
        loglik=float(loglik),
        estimated=form.size - len(fixed),
        observations=count,
        notes=notes + gap_notes(y),
    )


def fit_candidates(
    y: pd.Series, forms: list[Form], notes: tuple[str, ...] = (), fixed: Weights | None = None
) -> list[EtsFit]:
    """Fit the forms that suit the series, and sort them by AICc. If none does, try the simplest."""
    count = np.count_nonzero(~np.isnan(y.to_numpy()[-MOST_VALUES:]))
    fits = []
    for form in forms:
        if count > form.size + 2:
            with suppress(AnalysisError):  # as for multiplicative errors around zero
                fits.append(fit_ets(y, form, notes, fixed))
    if not fits:
        return [fit_ets(y, min(forms, key=lambda form: form.size), notes, fixed)]
    return sorted(fits, key=lambda fit: fit.aicc)


def _estimate_jointly(values: np.ndarray, form: Form, fixed: Weights) -> np.ndarray:
    """Optimise the weights and the initial state together, within their bounds."""
    start = _initial_state(values, form)
    free = (-np.inf, np.inf)
    slope = free if form.trended else (0.0, 0.0)
    bounds = [*_weight_bounds(form, fixed), free, slope, *[free] * (form.period - 1)]
    lower, upper = np.array(bounds).T.copy()
    guesses = np.array([[*weights, *start] for weights in STARTING_WEIGHTS]).clip(lower, upper)
    problem = lower, upper, values, form.multiplies_errors, form.multiplies_season
    return estimate_jointly(guesses, problem)


def _weight_bounds(form: Form, fixed: Weights) -> list[tuple[float, float]]:
    """Return the bounds of α, β, γ and φ, which are equal for a weight that is fixed or absent."""
    lowest_alpha = max(MARGIN, fixed.get("beta", 0.0))
    highest_alpha = max(lowest_alpha, min(1 - MARGIN, 1 - fixed.get("gamma", 0.0)))
    bounds = {"alpha": (lowest_alpha, highest_alpha), "phi": (1.0, 1.0)}
    if form.trended:
        bounds["beta"] = (MARGIN, 1 - MARGIN)
    if form.period > 1:
        bounds["gamma"] = (MARGIN, 1 - MARGIN)
    if form.damped:
        bounds["phi"] = (LOWEST_PHI, HIGHEST_PHI)
    bounds |= {name: (weight, weight) for name, weight in fixed.items()}
    return [bounds.get(name, (0.0, 0.0)) for name in ("alpha", "beta", "gamma", "phi")]


def _initial_state(values: np.ndarray, form: Form) -> np.ndarray:
    """Guess the initial level, the slope, and every season but the last."""
    cycles = values[: len(values) // form.period * form.period].reshape(-1, form.period)
    means = cycles.mean(axis=1, keepdims=True)
    season = (cycles / means if form.multiplies_season else cycles - means).mean(axis=0)
    if form.multiplies_errors and not form.multiplies_season:
        season *= min(1.0, means[0, 0] / means.mean())  # or early fitted values could be negative
    level = values[: max(form.period, 3)].mean()
    return np.array([level, 0.0, *season[:-1]])
