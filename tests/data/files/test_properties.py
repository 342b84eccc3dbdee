"""Seeded random files: well-formed ones read back, and broken ones never crash."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest

import tsengine as ts

DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y", "%d-%b-%y", "%Y%m%d"]
SPELLINGS = {
    "Y": ["%Y", "%Y [YR%Y]", "%Y-%m-%d"],
    "Q": ["%YQ%q", "Q%q %Y", "%Y-%m-%d"],
    "M": ["%Y-%m", "%YM%m", "%b-%y", "%B %Y", "%Y%m", *DAYS],
    "W": DAYS,
    "D": DAYS,
    "h": ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%d %b %Y %I:%M %p"],
}


def random_file(rng):
    """A file's bytes, and the series in it by name."""
    code = rng.choice(list(SPELLINGS))
    start = pd.Timestamp("1975") + pd.Timedelta(days=rng.randrange(9000))
    periods = pd.period_range(start, periods=rng.randint(30, 60), freq=code)
    index = (
        periods
        if code in "YQM"
        else periods.to_timestamp(how="end").floor("h" if code == "h" else "D")
    )
    scale = 10 ** rng.randint(1, 6)
    frame = pd.DataFrame(
        {name: [round(rng.gauss(0, scale), 2) for _ in index] for name in ("North", "NA", "Süd")},
        index,
    )
    frame.iloc[rng.randrange(1, 29), 0] = np.nan
    marks = str.maketrans(*rng.choice([(",.", ",."), (",.", ".,"), (",.", " ,")]))
    form, missing = rng.choice(["{:.2f}", "{:,.2f}", "${:,.2f}"]), rng.choice(["", ".", "..", ":"])
    cells = frame.map(lambda v: missing if np.isnan(v) else form.format(v).translate(marks))
    cells = cells.set_axis(periods.strftime(rng.choice(SPELLINGS[code])))[:: rng.choice([1, -1])]
    rows = [["Date", *cells], *cells.itertuples()]
    shape = rng.choice(["down", "across", "long"])
    if shape == "across":
        rows = [["Region", *cells.index], *cells.T.itertuples()]
    elif shape == "long":
        rows = [["Region", "Date", "Value"]]
        rows += [[name, *pair] for name in cells for pair in cells[name].items()]
    titles = rng.choice([[], [["Sales, 1975 onwards"], []], [["Updated", "2024-05-01"], []]])
    footnotes = rng.choice([[], [[], ["Source: table 12; provisional"]]])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(titles + rows + footnotes)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), frame


@pytest.mark.parametrize("seed", range(100))
def test_random_layouts_read_back(seed):
    content, frame = random_file(random.Random(seed))
    data = ts.read(content)
    assert list(data) == list(frame)
    for name, y in data.items():
        assert list(y.index) == list(frame.index)
        np.testing.assert_array_equal(y, frame[name])


PIECES = [
    *'\n\n\n,,;\t "-./:[]{}Q',
    "2020",
    "01",
    "12",
    "1e999",
    "Jan",
    "Year",
    "9" * 20,
    "é",
    "\0",
]


def broken_file(rng):
    kind = rng.randrange(4)
    if kind == 0:
        return rng.choice([b"", b"PK\x03\x04", b"PAR1", b"\x1f\x8b"]) + rng.randbytes(
            rng.randrange(99)
        )
    if kind == 1:
        return "".join(rng.choices(PIECES, k=rng.randrange(60))).encode()
    content = bytearray(random_file(rng)[0][: rng.randrange(1, 900)])
    for _ in range(rng.randrange(8)):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.randrange(4)] = rng.choice(PIECES).encode()
    return bytes(content)


@pytest.mark.parametrize("seed", range(200))
def test_arbitrary_bytes_give_series_or_an_analysis_error(seed):
    rng = random.Random(seed)
    try:
        data = ts.read(broken_file(rng), aggregate=rng.choice([None, "sum"]))
    except ts.AnalysisError as error:
        assert str(error).endswith(".")
        return
    assert len(data) > 0
    for y in data.values():
        assert np.isfinite(y.iloc[[0, -1]]).all()
        assert y.index.is_monotonic_increasing
        assert y.index.is_unique
