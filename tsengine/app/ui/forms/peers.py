"""The Data page's tables of all the countries, or other peers, side by side."""

import pandas as pd
import streamlit as st

from tsengine.app.analysis import peers
from tsengine.app.analysis.study import Study
from tsengine.app.content.rounding import number_format
from tsengine.app.export.sheets import as_csv, without_formulas
from tsengine.app.ui import downloads, show
from tsengine.app.ui.forms.compare import measure_picker
from tsengine.data.bank import BankData

NOTE = (
    "The change is blank if the figure ten years earlier is missing. Series with several values a "
    "year show the total or the average of each complete year."
)


def tables(study: Study) -> None:
    data = study.dataset
    if len(data) > 1 and data.measures:
        noun = "countries" if isinstance(data, BankData) else "series"
        with show.details(f"All the {noun} side by side") as box, show.guard():
            if box.open:
                _tables(study)


def _tables(study: Study) -> None:
    """Show the latest value of every measure, and then one measure by year."""
    data = study.dataset
    latest = peers.latest(study)
    if latest.empty:
        st.caption("These tables need at least one complete year of dated values.")
        return
    st.caption(f"The latest values. {NOTE}")
    formats = {}
    for position, ((_, heading), column) in enumerate(latest.items(), 1):
        spec = {"Latest": number_format(column), "Year": "d"}.get(heading, "+,.1f")
        formats[position] = st.column_config.NumberColumn(format=f"%{spec}")
    safe = without_formulas(latest, show.WORD_JOINER)
    st.dataframe(safe, column_config=formats, placeholder="", alt="The latest values")
    flat = latest.set_axis([": ".join(filter(None, pair)) for pair in latest], axis=1)
    _download("Download the latest values", flat, data.credit, "latest_values.csv")

    measure = data.subjects[study.key].measure
    if measure in data.measures:
        measure_picker(study, measure)
        table = peers.by_year(study, measure).rename(columns=str)
        st.caption(f"{show.plain(measure) or 'The values'} by year")
        show.table(table, "The values by year")
        named = table.assign(Measure=measure) if measure else table
        _download("Download the values by year", named, data.credit, "values_by_year.csv")


def _download(label: str, table: pd.DataFrame, credit: str, name: str) -> None:
    with st.container(width=260):
        downloads.button(label, name, lambda: as_csv(table, credit), name)
