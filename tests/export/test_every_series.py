"""Every example and every awkward series, through all four exports."""

import re

import pandas as pd
import plotly.graph_objects as go
import pytest

from tests.export.studies import page, run_python, sheets, study, uploaded
from tests.series import AWKWARD
from tsengine.app.content.brief import brief
from tsengine.app.export.contents import contents
from tsengine.app.export.r_script import r_script
from tsengine.app.export.workbook import workbook
from tsengine.blocks import Text
from tsengine.data.examples import EXAMPLES


@pytest.mark.parametrize("name", [*EXAMPLES, *(f"awkward: {name}" for name in AWKWARD)])
def test_all_four_exports(name, in_empty_folder):
    awkward = AWKWARD.get(name.removeprefix("awkward: "))
    ours = study(name) if awkward is None else uploaded(awkward.to_frame("y"))
    body, r = page(ours), r_script(ours)
    alts = [figure["aria-label"] for figure in body("figure")]
    for text in (body.get_text(" "), r, *alts):
        assert not re.search(r"\b(nan|NaN|inf|NaT|None)\b", text)
    summary = ours.fit.summary(ours.modelled.transform)
    stated = [block for block in summary if isinstance(block, Text) and block.kind == "equation"]
    equations = body(class_="equation")  # not every model has one
    assert len(equations) == len(stated)
    assert not any(re.search(r"[\\{}^_]", equation.text) for equation in equations)
    charts = [x for items in contents(ours).values() for x in items if isinstance(x, go.Figure)]
    assert 1 + len(charts) == len(alts) >= 5  # the brief has the fan
    charts.append(brief(ours).fan)
    assert all(any(pd.Series(trace.y).count() for trace in chart.data) for chart in charts)
    pd.testing.assert_frame_equal(run_python(ours)["table"], ours.forecast_table)
    assert len(sheets(workbook(ours))["Forecast"]) == 1 + ours.horizon
    if ours.common_assumptions.kind == "sparse":
        assert r.endswith("no equivalent of Intermittent demand.\n")
    else:
        assert r.endswith("print(result)\n")
