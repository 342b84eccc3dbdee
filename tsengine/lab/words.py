"""A process in words: its name, its equation, and whether it is stationary."""

import numpy as np

from tsengine.lab.process import ROUNDING, Harmonic, Process
from tsengine.models.arima.equation import written
from tsengine.wording import listing, number

SYMBOLS = {"ar": "φ", "ma": "θ", "sar": "Φ", "sma": "Θ"}


def symbols(term: str, count: int) -> list[str]:
    """φ alone, or φ₁, φ₂…"""
    lowered = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
    return [SYMBOLS[term] + str(i + 1).translate(lowered) * (count > 1) for i in range(count)]


def name(process: Process) -> str:
    if isinstance(process, Harmonic):
        return "random harmonic"
    p, d, q = process.spec.order
    short = {(0, 0, 0): "white noise", (0, 1, 0): "random walk"}
    if p or q:
        short[p, 0, q] = f"ARMA({p},{q})" if p and q else f"AR({p})" if p else f"MA({q})"
    noise = None if any(process.spec.seasonal) else short.get((p, d, q))
    extras = ["drift" if d else "trend"] * bool(process.drift) + ["season"] * bool(process.swing)
    return (noise or process.spec.orders_name) + f" plus {listing(extras)}" * bool(extras)


def described(process: Process) -> str:
    """The name, with every value."""
    values = {"θ": process.angle} if isinstance(process, Harmonic) else {}
    for term in SYMBOLS:
        coefficients = getattr(process, term)
        values |= zip(symbols(term, len(coefficients)), coefficients, strict=True)
    fixed = {"drift": process.drift, "seasonal swing": process.swing}
    values |= {label: value for label, value in fixed.items() if value}
    listed = listing([f"{label} = {number(value)}" for label, value in values.items()], 10)
    return name(process) + f" with {listed}" * bool(listed)


def equation(process: Process) -> str:
    """LaTeX."""
    if isinstance(process, Harmonic):
        return rf"y_t = A \cos {process.angle:g} t + B \sin {process.angle:g} t"
    trend = rf"{process.drift:g}\,t + " * bool(process.drift)
    wave = rf"{process.swing:g} \sin(2 \pi t / {process.season}) + " * bool(process.swing)
    noise = written(process.spec, process.coefficients, 1, "u_t" if trend or wave else "y_t")
    return rf"y_t = {trend}{wave}u_t, \qquad {noise}" if trend or wave else noise


def verdict(process: Process) -> str:
    """Whether it is stationary, and why."""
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
        return (
            "Not stationary: an AR root lies on the unit circle, so a shock never fades "
            "and the variance keeps growing." + " The mean drifts too." * bool(process.drift)
        )
    if not process.stationary:
        moves = ["a trend"] * bool(process.drift) + ["the season"] * bool(process.swing)
        return (
            f"Not stationary: the mean follows {listing(moves)}. The noise around it is stationary."
        )
    if root:
        return (
            "Stationary: every inverse AR root lies inside the unit circle "
            f"(largest modulus {number(root)}), so a shock fades."
        )
    if memory := len(process.polynomials[1]) - 1:
        return (
            f"Stationary, as every moving average is: a shock leaves no trace beyond lag {memory}."
        )
    return "Stationary: each value is a fresh shock, unrelated to all the others."


def remarks(process: Process) -> list[str]:
    """What else a correlogram of this process needs said."""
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


def cut_short(kept: int, wanted: int) -> str:
    return f"Stopped at step {kept} of {wanted}, before values pass a trillion." * (kept < wanted)
