"""CPU milliseconds for each download, fitting included: python -m tests.benchmarks.exports"""

import time
from dataclasses import replace

import pandas as pd

from tests.benchmarks.api import SIZES
from tests.benchmarks.tabs import new_study
from tsengine.app.content.forecast import download_table
from tsengine.app.export.report import report
from tsengine.app.export.sheets import as_csv
from tsengine.app.sharing import lesson_file
from tsengine.app.sharing.saved import save
from tsengine.app.teaching.lessons import Lesson, Step
from tsengine.app.ui.share import STUDY_EXPORTS


def brief(study):
    return report(replace(study, analysis=study.analysis.choose(appendix=False)))


def lesson(study):
    data = lesson_file.step_data(study)
    taught = Lesson(title="A lesson", steps=[Step(page="forecast", data=data.digest)])
    content = lesson_file.write(lesson_file.assemble(taught, {data.digest: data}))
    lesson_file.to_params(content)  # the page offers its link too
    return content


EXPORTS = {
    "Brief": brief,
    **STUDY_EXPORTS,
    "CSV": lambda study: as_csv(download_table(study)),
    "Saved analysis": save,
    "Lesson": lesson,
}


def milliseconds(build, shape, seed):
    study = new_study(*shape[:3], seed)
    start = time.process_time()
    build(study)
    return 1000 * (time.process_time() - start)


if __name__ == "__main__":
    for build in EXPORTS.values():
        for warming in ((60, "MS", 0), (1095, "D", 3)):
            milliseconds(build, warming, seed=0)
    times = {
        name: {size: milliseconds(build, shape, seed) for size, shape in SIZES.items()}
        for seed, (name, build) in enumerate(EXPORTS.items(), 1)
    }
    print(pd.DataFrame(times).T.round().to_string())
