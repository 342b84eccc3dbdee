import streamlit as st

from tsengine import relate
from tsengine.analysis import findings, pairing
from tsengine.analysis.cache import cached
from tsengine.analysis.choices import MOST_LAGS
from tsengine.analysis.tables import HEADINGS
from tsengine.charts import relate as charts
from tsengine.ui import controls, frame, selection, show, sources

own = frame.begin("relationships")
study = pairing.subject(own)
top, main, side = frame.layout()

with side:
    partner = pairing.partner(study)
    controls.pick("Set against", "partner", selection.other_names(study, partner), shown=partner)
    controls.buttons("Differences", "pair_order", {0: "0", 1: "1", 2: "2"}, "Auto")
    controls.bound(st.number_input, "Taken at lag", "pair_lag", min_value=1, max_value=MOST_LAGS)
    controls.bound(st.toggle, "Take logs", "pair_logs")
    controls.reset("pair_order", "pair_lag", "pair_logs", "granger_lags")

with main, show.guard():
    if study is not own:
        st.info("Your data hold one series, so this is an example. Add another below.")
    pair = pairing.pair(study)
    views = ["Levels and differences", "Which leads?", "Granger tests", "On each other's lags"]
    for tab in show.tabs("relationships", views):
        if tab == "Levels and differences":
            relation = cached(relate.relation)(pair)
            show.finding(relation.verdict, top)
            show.row(charts.relation_charts(relation, pair.names))
            show.table(relation.table, "The regression in levels and in differences")
            show.chart(charts.pair_chart(pair))
            if test := relation.cointegration:
                show.table(test.table(), "The Engle–Granger test")
        elif tab == "Which leads?":
            with frame.fitting():
                correlation = cached(relate.cross_correlation)(pair)
            show.finding(correlation.finding, top)
            show.chart(charts.cross_correlation_chart(correlation, pair.names))
            show.notes(
                [f"Both series were filtered by the model of {pair.names[1]}: {correlation.model}."]
            )
        else:
            counts = {lags: str(lags) for lags in range(1, relate.most_lags(pair) + 1)}
            controls.pick("Lags", "granger_lags", counts, "Automatic (by BIC)", width=220)
            chosen = study.analysis.relating.granger_lags
            result = cached(relate.granger)(pair, chosen if chosen in counts else None)
            if tab != "Granger tests":
                result = relate.lag_regressions(pair, result.lags)
            show.finding(result.finding, top)
            show.row(charts.prediction_charts(result))
            show.table(result.table, "Tests in both directions")
            for way in result.directions:
                st.caption(f"The regression for {show.plain(way.target)}")
                show.table(
                    way.model.table.rename(columns=HEADINGS), f"The regression for {way.target}"
                )
    with side:
        needed = "Ordinary differences needed: {2} for {0}, {3} for {1}.".format(
            *pair.names, *pair.needed
        )
        show.notes([needed, *pair.notes, *findings.on_others(study, [partner])])

sources.extras(own)
