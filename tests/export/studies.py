"""A spread of analyses, for every export to be tried on."""

import hashlib
import io
import json
import re
from pathlib import Path, PureWindowsPath

import pandas as pd
from bs4 import BeautifulSoup
from python_calamine import CalamineWorkbook

import tsengine as ts
from tests.series import dated, noise
from tsengine.app.analysis.choices import Analysis, Derivation, Model, Parts, Source
from tsengine.app.analysis.sources import PASTED, Upload
from tsengine.app.analysis.study import Study
from tsengine.app.export.python_script import python_script
from tsengine.app.export.report import report
from tsengine.lab.settings import Simulation

NAMES = [
    "![x](http://127.0.0.1:0/x.png)",
    "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>",
    "=1+1",
    "{=1+1}",
    "a\"); ran <- 1; (\"'); ran = 1; ('\\",
    'b"""\nran = 1\u2028ran = 1\rran = 1 # coding: utf-7',
    '%{meta} <a href="http://127.0.0.1:0">link</a>',
]
SCENARIO = Upload("Scenario", json.dumps({"petrol_price": {"1985-06": 0.15}}).encode())
LAW, PETROL = ts.Intervention("step", "1983-02"), ts.Regressor("petrol_price", transform="log")


def study(source, *uploads, **choices):
    source = Source(example=source) if isinstance(source, str) else source
    analysis = Analysis(source=source).choose(**choices)
    return Study.open(analysis, {upload.digest: upload for upload in uploads})


def uploaded(table, name="data.csv", **choices):
    dates = not isinstance(table.index, pd.RangeIndex)
    upload = Upload(name, table.to_csv(index=dates, index_label="date").encode())
    return study(Source(kind="file", digest=upload.digest), upload, **choices)


def named(name, file="data.csv"):
    """The name in every place that it can reach: the series, a regressor and the file."""
    x = dated(50 + noise(50, 1), "Y", "1970")
    table = pd.DataFrame({name: x.iloc[:40] + noise(40), f"{name} 2": x})
    key, other = sorted(uploaded(table).dataset, key=len)
    choices = {"family": "arima", "terms": (ts.Regressor(other),), "partner": other}
    return uploaded(table, file, series=key, textbook=True, **choices)


def arima(source, orders, *uploads, **choices):
    return study(source, *uploads, family="arima", orders=orders, textbook=True, **choices)


def using(source, family, **choices):
    return study(source, family=family, textbook=True, **choices)


def everything():
    return arima(
        "seatbelts",
        (1, 0, 0, 1),
        SCENARIO,
        transform="log",
        terms=(LAW, PETROL),
        constant=False,
        scenario=SCENARIO.digest,
        horizon=6,
        level=90,
        target=1500,
        partner="petrol_price",
        pinned=(Model(family="ets"), Model(transform="log", family="arima", orders=(0, 1, 0, 1))),
    )


POPULATION = Source(kind="extract", indicators=("SP.POP.TOTL",), countries=("USA", "CAN"))
CALENDAR = (ts.Trend(2, "1955-01"), ts.Waves(12, 2), ts.Dummy("month", (3, 7)))
EVENTS = (ts.Intervention("temporary", "1899"), ts.Intervention("pulse", "1913"))
SHAPES = (ts.Intervention("gradual", "1899", 0.3), ts.Intervention("ramp", "1940"))
SPREAD = {
    "default": lambda: study("gdp"),
    "gdp": lambda: arima("gdp", (1, 1, 0, 0), last="2011", transform="none", d=2),
    "airline": lambda: arima("airline", (0, 1, 0, 1), level=99, method="multiplicative"),
    "box-cox": lambda: using("airline", "arima", transform="box-cox", power=0.3, criterion="bic"),
    "gaps": lambda: arima("presidents", (1, 0, 0, 0), d=0, adf_terms="trend", adf_lags=2),
    "scenario": everything,
    "lagged regressor": lambda: arima(
        "gdp", (1, 0, 0, 0), terms=(ts.Regressor("CAN", (3, 4)),), d=1, constant=True, horizon=3
    ),
    "another source": lambda: using(
        "gdp", "arima", extras=(POPULATION,), terms=(ts.Regressor("Population, total, Canada"),)
    ),
    "large values": lambda: arima(
        Source(kind="extract", indicators=("NY.GDP.MKTP.CD",), countries=("USA", "JPN")),
        (1, 0, 0, 0),
        series="USA",
        transform="none",
        d=1,
        terms=(ts.Regressor("JPN", (3,)),),
        horizon=3,
    ),
    "early end": lambda: arima("gdp", (1, 0, 0, 0), terms=(ts.Regressor("VEN"),), d=1, horizon=1),
    "hac": lambda: using("presidents", "least-squares", terms=(ts.Trend(),), own_lags=(), hac=True),
    "decay": lambda: arima("nile", (1, 0, 0, 0), terms=EVENTS, d=0, method="hp"),
    "shapes": lambda: arima("nile", (0, 1, 0, 0), terms=SHAPES, d=0, method="polynomial"),
    "long season": lambda: arima("co2", (0, 1, 0, 0), first="1995", horizon=8),
    "two periods": lambda: arima("births", (1, 0, 0, 0), periods=(4, 30.5), horizon=5),
    "own lags": lambda: using(
        "airline", "least-squares", terms=CALENDAR, own_lags=(1, 12), skip=20
    ),
    "dummies": lambda: using(
        "births", "least-squares", terms=(ts.Trend(), ts.SeasonDummies(12)), own_lags=()
    ),
    "lags and gaps": lambda: using("presidents", "least-squares", own_lags=(1, 4), last="1973Q2"),
    "late regressor": lambda: using(
        "macro", "least-squares", terms=(ts.Regressor("cpi", (2,), "returns"),), horizon=2
    ),
    "square and knot": lambda: using(
        "macro",
        "least-squares",
        terms=(ts.Regressor("cpi", (2,), "log", squared=True), ts.Trend(1, "1985Q1")),
        own_lags=(),
        horizon=2,
    ),
    "ses by hand": lambda: using("nile", "ses", ses_alpha=0.3),
    "coarser": lambda: using("births", "seasonal-naive", coarser="quarterly", combine="sum"),
    "dated returns": lambda: using(
        "stocks",
        "mean",
        spacing="trading days",
        starts="1991-07-01",
        derived=(Derivation(kind="returns"),),
        series="SMI",
    ),
    "numbered range": lambda: using("stocks", "drift", first="100", last="400", method="linear"),
    "derived": lambda: using(
        "births",
        "naive",
        periods=(12,),
        undifferenced=True,
        lags=9,
        derived=(
            Derivation(kind="adjusted", parts=Parts(method="additive")),
            Derivation(kind="difference", lag=2),
            Derivation(kind="remainder", parts=Parts(method="additive")),
            Derivation(kind="detrended"),
        ),
    ),
    "floor": lambda: arima("sunspots", (2, 0, 0, 0), d=0),
    "no floor": lambda: using("sunspots", "naive", floor=False),
    "bounded": lambda: using("nile", "naive", lower=500, upper=1100, ignored=("1969 to 1975",)),
    "logit": lambda: arima("presidents", (1, 0, 0, 0), d=0, transform="logit"),
    "searched combination": lambda: study("births", d=0, criterion="bic", periods=()),
    "pasted": lambda: uploaded(dated(9 + noise(30)).to_frame("sales"), PASTED),
    "simulated": lambda: study(
        Source(kind="simulated", recipe=Simulation(process="sar", sar=(0.5,)))
    ),
    "mystery": lambda: using(
        Source(kind="simulated", recipe=Simulation(seed=7), mystery=True), "mean"
    ),
    "left out": lambda: using("airline", "mean", blanked=("1949-01", "1955-03"), last="1959-12"),
    "file": lambda: uploaded(dated(9 + noise(30), "D").to_frame("sales"), family="combination"),
    **{key: lambda key=key: using("huron", key) for key in ("ses", "holt", "damped", "theta")},
    **{key: lambda key=key: using("airline", key) for key in ("ets", "holt-winters", "stl")},
    "ets by hand": lambda: using("nile", "ets", form="MNN", alpha=0.3),
    "long theta": lambda: using("co2", "theta", first="1995", horizon=8),
    "long naive": lambda: using("co2", "seasonal-naive", first="1995", horizon=8),
    "long smoothing": lambda: using("co2", "ets", first="1995", horizon=8),
}
R_CASES = SPREAD | {f"name {i}": lambda name=name: named(name) for i, name in enumerate(NAMES)}
R_VALUES = Path(__file__).parents[1] / "reference" / "exports.json"


def code_of(script):
    """A fingerprint of R code. Comments and estimates may change without a new run of R."""
    code = "".join(line for line in script.split("\n") if not line.startswith("#"))
    code = re.sub(r"\s", "", re.sub(r"-?\d+\.\d{4,}(e-?\d+)?", "0", code))
    return hashlib.sha256(code.encode()).hexdigest()[:16]


def run_python(study):
    """With its files where the script asks for them. Returns the script's variables."""
    for upload in study.uploads.values():
        if upload.name != PASTED:
            Path(PureWindowsPath(upload.name).name).write_bytes(upload.content)
    made = {}
    exec(python_script(study).encode(), made)
    return made


def page(study):
    """The report's body, parsed."""
    return BeautifulSoup(report(study).partition("</head>")[2], "html.parser")


def sheets(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }
