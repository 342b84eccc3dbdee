"""The Lab's open experiment as a report, a workbook and a Python script."""

import pandas as pd

from tsengine.app.content import lab as content
from tsengine.app.export.contents import Sections, section
from tsengine.app.export.report import as_html
from tsengine.app.export.workbook import as_workbook
from tsengine.blocks import Table
from tsengine.lab.experiments import EXPERIMENTS, settings_in_use
from tsengine.lab.series import credit
from tsengine.lab.settings import Lab
from tsengine.scripting.python import enclosed, literal

OPENING = '''"""An experiment from the Lab of the tsengine dashboard."""

from tsengine.lab.experiments import run
from tsengine.lab.settings import Lab
'''


def _sections(lab: Lab) -> Sections:
    settings = {name: str(value) for name, value in settings_in_use(lab).items()}
    table = pd.Series(settings, name="Value").rename_axis("Setting").to_frame()
    return {"Result": section(content.page(lab)), "Settings": [Table("Settings", table)]}


def report(lab: Lab) -> str:
    return as_html(EXPERIMENTS[lab.experiment].title, f"{credit(lab)}.", _sections(lab))


def workbook(lab: Lab) -> bytes:
    about = {"Experiment": EXPERIMENTS[lab.experiment].title, "Source": credit(lab)}
    return as_workbook(about, _sections(lab))


def python_script(lab: Lab) -> str:
    settings = [f"{name}={literal(value)}" for name, value in settings_in_use(lab).items()]
    lines = [OPENING, enclosed("lab = Lab(", settings, ")"), "result = run(lab)"]
    return "\n".join([*lines, "print(result.finding)\n"])
