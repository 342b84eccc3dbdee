"""Choosing World Bank indicators, countries and years."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from tsengine.app.analysis.choices import Source
from tsengine.app.analysis.sources import BANK_BOUNDS, BANK_YEARS
from tsengine.app.analysis.study import Study
from tsengine.app.sharing.bundle import used_keys
from tsengine.app.ui import controls, loading, show, state
from tsengine.app.ui.background import Task, rerun_when_done
from tsengine.app.ui.loading import Opener
from tsengine.data import bank
from tsengine.data.bank.api import address
from tsengine.data.bank.catalogue import wdi_indicators
from tsengine.data.bank.query import MAX_INDICATORS, USUAL_NAMES
from tsengine.data.bank.records import WDI_ID
from tsengine.errors import AnalysisError
from tsengine.wording import counted

Answer = TypeVar("Answer")

MOST_RESULTS = 200
REMEMBERED_SECONDS = 120  # for an answer of the Bank's, or its failure to give one
# The button is far down the page. The time in the comment makes the script run on every click.
SCROLL_TO_TOP = "<script>document.querySelector('.stMain').scrollTo(0, 0) // %s</script>"
FIRST = ("USA", "GBR")  # or else "US" would find Australia, and "UK" Ukraine


@st.cache_resource(ttl=REMEMBERED_SECONDS, max_entries=500, show_spinner=False)
def _shared_task(key: tuple[str, ...], _work: Callable[[], Any]) -> Task:
    return Task(_work)


def _look_up(question: Callable[..., Answer], *arguments: str) -> Answer | None:
    """Return the Bank's answer, or None if the request has failed or is still running."""
    task = _shared_task((address(), question.__name__, *arguments), partial(question, *arguments))
    if not task.is_done_soon():
        rerun_when_done(task)
        return None
    try:
        return task.result()
    except AnalysisError:
        return None


def economies() -> list[bank.Economy]:
    """List the Bank's economies, or those of the bundled extract until the Bank answers."""
    return _look_up(bank.economies) or bank.extract_economies()


def picker(open_source: Opener) -> None:
    current = state.study().analysis.source
    memory = st.session_state
    memory.setdefault("bank indicators", list(current.indicators or [bank.POPULAR[0].code]))
    given_countries = current.countries or ("USA",)
    memory.setdefault("bank countries", list(given_countries))
    memory.setdefault("bank years", current.years or BANK_YEARS)
    known = memory.setdefault("bank catalogue", {item.code: item for item in bank.POPULAR})

    codes = _pick_indicators(known)
    countries = _pick_countries()
    years = st.slider("Years", *BANK_YEARS, key="bank years", persist_state="session")
    source = Source(kind="bank").but(
        # The first series is the one shown, so what was just asked for goes first.
        indicators=_new_first(codes[::-1], current.indicators),
        countries=_new_first(countries, given_countries),
        years=None if years == BANK_YEARS else years,
    )
    described = [known[code] for code in codes if code in known]
    if any(item.source_id != WDI_ID for item in described):  # WDI has years alone
        sampling = st.selectbox(
            "Frequency", BANK_BOUNDS, key="bank sampling", persist_state="session"
        )
        source = source.but(sampling=sampling, only_years=sampling == "yearly")
    if st.button("Load", type="primary", on_click=open_source, args=[source], disabled=not codes):
        st.html(SCROLL_TO_TOP % time.time(), unsafe_allow_javascript=True)
    definitions = st.expander("Definitions", len(described) == 1, type="compact")
    for item in described:
        definitions.caption(
            f"**{show.plain(item.name)}**: {show.plain(item.definition)} {show.plain(item.source)}."
        )


def _new_first(picked: Sequence[str], loaded: Sequence[str]) -> list[str]:
    new = [code for code in picked if code not in loaded]
    return new + [code for code in loaded if code in picked]


def _pick_indicators(known: dict[str, bank.Indicator]) -> list[str]:
    """Draw the search and the list. What it finds is added to the visitor's `known` indicators."""
    words = st.text_input(
        "Search indicators", key="bank words", type="search", placeholder="Words or a code"
    )
    with st.container():  # always there, so that the list below keeps its place and its focus
        found = _search(words, list(known.values())) if words.strip() else bank.POPULAR
    known.update({item.code: item for item in found})
    picked = st.session_state["bank indicators"]
    return controls.multiselect(
        "Indicators",
        list(dict.fromkeys([*picked, *(item.code for item in found)])),
        format_func=lambda code: f"{known[code].name} · {code}" if code in known else code,
        key="bank indicators",
        max_selections=MAX_INDICATORS,
        wrap=True,
        persist_state="session",
    )


def _search(words: str, known: list[bank.Indicator]) -> list[bank.Indicator]:
    catalogue = _look_up(wdi_indicators)
    found = _look_up(bank.search_indicators, words) if catalogue else None
    is_partial = found is None
    if found is None:
        found = bank.search_among(catalogue or known, words)
    found = found[:MOST_RESULTS]
    remark = "No indicator matches these words."
    if found:
        remark = f"The search found {counted(len(found), 'indicator')} for the list below."
    if is_partial:
        remark += " The World Bank has not answered, so only some indicators were searched."
    st.caption(remark)
    return found


def _pick_countries() -> list[str]:
    with st.container():  # as above
        labels = economy_labels(economies())
    return controls.multiselect(
        "Countries",
        list(dict.fromkeys([*labels, *st.session_state["bank countries"]])),
        format_func=lambda code: labels.get(code, code),
        key="bank countries",
        placeholder="All economies",
        wrap=True,
        persist_state="session",
    )


def waiting() -> None:
    """Tell the visitor, on any page, that a download is under way."""
    if "requested" not in st.session_state:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(
            "Waiting for the World Bank, which can take a minute. The data will open when they "
            "arrive, and you can keep working until then.",
            icon=":material/hourglass_top:",
        )
        st.button("Stop waiting", on_click=st.session_state.pop, args=["requested", None])
    rerun_when_done(st.session_state.requested.download)


def is_in_extract(source: Source) -> bool:
    return set(source.indicators) <= {item.code for item in bank.EXTRACT_INDICATORS}


def explain(source: Source, error: AnalysisError, open_source: Opener) -> None:
    """Say why the Bank sent nothing, and offer the bundled extract if it has these indicators."""
    show.problem(error)
    if isinstance(error, bank.BankUnreachable) and is_in_extract(source):
        offline = source.but(kind="extract")
        st.button("Use the bundled extract instead", on_click=open_source, args=[offline])


def offers(study: Study) -> None:
    """Offer to load the latest figures, or the same indicator in constant prices."""
    data = study.dataset
    source = study.analysis.source
    if not isinstance(data, bank.BankData) or source.kind == "file":
        return
    code = data.indicators[study.anchor]
    if source.kind == "example":
        in_use = tuple(used_keys(study)[source])
        source = Source(kind="extract", indicators=(code,), countries=in_use)
    live = source.but(kind="bank")
    indicator = bank.Indicator(code, study.source_name)
    in_current_prices = indicator.in_current_prices and not study.formula_of(study.key)
    twin = _look_up(bank.constant_price, code) if in_current_prices else None
    with st.container(horizontal=True, vertical_alignment="center"):
        if source.kind != "bank":
            st.button(
                "Load the latest from the World Bank",
                on_click=loading.request_instead,
                args=[live, study.key],
                icon=":material/cloud_download:",
            )
        if twin:
            indicators = [twin if other == code else other for other in live.indicators]
            arguments = [live.but(indicators=indicators), study.key.replace(code, twin)]
            st.button("Use constant prices", on_click=loading.request_instead, args=arguments)
        if in_current_prices:
            st.caption("This series is in current prices, so its growth includes inflation.")


def economy_labels(listed: Iterable[bank.Economy]) -> dict[str, str]:
    """Label each economy by its code, with countries first and groups after them.

    `listed` adds to the economies of the bundled extract. Those keep their labels, so that a choice
    survives the arrival of the Bank's own list.
    """
    economies = {economy.code: economy for economy in [*listed, *bank.extract_economies()]}
    names = {code: USUAL_NAMES.get(code, [economy.name]) for code, economy in economies.items()}
    countries = [names[code][0] for code, economy in economies.items() if not economy.is_aggregate]

    def place(code: str) -> tuple[bool, bool, str, int]:
        """Sort by name, but put Guinea before Equatorial Guinea, and so for all such pairs."""
        name = names[code][0]
        earliest = min([name, *(other for other in countries if other.endswith(f" {name}"))])
        return code not in FIRST, economies[code].is_aggregate, earliest, len(name)

    labels = {}
    for code in sorted(economies, key=place):
        name, *others = names[code]
        if economies[code].is_aggregate:
            others.append("group")
        labels[code] = f"{name} ({'; '.join([code, *others])})"
    return labels
