"""Step 3: transforms, differences, and whether what is left is stationary."""

import pandas as pd

from tsengine.analysis.study import Study
from tsengine.charts.explore import rolling_chart
from tsengine.panels.items import Items, Page, Table, Text
from tsengine.wording import listing


def page(study: Study) -> Page:
    stages = {"As it stands": study.y}
    if study.preparation:
        stages = {"Before": study.y, "After": study.differenced}
    result = study.stationarity(study.differenced)
    start = f"After {listing(study.preparation)}" if study.preparation else "As it stands"
    outcome = f"{result.outcome}." if result.tests else f"cannot be tested. {result.verdict}"
    panels = {"Charts": _charts(study, stages), "Unit-root tests": _tests(study, stages)}
    values = [Table("Differences", study.differenced.to_frame())]
    return Page(f"{start}, the series {outcome}", panels, values=values)


def _charts(study: Study, stages: dict[str, pd.Series]) -> Items:
    unit = study.transform.name if study.transform else study.unit
    units = study.unit, f"differences of {unit}" if any(study.differences[:2]) else unit
    yield [
        rolling_chart(when, y, study.seasons.lag, unit)
        for (when, y), unit in zip(stages.items(), units, strict=False)
    ]
    for when, y in stages.items():
        result = study.stationarity(y)
        evidence = ", ".join(f"{test.name} {test.p_text}" for test in result.tests)
        yield Text("plain", f"{when}: {result.verdict}" + f" ({evidence})" * bool(evidence))


def _tests(study: Study, stages: dict[str, pd.Series]) -> Items:
    results = {when: study.stationarity(y) for when, y in stages.items()}
    tables = [
        result.table().add_suffix(f", {when.lower()}", axis=0)
        for when, result in results.items()
        if result.tests
    ]
    if tables:
        yield Table("Unit-root tests", pd.concat(tables))
