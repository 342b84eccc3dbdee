import streamlit as st

from tsengine.app.analysis import pairing
from tsengine.app.analysis.choices import MOST_JOINING
from tsengine.app.content import relationships
from tsengine.app.ui import controls, frame, show
from tsengine.app.ui.forms import selection, sources
from tsengine.relate.cointegration import FEWEST_LAGS
from tsengine.relate.granger import max_granger_lags
from tsengine.wording import listing

own = frame.begin("relationships")
study = pairing.subject(own)
top, main, side = frame.layout()

with side:
    partner = pairing.partner(study)
    names = selection.other_names(study, partner)
    controls.pick("Second series", "partner", names, shown=partner)
    controls.button(
        "Swap the two series",
        {"swapped": not study.analysis.relating.swapped},
        icon=":material/swap_vert:",
        width="stretch",
    )
    is_several = study.analysis.place.tab in relationships.VAR_TABS
    others = pairing.other_keys(study) if is_several else [partner]
    frame.caption_charts(study, listing([study.y.name, *map(study.name_of, others)]))
    if is_several and len(names) > 1:
        joining = others[1:]
        names = {key: key for key in joining} | names
        del names[partner]
        controls.several(
            "More series",
            "joining",
            names,
            joining,
            max_selections=MOST_JOINING,
            placeholder="None",
        )
    if study.analysis.place.tab != "johansen":  # that test is always of the levels
        controls.buttons("Differences", "pair_order", controls.COUNTS, "Auto")
    if not is_several:
        controls.number("Lag of the differences", "pair_lag")
    controls.bound(st.toggle, "Take logs", "pair_logs")
    controls.reset("pair_order", "pair_lag", "pair_logs", "granger_lags", "var_lags")

with main, show.guard():
    if study is not own:
        st.info("Your data contain only one series, so this is an example. Add another below.")
    page = relationships.page(study)
    with show.open_tab("relationships", page.panels) as tab:
        if tab in ("granger-tests", "on-each-other-s-lags"):
            counts = {n: str(n) for n in range(1, max_granger_lags(pairing.pair(study)) + 1)}
            controls.pick("Lags", "granger_lags", counts, "Automatic (by BIC)", width=220)
        elif is_several:
            fewest = FEWEST_LAGS if tab == "johansen" else 1
            counts = {n: str(n) for n in range(fewest, pairing.most_var_lags(study) + 1)}
            controls.pick("Lags", "var_lags", counts, "Automatic (by BIC)", width=220)
        show.panel(page.panels[tab].items, top)
    show.values(page)
    with side:
        show.notes(page.notes)

sources.extras(own)
