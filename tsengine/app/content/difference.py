"""Step 3: transforms, differences, and whether the result is stationary."""

import pandas as pd

from tsengine.app.analysis.study import Study
from tsengine.app.charts.explore import rolling_chart
from tsengine.app.content.items import Items, Page, Panel
from tsengine.blocks import Table, Text
from tsengine.explore.cycles import significant_seasons
from tsengine.explore.unitroots import Stationarity
from tsengine.wording import listing, lower_first


def page(study: Study) -> Page:
    # Differences are chosen after the transform, so that is where the tests start too.
    if any(study.differences[:2]):
        before = study.transform.after("Before differencing")
        stages = {before: study.transformed, "After differencing": study.differenced}
    else:
        stages = {study.transform.after("Without differencing"): study.transformed}
    tests = {when: study.stationarity(y) for when, y in stages.items()}
    *_, result = tests.values()
    start = f"After {listing(study.preparation)}" if study.preparation else "Without differencing"
    panels = {
        "charts": Panel("Charts", _charts(study, tests)),
        "unit-root-tests": Panel("Unit-root tests", _tests(tests), in_report=True),
    }
    values = [Table("Differences", study.differenced.to_frame(start))]
    return Page(f"{start}, the series {_outcome(study, result)}", panels, values=values)


def _outcome(study: Study, result: Stationarity) -> str:
    if not result.tests:
        return f"cannot be tested. {result.verdict}"
    left = significant_seasons(study.differenced, study.seasons.periods)
    if not left:
        return f"{result.outcome}."
    periods = listing(f"{period:g}" for period in left)
    return f"{result.outcome}. It is still seasonal (period {periods}), which these tests miss."


def _charts(study: Study, tests: dict[str, Stationarity]) -> Items:
    unit = study.transform.name if study.transform else study.unit
    if any(study.differences[:2]):
        unit = f"{unit}, differenced"
    lag = study.seasons.lag
    verdicts = [f"{when}, {lower_first(result.verdict)}" for when, result in tests.items()]
    if study.preparation:
        yield [
            rolling_chart("Before", study.y, lag, study.unit, verdicts[0]),
            rolling_chart("After", study.differenced, lag, unit, verdicts[-1]),
        ]
    else:
        yield rolling_chart("The series", study.y, lag, unit, verdicts[0])
    for verdict, result in zip(verdicts, tests.values(), strict=True):
        evidence = ", ".join(f"{test.name} {test.p_text}" for test in result.tests)
        yield Text("plain", f"{verdict.removesuffix('.')} ({evidence})." if evidence else verdict)


def _tests(tests: dict[str, Stationarity]) -> Items:
    tables = [
        result.table().add_suffix(f", {when.split()[0].lower()}", axis=0)
        for when, result in tests.items()
        if result.tests
    ]
    if tables:
        yield Table("Unit-root tests", pd.concat(tables))
