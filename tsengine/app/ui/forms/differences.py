"""Controls for the transform and the differences."""

from tsengine.app.analysis.study import Study
from tsengine.app.ui import controls
from tsengine.app.ui.controls import COUNTS

TRANSFORMS = {"none": "None", "log": "Log", "box-cox": "Box–Cox", "logit": "Logit (for shares)"}


def transform(study: Study) -> None:
    automatic = f"Automatic ({study.recommended('transform').transform.name})"
    if controls.pick("Transform", "transform", TRANSFORMS, automatic) == "box-cox":
        label = "λ (estimated)" if study.analysis.model.power is None else "λ"
        controls.slider(label, "power", study.transform.power)


def counts(study: Study) -> None:
    d = study.recommended("d").differences[0]
    controls.buttons("Differences (d)", "d", COUNTS, f"Auto: {d}")
    if study.seasons.lag > 1:
        big_d = study.recommended("seasonal_d").differences[1]
        controls.buttons("Seasonal differences (D)", "seasonal_d", COUNTS, f"Auto: {big_d}")
