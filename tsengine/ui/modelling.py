"""Controls for the transform, the differences and ARIMA's orders."""

from typing import Any

import streamlit as st

from tsengine.analysis.choices import MOST_ORDINARY, MOST_SEASONAL
from tsengine.analysis.study import Study
from tsengine.explore.transforms import LAMBDA_RANGE
from tsengine.models.arima.spec import Spec
from tsengine.ui import controls

TRANSFORMS = {"none": "None", "log": "Log", "box-cox": "Box–Cox"}


def transform(study: Study) -> None:
    automatic = f"Automatic ({study.recommended('transform').transform.name})"
    if controls.pick("Transform", "transform", TRANSFORMS, automatic) == "box-cox":
        label = "λ (estimated)" if study.analysis.model.power is None else "λ"
        low, high = LAMBDA_RANGE
        controls.bound(
            st.slider, label, "power", study.transform.power, min_value=low, max_value=high
        )


def differences(study: Study) -> None:
    counts = {0: "0", 1: "1", 2: "2"}
    d = study.recommended("d").differences[0]
    controls.buttons("Differences (d)", "d", counts, f"Auto: {d}")
    if study.seasons.lag > 1:
        big_d = study.recommended("seasonal_d").differences[1]
        controls.buttons("Seasonal differences (D)", "seasonal_d", counts, f"Auto: {big_d}")


def choices_for(spec: Spec) -> dict[str, Any]:
    return {"orders": spec.shape[:4], "constant": spec.constant}


def orders(study: Study, spec: Spec) -> None:
    """They show the model in use, and changing one makes it the user's own."""
    current = spec.shape[:4]
    labels = ["AR (p)", "MA (q)", "Seas. AR (P)", "Seas. MA (Q)"]
    for i, label in enumerate(labels[: 4 if study.seasons.lag > 1 or any(current[2:]) else 2]):
        if i % 2 == 0:
            columns = st.columns(2)
        with columns[i % 2]:
            controls.pick(
                label,
                f"order {i}",
                {n: str(n) for n in range(1 + (MOST_ORDINARY if i < 2 else MOST_SEASONAL))},
                shown=current[i],
                changes=lambda n, i=i: (
                    choices_for(spec) | {"orders": (*current[:i], n, *current[i + 1 :])}
                ),
            )
    if spec.differences <= 1:
        controls.bound(
            st.checkbox,
            f"With {spec.constant_name}",
            "constant",
            spec.constant,
            lambda constant: choices_for(spec) | {"constant": constant},
        )
