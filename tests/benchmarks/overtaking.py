"""How well do the chances of overtaking come true, with and without coupled errors?"""

from itertools import pairwise

import pandas as pd

import tsengine as ts
from tsengine.results.copula import joint_paths

ORIGINS = (1987, 1997, 2007)
HORIZON = 10
APART = 6  # places in the ranking by GDP per capita


def cases(origin):
    gdp = ts.example("gdp")
    dates = pd.period_range("1960", str(origin + HORIZON), freq="Y")
    complete = [y for y in gdp.values() if y.reindex(dates).notna().all()]
    ranked = sorted(complete, key=lambda y: y[str(origin)])
    for start in range(APART):
        for lower, higher in pairwise(ranked[start::APART]):
            y = lower.loc[: str(origin)]
            result = ts.overtaking(ts.forecast(y, HORIZON), y, higher)
            own, other = joint_paths(result.forecast, result.target_forecast, 0.0)
            yield {
                "correlation": result.correlation,
                "coupled": result.chances["up_to"].iloc[-1],
                "unrelated": (own > other).any().mean(),
                "happened": float((lower - higher).loc[own.index].gt(0).any()),
            }


if __name__ == "__main__":
    table = pd.DataFrame([case for origin in ORIGINS for case in cases(origin)])
    for title, part in {
        "All": table,
        "Correlation over 0.5": table.query("correlation > 0.5"),
    }.items():
        print(f"{title}: {len(part)} pairs, {part['happened'].mean():.1%} changed places")
        for kind in ("coupled", "unrelated"):
            brier = ((part[kind] - part["happened"]) ** 2).mean()
            print(f"  {kind}: mean chance {part[kind].mean():.1%}, Brier score {brier:.3f}")
