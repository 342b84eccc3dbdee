"""Score the default forecast on a folder of cases: python -m tests.benchmarks.cases FOLDER

docs/benchmarks.md describes the folder and the figures.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from plotly.subplots import make_subplots

import tsengine as ts

DECILES = np.arange(1, 10) / 10
PERIODS = {"MS": "M", "QS": "Q", "YS": "Y"}
WORST = 20


class Case(NamedTuple):
    group: str
    history: pd.Series
    future: np.ndarray
    scale: float


def read_cases(folder, groups=""):
    """Return the cases by name, of the groups that match a regular expression."""
    values = pd.read_parquet(folder / "values.parquet").groupby(["group", "series"])
    table = pd.read_csv(folder / "cases.csv", dtype={"series": str}, keep_default_na=False)
    cases = {}
    for row in table[table["group"].str.contains(groups)].to_dict("records"):
        rows = values.get_group((row["group"], row["series"]))
        y = pd.Series(rows["value"].to_numpy(float), rows["time"].to_numpy(), name=row["name"])
        if row["freq"] in PERIODS:
            y = y.to_period(PERIODS[row["freq"]])
        history = y.iloc[row.get("first", 0) : row["n"]]
        future = y.iloc[row["n"] : row["n"] + row["horizon"]].to_numpy()
        cases[row["case"]] = Case(row["group"], history, future, row["scale"])
    return cases


def read_peers(folder):
    """Return the stored losses, with a row for each case and a column for each peer."""
    path = folder / "peers.csv.gz"
    if not path.exists():
        return pd.DataFrame()
    return pd.read_csv(path).pivot(index="case", columns="peer", values="loss")


def score(case, forecast):
    known = ~np.isnan(case.future)
    actual = case.future[known]
    misses = actual - np.array([forecast.quantile(p) for p in DECILES])[:, known]
    pinball = misses * (DECILES[:, None] - (misses < 0))
    scores = {"group": case.group, "loss": 2 * pinball.mean() / case.scale}
    for level in (80, 95):
        lower, upper = forecast.interval(level).to_numpy()[known].T
        scores[f"{level}% held"] = 100 * np.mean((lower <= actual) & (actual <= upper))
    return scores


def by_group(scores, peers):
    """Average the scores by group. A peer's column is our loss over its own, on the same cases."""
    table = scores.groupby("group", sort=False).mean()
    for peer in peers:
        both = scores.join(peers[peer]).dropna(subset=peer)
        sums = both.groupby("group")[["loss", peer]].sum()
        table[peer] = sums["loss"] / sums[peer]
    table.loc["geometric mean"] = np.exp(np.log(table).mean())
    return table


def worst_cases(scores, peers):
    """Name the cases that lose most to their best peer or, without peers, that lose most."""
    excess = scores["loss"] - peers.min(axis=1).reindex(scores.index).fillna(0)
    return list(excess.nlargest(WORST).index)


def plot(cases):
    figure = make_subplots(WORST // 4, 4, subplot_titles=list(cases), vertical_spacing=0.05)
    for i, case in enumerate(cases.values()):
        horizon = len(case.future)
        forecast = ts.forecast(case.history, horizon)
        shown = np.append(case.history.to_numpy()[-6 * horizon :], case.future)
        place = {"row": i // 4 + 1, "col": i % 4 + 1, "mode": "lines"}
        figure.add_scatter(y=shown, x0=horizon + 1 - len(shown), line_color="black", **place)
        for p, dash in ((0.025, "dot"), (0.5, "solid"), (0.975, "dot")):
            line = {"color": "#0072b2", "dash": dash}
            figure.add_scatter(y=np.asarray(forecast.quantile(p)), x0=1, line=line, **place)
    return figure.update_layout(showlegend=False, height=1200).update_annotations(font_size=11)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--groups", default="", help="a regular expression for the groups' names")
    parser.add_argument("--plot", metavar="FILE.html", help="where to draw the twenty worst cases")
    arguments = parser.parse_args()
    cases = read_cases(arguments.folder, arguments.groups)
    peers = read_peers(arguments.folder)
    rows = [score(case, ts.forecast(case.history, len(case.future))) for case in cases.values()]
    scores = pd.DataFrame(rows, list(cases))
    print(by_group(scores, peers).round(3).to_string())
    if arguments.plot:
        plot({name: cases[name] for name in worst_cases(scores, peers)}).write_html(arguments.plot)
