"""A process in words: its name, its equation, and whether it is stationary."""

import numpy as np

from tsengine.lab.process import ROUNDING, Harmonic, Process
from tsengine.models.arima.spec import Spec, backshift_equation
from tsengine.wording import listing, number

SYMBOLS = {"ar": "φ", "ma": "θ", "sar": "Φ", "sma": "Θ"}
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def symbols(term: str, count: int) -> list[str]:
    """Return the symbols of a term's coefficients: φ alone, or φ₁, φ₂ and so on."""
    if count == 1:
        return [SYMBOLS[term]]
    return [SYMBOLS[term] + str(lag).translate(SUBSCRIPTS) for lag in range(1, count + 1)]


def name(process: Process) -> str:
    if isinstance(process, Harmonic):
        return "random harmonic"
    extras = []
    if process.drift:
        extras.append("drift" if process.sums else "trend")
    if process.swing:
        extras.append("season")
    if extras:
        return f"{_noise_name(process.spec)} plus {listing(extras)}"
    return _noise_name(process.spec)


def _noise_name(spec: Spec) -> str:
    p, d, q = spec.order
    if any(spec.seasonal):
        return spec.orders_name
    if spec.order == (0, 1, 0):
        return "random walk"
    if d:
        return spec.orders_name
    if p and q:
        return f"ARMA({p},{q})"
    if p:
        return f"AR({p})"
    if q:
        return f"MA({q})"
    return "white noise"


def described(process: Process) -> str:
    """Name the process together with the values of its parameters."""
    values = {"θ": process.angle} if isinstance(process, Harmonic) else {}
    for term in SYMBOLS:
        coefficients = getattr(process, term)
        values |= zip(symbols(term, len(coefficients)), coefficients, strict=True)
    fixed = {"drift": process.drift, "seasonal swing": process.swing}
    values |= {label: value for label, value in fixed.items() if value}
    listed = listing([f"{label} = {number(value)}" for label, value in values.items()], 10)
    return f"{name(process)} with {listed}" if listed else name(process)


def equation(process: Process) -> str:
    """Write the equation of the process in LaTeX."""
    if isinstance(process, Harmonic):
        return rf"y_t = A \cos {process.angle:g} t + B \sin {process.angle:g} t"
    mean = ""
    if process.drift:
        mean += rf"{process.drift:g}\,t + "
    if process.swing:
        mean += rf"{process.swing:g} \sin(2 \pi t / {process.season}) + "
    if not mean:
        return backshift_equation(process.spec, process.coefficients, 1, "y_t")
    noise = backshift_equation(process.spec, process.coefficients, 1, "u_t")
    return rf"y_t = {mean}u_t, \qquad {noise}"


def verdict(process: Process) -> str:
    """Say whether the process is stationary, and why."""
    root = process.largest_root
    if isinstance(process, Harmonic):
        return (
            "Stationary, though every path is a perfect wave: "
            "its height and phase are random, so no time differs from any other."
        )
    if root > 1:
        return (
            f"Not stationary, but explosive: an inverse AR root of modulus {number(root)} "
            "lies outside the unit circle, so a shock grows without limit."
        )
    if root == 1:
        unit_root = (
            "Not stationary: an AR root lies on the unit circle, so a shock never fades "
            "and the variance keeps growing."
        )
        return f"{unit_root} The mean drifts too." if process.drift else unit_root
    if not process.stationary:
        moves = []
        if process.drift:
            moves.append("a trend")
        if process.swing:
            moves.append("the season")
        return (
            f"Not stationary: the mean follows {listing(moves)}. The noise around it is stationary."
        )
    if root:
        return (
            "Stationary: every inverse AR root lies inside the unit circle "
            f"(largest modulus {number(root)}), so a shock fades."
        )
    _, ma = process.polynomials
    order = len(ma) - 1
    if order:
        return (
            f"Stationary, as every moving average is: a shock leaves no trace beyond lag {order}."
        )
    return "Stationary: each value is a fresh shock, unrelated to all the others."


def remarks(process: Process) -> list[str]:
    """List the notes that help to read the correlogram of this process."""
    if isinstance(process, Harmonic):
        return [
            "The ACF is cos θk, and never dies away. Two values fix all the rest, so the true PACF "
            "ends at lag 2. Its roots are on the unit circle, but there are no shocks to pile up."
        ]
    notes = []
    if not process.stable:
        notes.append("There is no true ACF: correlations depend on the time, not the lag alone.")
    elif not process.stationary:
        notes.append("No true ACF is drawn: the sample ACF mixes the moving mean with the noise.")
    if process.cancelled.any():
        notes.append("An MA root cancels an AR root, so the process is simpler than its equation.")
    elif np.any(abs(process.roots["MA"]) > 1 - ROUNDING):
        notes.append("It is not invertible: an inverse MA root is on or outside the unit circle.")
    return notes


def cut_short(kept: int, wanted: int) -> list[str]:
    """Return a note if an explosive path was stopped early."""
    if kept < wanted:
        return [f"Stopped at step {kept} of {wanted}, before values pass a trillion."]
    return []
