from itertools import chain

from tsengine.app.content import model
from tsengine.app.ui import controls, frame, show
from tsengine.app.ui.forms import families, sources, terms
from tsengine.blocks import notes

study = frame.begin("model")
top, main, side = frame.layout()

# A model that cannot be fitted must leave its controls standing.
page = None
with top, show.guard(), show.working():
    page = model.page(study)

with side:
    families.picker(study)
    families.options(study, study.fit if page else None)
    terms.editor(study)
    families.pin_button(study)
    controls.reset(*families.CHOICES, "terms")

if page:
    headline = show.heading(page, top)
    with main, show.open_tab("model", page.panels) as tab:
        if tab == "outliers":
            terms.offer_outliers(study)
        if tab == "f-tests":
            terms.joint_test(study)
        if tab == "breaks":
            terms.chow_test(study)
        if tab == "residuals":
            families.offer_garch(study)
        items = chain(page.panels[tab].items, notes(*page.notes))
        if tab == "leaderboard":
            families.leaderboard(study, items)
        else:
            show.panel(items, headline)
        if tab == "pinned":
            families.pinned_buttons(study)
    show.values(page)

sources.extras(study)
