"""Step 4: how the series is correlated with its own past."""

from collections.abc import Iterator
from typing import Any

from tsengine.app.analysis.order_identification import dies_away_slowly, read_correlogram
from tsengine.app.analysis.study import Study
from tsengine.app.charts.correlogram import correlogram_chart, lag_scatter_chart
from tsengine.app.content.explanations import EXPLANATIONS
from tsengine.app.content.items import Items, Page, Panel, one_chart
from tsengine.blocks import Table, notes
from tsengine.cache import cached
from tsengine.explore.correlogram import LJUNG_BOX_NULL, Correlogram, correlogram
from tsengine.explore.cycles import significant_seasons
from tsengine.models.arima.family import Arima
from tsengine.models.arima.spec import Spec
from tsengine.wording import listing

WORDS = EXPLANATIONS["correlogram"]


def page(study: Study) -> Page:
    gram = study.correlogram
    panels = {
        "acf-and-pacf": Panel("ACF and PACF", one_chart(correlogram_chart, gram)),
        "inverse-acf-covariances": Panel("Inverse ACF, covariances", _inverse(gram)),
        "lag-plots": Panel("Lag plots", _lag_plots(gram)),
        "ljung-box": Panel("Ljung–Box", _ljung_box(gram), in_report=True),
        "pacf-by-regression": Panel("PACF by regression", _regressions(gram)),
    }
    values = [Table("Autocorrelations", gram.table.loc[: gram.lags])]
    return Page(_finding(study), panels, _remarks(study), values).ranked()


def _finding(study: Study) -> str:
    sentences = [
        f"The series is still seasonal, with period {period:g}, which can distort the correlogram."
        for period in significant_seasons(study.correlogram.y, study.seasons.long)
    ]
    sentences += [study.reading.finding, _without_the_difference(study)]
    return " ".join(sentences).strip()


def _without_the_difference(study: Study) -> str:
    """Suggest an AR model of the undifferenced series, if ADF sees no need for a difference."""
    if study.analysis.view.undifferenced or study.differences[:2] != (1, 0):
        return ""
    if not study.stationarity(study.transformed).tests_disagree:
        return ""
    before = cached(correlogram)(study.transformed, study.seasons.lag)
    p, q, *_ = read_correlogram(before).orders
    if q or not p or dies_away_slowly(before):
        return ""
    return (
        f"The ADF test finds no need for a difference, and without one the PACF suggests AR({p})."
    )


def preparation(study: Study) -> str:
    """Say what was done to the series before its correlogram, if anything."""
    steps = study.preparation
    if study.analysis.view.undifferenced:
        steps = steps[:1] if study.transform else []
    return listing(steps)


def _remarks(study: Study) -> Iterator[str]:
    if steps := preparation(study):
        yield f"This is the series after {steps}."
    gram = study.correlogram
    yield f"For white noise, 95% of the bars would lie within the grey band (±{gram.band:.2f})."
    if gram.period > 1:
        yield "Seasonal lags are orange."


def suggested_model(study: Study) -> tuple[str, dict[str, Any]]:
    """Return the name of the suggested ARIMA model, and the choices that select it."""
    p, q, seasonal_p, seasonal_q = study.reading.orders
    d, seasonal_d, period = study.differences
    choices: dict[str, Any] = {
        "family": Arima.key,
        "orders": study.reading.orders,
        "constant": None,
    }
    if study.analysis.view.undifferenced:
        d = seasonal_d = 0
        choices |= {"d": 0, "seasonal_d": 0}
    return Spec((p, d, q), (seasonal_p, seasonal_d, seasonal_q), period).orders_name, choices


def _inverse(gram: Correlogram) -> Items:
    yield correlogram_chart(gram, ["Inverse ACF", "Autocovariance"])
    yield from notes(WORDS["inverse"])


def _lag_plots(gram: Correlogram) -> Items:
    yield lag_scatter_chart(gram)
    yield from notes(WORDS["lag_plots"])


def _ljung_box(gram: Correlogram) -> Items:
    yield Table("Ljung–Box tests", gram.ljung_box())
    yield from notes(f"{LJUNG_BOX_NULL} A p-value below 0.05 is evidence of autocorrelation.")


def _regressions(gram: Correlogram) -> Items:
    yield Table("Regressions on lags", gram.regressions())
    yield from notes(WORDS["regressions"])
