import streamlit as st

from tsengine.charts.model import fitted_chart, residual_chart, roots_chart
from tsengine.models.arima import equation
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.checks import in_sample
from tsengine.ui import controls, frame, modelling, show
from tsengine.wording import number

study = frame.begin("model")
top, main, side = frame.layout()
with side:
    order_controls = st.container()
    modelling.differences(study)
    controls.reset("orders", "constant", "d", "seasonal_d", "criterion", "grid")

with top, frame.fitting():
    fit, checks = study.fit, study.checks
assert isinstance(fit, ArimaFit)
show.finding(f"{fit.name}. {checks.verdict}", top)
with order_controls:
    modelling.orders(study, fit.spec)

with main:
    for tab in show.tabs("model", ["Fit", "Leaderboard", "Residuals", "Roots"]):
        if tab == "Fit":
            fitted, errors = in_sample(fit, study.transform)
            show.chart(fitted_chart(study.y, fitted, study.unit))
            st.latex(equation.backshift_equation(fit))
            show.table(fit.coefficients, "Coefficients")
            st.write(errors and number(errors["RMSE"]))
        elif tab == "Residuals":
            show.chart(residual_chart(checks))
        elif tab == "Roots":
            show.chart(roots_chart(equation.inverse_roots(fit)))
