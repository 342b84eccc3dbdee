import streamlit as st

from tsengine.analysis import findings
from tsengine.charts.explore import series_chart
from tsengine.data.files import FileData
from tsengine.ui import bank, controls, files, frame, selection, show, sources, state

study = frame.begin("data")
data, source = study.dataset, study.analysis.source
top, main, side = frame.layout(2.2)

with top:
    sources.failure()
    if isinstance(data, FileData) and data.reading.unread:
        show.warnings([findings.of_unread(data.reading)])
show.finding(findings.of_data(study), top)

with main:
    show.chart(series_chart(study.y, study.unit, data.label(study.key), study.companions))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selection.dates(study)
        selection.periods(study)
        selection.frequency(study)
        controls.reset("first", "last", "periods", "coarser")
    bank.offers(study)
    if isinstance(data, FileData):
        st.caption(f"Read as: {show.plain(data.reading.describe(data[study.key]))}.")
    show.notes(findings.on_data(study))
    if data.credit:
        st.caption(f"Source: {show.plain(data.credit)}")

with side:
    chooser = st.container()
    sources.picker(source, state.request)
    with chooser:
        selection.series(study)

if isinstance(data, FileData):
    with st.expander("How the file was read", expanded=True):
        files.reading(source, data, state.request)

with show.details("The values") as values:
    if values.open:
        show.table(study.y.to_frame("Value"), "The series' values")
