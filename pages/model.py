from tsengine.analysis import findings
from tsengine.analysis.choices import Model
from tsengine.analysis.modelling import arima_in
from tsengine.models.regression import Intervention
from tsengine.ui import controls, frame, modelling, show, sources, summary, terms

study = frame.begin("model")
model = study.analysis.model
top, main, side = frame.layout()

# A model that cannot be fitted must leave its controls standing.
fit = None
with top, show.guard(), frame.fitting():
    fit = study.fit
arima = arima_in(fit) if fit else None

with side:
    modelling.family(study)
    if model.key in ("combination", "arima"):
        modelling.orders(study, arima)
    elif model.key == "least-squares":
        modelling.lags()
    terms.editor(study)
    summary.pin_button(study)
    controls.reset(*Model.model_fields.keys() - {"transform", "power"})

if fit:
    show.finding(findings.of_model(study), top)
    panels = {"Fit": summary.fit}
    if any(isinstance(term, Intervention) for term in model.used_terms):
        panels["Effects"] = summary.effects
    if arima:
        panels |= {"Leaderboard": summary.leaderboard, "Roots": summary.roots}
    panels |= {"Residuals": summary.residuals, "Outliers": summary.outliers}
    if study.analysis.view.pinned:
        panels["Pinned"] = summary.pinned
    with main:
        show.warnings(findings.warnings_on_model(study))
        for tab in show.tabs("model", panels):
            panels[tab](study)
        show.notes(findings.on_model(study))

sources.extras(study)
