import streamlit as st

from tsengine.app.content import lab as content
from tsengine.app.ui import controls, frame, show
from tsengine.app.ui.forms import lab as form
from tsengine.lab import words
from tsengine.lab.experiments import EXPERIMENTS
from tsengine.lab.series import credit
from tsengine.lab.settings import process_of

analysis = frame.begin("lab").analysis
lab = analysis.lab
in_lesson = bool(analysis.place.lesson)
if not in_lesson:  # a lesson picks the experiment, and needs the room
    titles = {name: experiment.title for name, experiment in EXPERIMENTS.items()}
    controls.buttons("Experiment", "experiment", titles, label_visibility="collapsed")
top, main, side = frame.layout(2.7)

with side:
    form.actions(lab)
    form.settings(lab)

page = content.page(lab, is_brief=in_lesson)
show.caption_charts(EXPERIMENTS[lab.experiment].title, "", credit(lab))
show.heading(page, top)
with main, st.container(gap=None):
    show.panel(page.panels[lab.experiment].items)
with side:
    with show.working():
        notes = list(page.notes)
    show.notes(notes)

with st.expander("The mathematics"):
    if lab.has_process:
        st.latex(words.equation(process_of(lab)))
    st.markdown(EXPERIMENTS[lab.experiment].mathematics)
    st.caption(f"The random numbers come from seed {lab.seed}.")
