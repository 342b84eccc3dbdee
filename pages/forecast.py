import streamlit as st

from tsengine.app.analysis.choices import OVERRIDES
from tsengine.app.content import forecast
from tsengine.app.ui import controls, frame, share, show, workers
from tsengine.app.ui.forms import calendar, families, outlook, scenario
from tsengine.automatic.band_width import EXPLANATION
from tsengine.blocks import Text

study = frame.begin("forecast")
top, main, side = frame.layout()

page = None
with top, show.guard(), show.working():
    page = forecast.page(study)

with side:
    families.picker(study)
    outlook.horizon(study)
    left, right = st.columns(2)
    with left:
        controls.number("Steps ahead", "horizon", study.horizon, changes=outlook.horizon_choices)
    with right:
        controls.decimal("Extra interval (%)", "level", placeholder="e.g. 90")
    controls.bound(st.toggle, "Textbook intervals", "textbook", help=EXPLANATION)
    controls.bound(st.toggle, "Sample paths", "paths")
    calendar.form(study)
    outlook.assumptions_form(study)
    if page:
        share.forecast_downloads(study)
    in_side = ("horizon", "until", "level", "textbook", "paths")
    in_tabs = ("totals_by", "totals_as", "target", "target_series", "period_targets", "held_back")
    controls.reset(*families.CHOICES, *OVERRIDES, *in_side, *in_tabs)
    controls.reset("scenario", label="Clear the scenario")

if page:
    headline = show.heading(page, top)
    with main, show.open_tab("forecast", page.panels) as tab:
        if tab == "totals":
            outlook.totals(study)
        elif tab == "adjustments":
            outlook.adjustments_form(study)
        elif tab == "chance":
            outlook.chance_target(study)
        elif tab == "holdout":
            outlook.origin(study)
        elif tab == "backtest":
            outlook.run_backtest(study)
        if tab == "scenario":
            scenario.table(study)
        else:
            show.panel(page.panels[tab].items, headline)
        if tab in ("fan", "table"):
            with show.working():  # last, since the other groups may have to be forecast again
                reconciled = workers.with_reconciled(study)
            show.panel([Text("plain", forecast.reconciled_in_words(reconciled))])
            if tab == "table":
                show.panel([forecast.reconciled_table(reconciled)])
