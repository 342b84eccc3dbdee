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
    "A change is in percentage points for a rate or share, and is blank if the earlier year is "
    "missing. Series with several values a year show the total or average of each complete year."
)


def tables(study: Study) -> None:
    data = study.dataset
    if len(data) > 1 and data.measures:
        noun = "countries" if isinstance(data, BankData) else "series"
        with show.details(f"All the {noun} side by side") as box, show.guard():
            if box.open:
                _latest(study)
                _by_year(study)


def _latest(study: Study) -> None:
    table = peers.latest(study)
    formats: dict = {}
    for position, ((_, heading), column) in enumerate(table.items(), 1):
        spec = {"Latest": _rounding(column), "Year": "%d"}.get(heading, "%+,.1f")
        formats[position] = st.column_config.NumberColumn(format=spec)
    safe = without_formulas(table, show.WORD_JOINER)
    st.dataframe(safe, column_config=formats, placeholder="", alt="The latest values")
    st.caption(NOTE)
    table.columns = [": ".join(filter(None, pair)) for pair in table]
    _download("latest values", table, study.dataset.credit)


def _by_year(study: Study) -> None:
    measure = study.dataset.subjects[study.key].measure
    measure_picker(study, measure)
    if measure in study.dataset.measures:
        table = peers.by_year(study, measure).rename(columns=str)
        column = st.column_config.NumberColumn(format=_rounding(table.max()))
        show.table(table, "The values by year", column_config=dict.fromkeys(table, column))
        _download("values by year", table.assign(Measure=measure), study.dataset.credit)


def _rounding(values: pd.Series) -> str:
    """Choose a number format that has no more than two decimals, unless all values are small."""
    size = values.abs().max()
    return "%" + number_format(pd.Series([max(size, 10) if size >= 1 else size]))


def _download(title: str, table: pd.DataFrame, credit: str) -> None:
    name = f"{title.replace(' ', '_')}.csv"
    with st.container(width=260):
        downloads.button(f"Download the {title}", name, lambda: as_csv(table, credit), name)
