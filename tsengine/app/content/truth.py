"""A simulation's true values, beside their estimates."""

import pandas as pd

from tsengine.app.analysis.lab_source import truth
from tsengine.app.analysis.study import Study
from tsengine.blocks import COEFFICIENT_HEADINGS, Blocks, Table, Text
from tsengine.lab.series import Truth


def true_values(study: Study) -> Blocks:
    known = truth(study.analysis.source, study.analysis.lab)
    if known:
        yield Text("heading", f"The true process: {known.model}")
        yield Table("True values", _beside_estimates(study, known))


def _beside_estimates(study: Study, known: Truth) -> pd.DataFrame:
    """Estimates are matched by name only where they are of the same thing as the true values."""
    table = pd.DataFrame({"True value": pd.Series(known.values, dtype=float)})
    arima = study.fit.inner_arima
    same_series = not (study.modelled.transform or study.analysis.selection.derived)
    if not (same_series and arima and arima.problem.differences[:2] == known.differences):
        return table
    found = study.fit.lead.coefficients[["estimate", "std_error"]]
    found = found.rename(columns=COEFFICIENT_HEADINGS)
    found.loc["σ", "Estimate"] = arima.sigma2**0.5
    return table.join(found, how="outer").fillna({"True value": 0.0})
