import streamlit as st

from tsengine.app.analysis import batch_plan, batch_scopes
from tsengine.app.analysis.choices import MOST_COMPARED
from tsengine.app.content import compare as content
from tsengine.app.content import compare_tables
from tsengine.app.export import settings
from tsengine.app.ui import controls, downloads, frame, show, workers
from tsengine.app.ui.forms import compare as form

own = frame.begin("compare")
form.follow_row()
study = batch_plan.study_to_compare(own)
choices = study.analysis.comparing
offered = form.scopes(study)
scope = batch_scopes.scope_in_use(study, offered)
results = workers.results_for(study, scope)
page = content.page(results)
show.caption_charts(results.measure or study.dataset.title, results.unit, settings.credit(study))

batch = results.batch
is_running = choices.started and not batch.is_done
done = len(batch.outcomes)
total = len(batch.data)

top = st.container()
if study is not own:
    top.info("This is an example. To compare your own series, open several on the Data page.")
sentence, action = top.columns([4.5, 1], gap="medium", vertical_alignment="center")
headline = show.heading(page, sentence)
with action:
    if is_running:
        controls.button("Cancel", {"started": False}, width="stretch")
    elif not batch.is_done:
        label = "Forecast the rest" if done else "Forecast all"
        controls.button(label, {"started": True}, type="primary", width="stretch")
    if done and not is_running:
        credit = study.dataset.credit
        downloads.csv_button(lambda: results.tidy, credit, "forecasts.csv")

with st.container(horizontal=True, vertical_alignment="bottom"):
    form.which(study, offered)
    if scope.grouping:
        form.groups(scope.grouping)
    horizon = "horizon" if study is own else "example_horizon"
    controls.number("Steps ahead", horizon, study.horizon, width=140)
    if study is own:
        hint = "Apply your dates and model to every series that you have not set up separately."
        controls.bound(st.toggle, "Use my choices", "alike", help=hint)
    if is_running:
        st.progress(done / total, f"{done:,} of {total:,}" if done else "Starting…")

with st.container(horizontal=True, vertical_alignment="center"):
    captions = {name: panel.caption for name, panel in page.panels.items()}
    shown = controls.buttons("Show", "panel", captions, label_visibility="collapsed")
    if shown in ("charts", "overlay"):
        form.page_picker(results)
    if shown == "overlay":
        controls.bound(st.toggle, "Index to 100", "indexed")
    if shown == "grid":
        periods = compare_tables.periods(results.history(results.keys[0]).index)
        controls.buttons("Period", "grid_by", periods, label_visibility="collapsed")
    if shown == "map" and done:
        captions = {"growth": "Growth", "forecast": "Forecast"}
        controls.buttons("Colour by", "mapped", captions, label_visibility="collapsed")
    if not scope.grouping and total < len(scope.keys):
        show.notes([f"These are the first {MOST_COMPARED:,} of {len(scope.keys):,} series."])

items = page.panels[shown].items
if shown == "charts":
    form.fans(results, items)
elif shown in ("table", "grid", "earlier"):
    form.tables(results, items, headline)
else:
    show.panel(items)

show.notes(page.notes)

if is_running:
    workers.take_turn(batch)
