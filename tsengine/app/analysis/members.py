"""The forecast of each model that a combination averages."""

from dataclasses import replace

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.automatic.units import as_assumed
from tsengine.results.distributions import as_student_t


def member_centres(study: Study) -> list[pd.Series]:
    """Each takes the combination's place on the way back to the series' units, so they compare."""
    modelled = study.modelled
    steps = study.horizon + modelled.assumptions.skipped
    combined = study.fit.forecast(steps)
    found = []
    for member in study.fit.averaged:
        location = member.fit.forecast(steps).distribution.centre
        alone = replace(as_student_t(combined.distribution), location=location)
        forecast = replace(combined, distribution=alone)
        found.append(as_assumed(forecast, modelled.assumptions, modelled.transform).mean)
    return found
