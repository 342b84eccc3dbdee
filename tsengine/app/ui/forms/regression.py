"""The controls within a regression's tabs."""

from dataclasses import replace

import streamlit as st

from tsengine.app.analysis.study import Study
from tsengine.app.content.regression import tested_terms
from tsengine.app.ui import controls
from tsengine.app.ui.forms import selection
from tsengine.models.lead import regression_of
from tsengine.models.terms import Regressor


def joint_test(study: Study) -> None:
    regression = regression_of(study.fit)
    if regression is None or len(regression.terms) < 2:
        return
    terms = {
        term.label: replace(term, name=None) if isinstance(term, Regressor) else term
        for term in regression.terms
    }
    controls.bound(
        st.multiselect,
        "Test together",
        "tested",
        [term.label for term in tested_terms(study)],
        lambda labels: {"tested": tuple(terms[label] for label in labels)},
        options=list(terms),
        placeholder="Choose terms",
    )


def chow_test(study: Study) -> None:
    dates = selection.date_names(study.y.index)
    is_sample = len(study.y) > len(dates)  # so any other date may be typed
    chosen = study.analysis.view.break_date
    if chosen:
        dates.setdefault(chosen, chosen)
    label = "Test for a break at"
    controls.pick(label, "break_date", dates, "Any date", accept_new_options=is_sample, width=280)
