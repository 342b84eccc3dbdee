"""Time series from data to fan chart."""

from tsengine.automatic.assumptions import assume
from tsengine.automatic.band_width import calibrated
from tsengine.automatic.specification import forecast, forecaster
from tsengine.automatic.units import as_assumed, in_original_units
from tsengine.backtest import holdout
from tsengine.backtest import rolling as rolling_backtest
from tsengine.data.bank import extract as worldbank_extract
from tsengine.data.bank import worldbank
from tsengine.data.description import Description
from tsengine.data.examples import example
from tsengine.data.files import read
from tsengine.data.series import checked
from tsengine.data.timeaxis import coarsen, with_dates
from tsengine.errors import AnalysisError
from tsengine.explore.correlogram import correlogram
from tsengine.explore.decomposition import decompose
from tsengine.explore.differences import differenced, returns
from tsengine.explore.transforms import Transform
from tsengine.explore.unitroots import stationarity
from tsengine.lab.series import simulate
from tsengine.many.batch import forecast_many
from tsengine.many.hierarchy import forecast_hierarchy
from tsengine.models.arima.estimate import arima
from tsengine.models.arima.search import auto_arima, search_arima
from tsengine.models.arima.spec import Spec
from tsengine.models.calendar.family import calendar_model
from tsengine.models.combination import combination
from tsengine.models.ets import ets
from tsengine.models.garch import garch
from tsengine.models.registry import fit, with_terms
from tsengine.models.regression.arima_errors import arima_errors
from tsengine.models.regression.least_squares import least_squares
from tsengine.models.regression.outliers import find_outliers
from tsengine.models.shrunk_season import shrunk_season
from tsengine.models.terms import (
    Dummy,
    Events,
    Feast,
    Holidays,
    Intervention,
    Regressor,
    SeasonDummies,
    TradingDays,
    Trend,
    Waves,
)
from tsengine.relate import var
from tsengine.relate.arithmetic import difference_of, index_of, ratio_of, sum_of
from tsengine.relate.overtaking import overtaking
from tsengine.results.adjustments import Adjustment, adjusted
from tsengine.results.totals import totals

__all__ = [
    "Adjustment",
    "AnalysisError",
    "Description",
    "Dummy",
    "Events",
    "Feast",
    "Holidays",
    "Intervention",
    "Regressor",
    "SeasonDummies",
    "Spec",
    "TradingDays",
    "Transform",
    "Trend",
    "Waves",
    "adjusted",
    "arima",
    "arima_errors",
    "as_assumed",
    "assume",
    "auto_arima",
    "calendar_model",
    "calibrated",
    "checked",
    "coarsen",
    "combination",
    "correlogram",
    "decompose",
    "difference_of",
    "differenced",
    "ets",
    "example",
    "find_outliers",
    "fit",
    "forecast",
    "forecast_hierarchy",
    "forecast_many",
    "forecaster",
    "garch",
    "holdout",
    "in_original_units",
    "index_of",
    "least_squares",
    "overtaking",
    "ratio_of",
    "read",
    "returns",
    "rolling_backtest",
    "search_arima",
    "shrunk_season",
    "simulate",
    "stationarity",
    "sum_of",
    "totals",
    "var",
    "with_dates",
    "with_terms",
    "worldbank",
    "worldbank_extract",
]
