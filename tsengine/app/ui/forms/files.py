"""Opening a visitor's file, and correcting how it was read."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.typing import UploadedFile

from tsengine import memory
from tsengine.app.analysis.choices import Source
from tsengine.app.analysis.sources import FILE_OPTIONS, PASTED, Upload
from tsengine.app.sharing import lesson_file, saved
from tsengine.app.sharing.opening import Enclosed
from tsengine.app.ui import controls, course, runs, show, state
from tsengine.app.ui.loading import Opener
from tsengine.data.files import NO_DATES, FileData
from tsengine.data.files.aggregation import METHODS
from tsengine.data.files.date_formats import DATE_ORDERS
from tsengine.data.files.formats import ENCODINGS
from tsengine.data.files.limits import MEMORY_PER_BYTE, require_memory
from tsengine.data.files.missing_codes import CODE_READINGS
from tsengine.data.files.numerals import DECIMALS
from tsengine.errors import AnalysisError

Restorer = Callable[[Upload], None]

IDLE_SERVER = 400 * memory.MB
QUESTIONS = {
    "sheet": "Sheet",
    "time": "Time column",
    "date_order": "Date order",
    "decimal": "Decimal mark",
    "encoding": "Text encoding",
    "codes": "Codes such as -999",
    "aggregate": "Combine the values of each period by",
    "frequency": "Convert to",
}
ANSWERS = {  # those that are not shown as they are passed
    "decimal": {".": "point (1.5)", ",": "comma (1,5)"},
    "encoding": ENCODINGS,
    "codes": {"missing": "are missing values", "values": "are real values"},
    "aggregate": METHODS,
}


def restore(upload: Upload) -> None:
    """Open a saved analysis, from a callback."""
    with state.refusable():
        study = saved.restore(upload.content)
        inside = Enclosed(study.datasets, copy=state.receive(upload))
        notice = "The analysis is restored, with the data as they were when it was saved."
        state.replace(study, notice, inside=inside)


def take(key: str, use: Callable[[Upload], None]) -> None:
    """From a callback, pass on the file or pasted text under this key, if memory allows."""
    value = st.session_state[key]
    if isinstance(value, str) and value:
        use(Upload(PASTED, value.encode()))
    elif isinstance(value, UploadedFile):
        with state.refusable():
            require_memory(MEMORY_PER_BYTE * value.size)
            use(Upload(value.name, value.getvalue()))
        if MEMORY_PER_BYTE * value.size >= memory.SMALL:
            runs.forget_upload(value)


def _open(open_source: Opener, open_saved: Restorer, upload: Upload) -> None:
    if lesson_file.FORMAT.version_of(upload.content):
        with state.refusable():
            course.request(course.receive(upload.content))
    elif saved.FORMAT.version_of(upload.content):
        open_saved(upload)
    else:
        open_source(Source(kind="file", digest=state.receive(upload)))


def uploader(label: str, key: str, open_source: Opener, open_saved: Restorer = restore) -> None:
    kinds = "Upload a CSV, text, Excel, ODS, JSON, Parquet, Stata or SAS file, just as it is."
    arguments = [key, partial(_open, open_source, open_saved)]
    most = _most_megabytes()
    st.file_uploader(
        label, key=key, on_change=take, args=arguments, help=kinds, max_upload_size=most
    )


def _most_megabytes() -> int:
    """Return the size of the largest file that the server could both store and read."""
    fitting = (memory.budget() - IDLE_SERVER) // (1 + MEMORY_PER_BYTE) // memory.MB
    return min(max(fitting, 1), st.get_option("server.maxUploadSize"))


def picker(open_source: Opener, open_saved: Restorer = restore) -> None:
    uploader("Upload a file", "upload", open_source, open_saved)
    hint = "Copy cells from a spreadsheet, paste them here, then click outside the box."
    st.text_area(
        "Or paste data",
        key="paste",
        on_change=take,
        args=["paste", partial(_open, open_source, open_saved)],
        placeholder=hint,
        persist_state="session",
    )


def ask(source: Source, error: AnalysisError, open_source: Opener) -> None:
    """Ask for the one choice that would make the file readable, or else show the error."""
    if error.argument not in FILE_OPTIONS or not error.options:
        show.problem(error)
        return
    with st.container(border=True):
        words = f"Your file is not open yet. {error.cause}"
        if "sum" in error.options:
            words += " Choose how to combine the rows of each period. For sales, choose the sum."
        st.warning(show.plain(words), icon=":material/help:")
        if error.argument == "time" and error.options == (NO_DATES,):
            undated = source.but(time=NO_DATES)
            st.button("Analyse the rows in their order", on_click=open_source, args=[undated])
        else:
            _option(source, error.argument, error.options, None, open_source, key="answer")


def reading(source: Source, data: FileData, open_source: Opener) -> None:
    """Show the file's first cells, and the choices that the reader made."""
    how = data.reading
    choices = {
        "sheet": (how.sheets, how.sheet),
        "time": (how.time_columns, how.time),
        "date_order": (DATE_ORDERS, how.date_order),
        "decimal": (DECIMALS, how.decimal),
        "encoding": (dict.fromkeys([*ENCODINGS, how.encoding or "utf-8"]), how.encoding),
        "codes": (CODE_READINGS, how.codes),
    }
    with st.container(horizontal=True):
        for name, (options, used) in choices.items():
            if used is not None:
                _option(source, name, list(options), used, open_source, key=f"file {name}")
        if how.split_columns:
            _split_by(source, how.split_columns, open_source)
    st.caption("The first cells of the file")
    show.table(how.preview, "The first cells of the file", height=240)
    if how.unread_count > 1:  # the page's warning names the first
        st.caption("The first cells that could not be read")
        show.table(pd.DataFrame(how.unread), "Cells that could not be read", hide_index=True)


def _split_by(source: Source, columns: Sequence[str], open_source: Opener) -> None:
    key = "file split_by"
    st.session_state[key] = list(source.split_by or ())
    controls.multiselect(
        "Split by",
        columns,
        key=key,
        on_change=lambda: open_source(source.but(split_by=st.session_state[key] or None)),
        placeholder="Each column separately",
        help="Each combination of values in these columns becomes a series.",
        width=400,
    )


def _option(
    source: Source, name: str, options: Sequence[str], used: Any, open_source: Opener, key: str
) -> None:
    def answered(answer: str | None) -> None:
        changes = {name: answer}
        if name == "sheet":
            changes["time"] = None
        open_source(source.but(**changes))

    names = {option: ANSWERS.get(name, {}).get(option, option) for option in options}
    controls.menu(QUESTIONS[name], key, names, used, answered, index=None, width=260)
