"""The source of an analysis and its choices, in words."""

from collections.abc import Callable
from contextlib import suppress

import pandas as pd

from tsengine.analysis.choices import FAMILIES, Analysis
from tsengine.analysis.study import Study
from tsengine.data.timeaxis import frequency_name, label
from tsengine.errors import AnalysisError
from tsengine.explore.decomposition import METHODS
from tsengine.wording import counted, listing

# Shown only where the user has set them.
FINE_POINTS = {
    "combine": "Finer values are combined by",
    "degree": "Degree of a polynomial trend",
    "span": "Span of LOESS",
    "smoothing": "Hodrick–Prescott λ",
    "adf_terms": "The ADF test allows for",
    "adf_lags": "Lags in the ADF test",
    "lags": "Lags in the correlogram",
    "criterion": "Criterion of the search",
    "grid": "Full grid search",
    "skip": "First values left out",
    "floor": "Stop at zero",
    "held_back": "Values held back",
    "partner": "Set against",
    "pair_order": "Differences of the pair",
    "pair_lag": "Lag of those differences",
    "pair_logs": "Logs of the pair",
    "granger_lags": "Lags in the Granger tests",
}


def credit(study: Study) -> str:
    """A user's own file is credited by its name."""
    credits = (data.credit or data.title for data in study.datasets.values())
    return "; ".join(dict.fromkeys(text.removesuffix(".") for text in credits)) + "."


def settings(study: Study) -> pd.DataFrame:
    """What each choice came to, and whether the user made it."""
    chosen, usual, rows = study.analysis.choice, Analysis().choice, {}
    for (title, *names), value in _main_choices(study).items():
        is_own = any(chosen(name) != usual(name) for name in names)
        with suppress(AnalysisError):  # its own step says why
            rows[title] = value(), "set" if is_own else "automatic"
    for name, title in FINE_POINTS.items():
        if (own := chosen(name)) != usual(name):
            rows[title] = ("yes" if own else "no") if isinstance(own, bool) else str(own), "set"
    table = pd.DataFrame.from_dict(rows, "index", columns=["Value", "How"])
    return table[table["Value"] != ""].rename_axis("Choice")


def _main_choices(study: Study) -> dict[tuple[str, ...], Callable[[], str]]:
    """By a title, and the names of the choices that can set it."""
    y, model, view = study.y, study.analysis.model, study.analysis.view

    return {
        ("Series", "series", "derived"): lambda: str(y.name),
        ("Range", "first", "last", "starts"): lambda: " to ".join(map(label, y.index[[0, -1]])),
        ("Treated as missing", "blanked"): lambda: listing(study.analysis.selection.blanked, 20),
        ("Frequency", "spacing", "coarser"): lambda: frequency_name(y.index),
        ("Seasonal periods", "periods"): lambda: (
            listing(f"{period:g}" for period in study.seasons.periods) or "none"
        ),
        ("Decomposition", "method"): lambda: METHODS[study.decomposition.method],
        ("Transform", "transform"): lambda: study.transform.name,
        ("Differences (d)", "d"): lambda: str(study.arima.order[1]) if study.arima else "",
        ("Seasonal differences (D)", "seasonal_d"): lambda: (
            str(study.arima.seasonal[1]) if study.arima and study.seasons.lag > 1 else ""
        ),
        ("Model", "family"): lambda: FAMILIES[model.key],
        ("ARIMA orders", "orders"): lambda: study.arima.spec.name if study.arima else "",
        ("Own lags", "own_lags"): lambda: (
            listing(model.own_lags, 60) * (model.key == "least-squares")
        ),
        ("Terms", "terms"): lambda: "; ".join(term.label for term in model.used_terms),
        ("Horizon", "horizon"): lambda: counted(study.horizon, "step"),
        ("Intervals", "textbook"): lambda: "textbook" if view.textbook else "calibrated",
        ("Levels", "level"): lambda: listing(f"{level:g}%" for level in study.levels),
    }
