"""The benchmark that scores a folder of cases."""

import pandas as pd
from pytest import approx

import tsengine as ts
from tests.benchmarks import cases as scorer


def test_a_folder_is_scored_against_its_peer(tmp_path):
    keys = {"group": "flat", "series": "7"}
    months = pd.date_range("2020-01-01", periods=13, freq="MS")
    values = pd.DataFrame(keys | {"time": months, "value": [900] + [50] * 10 + [56, None]})
    values.to_parquet(tmp_path / "values.parquet")
    row = {"case": "a", "freq": "MS", "first": 1, "n": 11, "horizon": 2, "scale": 2, "name": "Fee"}
    pd.DataFrame([keys | row]).to_csv(tmp_path / "cases.csv")
    assert scorer.read_peers(tmp_path).empty
    pd.DataFrame([{"case": "a", "peer": "r", "loss": 6}]).to_csv(tmp_path / "peers.csv.gz")

    case = scorer.read_cases(tmp_path)["a"]
    scores = pd.DataFrame([scorer.score(case, ts.forecast(case.history, 2))], ["a"])
    # For a forecast without spread, the loss is the scaled absolute error.
    assert scores.loc["a", ["loss", "95% held"]].tolist() == approx([3, 0])
    table = scorer.by_group(scores[["group", "loss"]], scorer.read_peers(tmp_path))
    assert table.loc["flat", "r"] == approx(0.5)
