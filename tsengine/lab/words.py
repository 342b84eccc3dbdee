"""A process in words: its name, its equation, and whether it is stationary."""

import numpy as np

from tsengine.lab.process import ROUNDING, Harmonic, Process
from tsengine.models.arima.spec import Spec, backshift_equation
from tsengine.resources import toml_beside
from tsengine.wording import listing, number

WORDS = toml_beside(__file__)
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
    extras = _parts_of_mean(process)
    if extras:
        return f"{_noise_name(process.spec)} plus {listing(extras)}"
    return _noise_name(process.spec)


def _parts_of_mean(process: Process) -> list[str]:
    parts = {"drift" if process.sums else "trend": process.drift, "seasonal pattern": process.swing}
    return [part for part, size in parts.items() if size]


def _noise_name(spec: Spec) -> str:
    p, d, q = spec.order
    if spec.order == (0, 1, 0) and not any(spec.seasonal):
        return "random walk"
    if d or any(spec.seasonal):
        return spec.orders_name
    if p and q:
        return f"ARMA({p},{q})"
    if p:
        return f"AR({p})"
    return f"MA({q})" if q else "white noise"


def described(process: Process) -> str:
    """Name the process together with the values of its parameters."""
    values = {"θ": process.angle} if isinstance(process, Harmonic) else {}
    for term in SYMBOLS:
        coefficients = getattr(process, term)
        values |= zip(symbols(term, len(coefficients)), coefficients, strict=True)
    fixed = {"drift": process.drift, "seasonal amplitude": process.swing}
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
    order = len(process.polynomials[1]) - 1
    if isinstance(process, Harmonic):
        case = "harmonic"
    elif root > 1:
        case = "explosive"
    elif root == 1:
        case = "unit_root_and_drift" if process.drift else "unit_root"
    elif not process.stationary:
        case = "moving_mean"
    elif root:
        case = "autoregressive"
    else:
        case = "moving_average" if order else "white_noise"
    moves = listing(f"a {part}" for part in _parts_of_mean(process))
    return WORDS["verdicts"][case].format(root=number(root), order=order, moves=moves)


def remarks(process: Process) -> list[str]:
    """List the notes that help to read the correlogram of this process."""
    cases = []
    if isinstance(process, Harmonic):
        cases.append("harmonic")
    if not process.stationary:
        cases.append("moving_mean" if process.stable else "unstable")
    if process.cancelled.any():
        cases.append("cancelled")
    elif np.any(abs(process.roots["MA"]) > 1 - ROUNDING):
        cases.append("not_invertible")
    return [WORDS["remarks"][case] for case in cases]


def cut_short(kept: int, wanted: int) -> list[str]:
    """Return a note if an explosive path was stopped early."""
    if kept < wanted:
        return [f"The path stops at step {kept} of {wanted}, before its values pass a trillion."]
    return []
