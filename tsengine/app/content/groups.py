"""What Compare and a series' own page say about reconciled forecasts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.content.compare_tables import VALUES
from tsengine.app.content.items import Items
from tsengine.blocks import Caveat, Table, Text
from tsengine.many.hierarchy import MOST_LATE
from tsengine.results.forecast import VISIBLE
from tsengine.wording import number, quoted_listing

METHODS = {"mint": "Minimum trace", "bottom-up": "Bottom-up"}
EXPLANATIONS = {
    "mint": "Minimum trace (MinT) reconciliation moves all the means until they add up, and moves "
    "the least certain ones furthest. Each interval moves with its mean.",
    "bottom-up": "Bottom-up keeps the mean of each part and adds them up. The interval of a sum is "
    "that of its own forecast, moved to the new mean.",
}


def remarks(results: BatchResults) -> Iterator[str]:
    grouping = results.plan.grouping
    if not grouping:
        return
    batch = results.batch
    reconciled, problem = results.reconciliation
    if problem:
        yield Caveat(f"These forecasts are not reconciled, and so do not add up. {problem}")
    elif not reconciled:
        yield "The forecasts will be reconciled to add up once all of them are made."
    else:
        yield EXPLANATIONS[results.study.analysis.comparing.reconciliation]
        total = batch.outcomes[results.plan.keys[0]].column("mean")
        parts = sum(batch.outcomes[key].column("mean") for key in grouping.parts)
        if total.min() > 0:
            miss = number(100 * np.abs(parts / total - 1).max(), 2)
            yield f"Before reconciling, the parts missed the total by up to {miss}%."
    given = [key for key in batch.sums if key in grouping.given.values()]
    if totals := [key for key in given if key not in grouping.parts]:
        names = quoted_listing(totals)
        yield Caveat(f"The parts do not add up to {names} in your data, so their sum is used.")
    if ragged := [key for key in given if key in grouping.parts]:
        yield Caveat(
            f"The latest values of {quoted_listing(ragged)} are missing. Up to {MOST_LATE} are "
            "estimated, and a part that has been silent for longer counts as closed."
        )


def beside_own(results: BatchResults, with_table: bool) -> Items:
    """Set the reconciled forecast of the series on screen beside its own, if the two differ."""
    study = results.study
    future = results.future(study.key)
    if future is None or not results.reconciliation[0] or study.key in results.batch.sums:
        return
    own = study.forecast.mean
    if np.allclose(own, future["mean"], rtol=VISIBLE, atol=0):
        return
    yield Text(
        "plain",
        f"Reconciled on Compare, so that all the groups add up, the mean for "
        f"{study.forecast.when(-1)} is {number(future['mean'].iloc[-1])}. On its own it is "
        f"{number(own.iloc[-1])}.",
    )
    if with_table:
        table = future[["forecast", "lower_95", "upper_95"]].rename(columns=VALUES)
        table = table.rename(columns={"Forecast": "Reconciled mean"})
        yield Table("Reconciled", pd.concat([own.rename("Own mean"), table], axis=1))
