import streamlit as st

from tsengine.app.content import data
from tsengine.app.ui import controls, frame, loading, show
from tsengine.app.ui.forms import (
    bank,
    computed,
    files,
    frequency,
    peers,
    selection,
    sources,
    wording,
)
from tsengine.data.files import FileData

study = frame.begin("data")
dataset = study.dataset
source = study.analysis.source
page = data.page(study)
top, main, side = frame.layout(1.85)

show.heading(page, top)

with main:
    show.panel(page.panels["series"].items)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selection.dates(study)
        selection.periods(study)
        frequency.control(study)
        controls.reset("first", "last", "periods", "coarser")
        controls.reset("blanked", "trusted", label="Review possible typing errors")
    bank.offers(study)
    show.notes(page.notes)
    wording.button("Edit the name and unit", "data")
    if dataset.credit:
        st.caption(f"Source: {show.plain(dataset.credit)}")

with side:
    with st.container():
        selection.series(study)
    if computed.is_open():
        computed.form(study)
    else:
        computed.buttons(study)
        sources.picker(source, loading.request)

if isinstance(dataset, FileData):
    with st.expander("How the file was read", expanded=True):
        files.reading(source, dataset, loading.request_instead)

peers.tables(study)
show.values(page)
