"""The app under Streamlit's AppTest, driven by the labels that a user sees."""

import html
import re
from pathlib import Path
from unittest.mock import patch

from streamlit.testing.v1 import AppTest

from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.study import Study
from tsengine.app.sharing import privacy
from tsengine.app.ui import show
from tsengine.data.dataset import Dataset
from tsengine.data.series import checked

APP = Path(__file__).parents[2] / "app.py"


def study_of(y, **choices):
    source = Source(kind="file", digest="test")
    data = Dataset(title="Test", series={"y": checked(y).rename("y")})
    return Study.open(Analysis(source=source).choose(**choices), {}, {source: data})


class App:
    def __init__(self, page="data", study=None, params=None, **choices):
        self.test = AppTest.from_file(str(APP), default_timeout=180)
        if choices:
            study = Study.open(Analysis().choose(**choices), {})
        if study:
            self.test.session_state["study"] = study
        self.test.query_params.update(params or {})
        self.run()
        if page != "data":
            self.go(page)

    def run(self):
        self.test.run()
        assert not self.test.exception, self.test.exception
        assert "our fault" not in self.errors
        return self

    def go(self, page):
        self.test.switch_page(f"pages/{page}.py")
        return self.run()

    def widget(self, label):
        kinds = "selectbox multiselect number_input slider select_slider toggle checkbox"
        kinds += " text_input text_area segmented_control button file_uploader"
        every = [widget for kind in kinds.split() for widget in getattr(self.test, kind)]
        return next(widget for widget in every if widget.label.startswith(label))

    def set(self, label, value):
        widget = self.widget(label)
        if widget.type == "text_input":  # which decimal numbers are typed into as well
            value = "" if value is None else str(value)
        widget.set_value(value)
        return self.run()

    def click(self, label):
        self.widget(label).click()
        return self.run()

    def upload(self, content, name="data.csv"):
        self.set("Source", "file").widget("Upload a file").set_value((name, content, "text/csv"))
        return self.run()

    def choose(self, **choices):
        """For what AppTest cannot click, such as tabs."""
        study = self.study
        changed = study.analysis.choose(**choices)
        self.test.session_state["study"] = Study.open(changed, study.uploads, study.datasets)
        return self.run()

    def tab_ids(self):
        """The ids of the page's tabs, which their captions need not resemble."""
        if not self.test.tabs:
            return []
        with patch.object(show, "open_tab", wraps=show.open_tab) as open_tab:
            self.run()
        return list(open_tab.call_args.args[1])

    def every_tab(self):
        for tab in self.tab_ids() or [None]:
            yield self.choose(tab=tab)

    @property
    def study(self):
        return self.test.session_state["study"]

    @property
    def params(self):
        return {name: "".join(value) for name, value in self.test.query_params.items()}

    @property
    def shared(self):
        """The link under Share, which has what the address bar leaves out."""
        return privacy.params_for(self.study)

    @property
    def finding(self):
        return next(each.value[6:] for each in self.test.markdown if each.value.startswith("#####"))

    @property
    def errors(self):
        return " ".join(error.value for error in self.test.error)

    @property
    def text(self):
        kinds = ("title", "markdown", "caption", "info", "warning", "error", "latex")
        text = " ".join(each.value for kind in kinds for each in getattr(self.test, kind))
        text += " ".join(html.unescape(each.proto.body) for each in self.test.get("html"))
        return re.sub(r"\\(?=[^a-zA-Z])|\u2060", "", text)

    def table(self, column):
        return next(table.value for table in self.test.dataframe if column in table.value)
