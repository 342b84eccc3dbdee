import html
import io
from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from tests.ui.driver import App
from tsengine import Trend
from tsengine.app.analysis.choices import Analysis
from tsengine.app.analysis.sources import source_of, truth
from tsengine.app.analysis.study import Study
from tsengine.app.content import model
from tsengine.app.export import lab as exports
from tsengine.app.ui import warmup
from tsengine.blocks import Table
from tsengine.lab.experiments import EXPERIMENTS, run
from tsengine.lab.settings import KINDS, Lab, mystery_of

APP = str(Path(__file__).parents[2] / "app.py")


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setattr(warmup, "start", lambda: None)
    return AppTest.from_file(APP, default_timeout=120).run().switch_page("pages/lab.py").run()


def finding(app):
    assert not app.exception and not app.error
    return next(text.value for text in app.markdown if text.value.startswith("#####"))


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()


def choose(app, **choices):
    study = app.session_state.study
    app.session_state.study = type(study)(study.analysis.choose(**choices), study.datasets)
    return app.run()


def test_the_slider_runs_from_stationary_to_explosive(app):
    for phi, verdict in [
        (-0.8, "# This process is stationary"),
        (1.0, "on the unit circle"),
        (1.1, "explosive"),
    ]:
        assert verdict in finding(app.slider("ar 0").set_value(phi).run())
    assert len(app.get("plotly_chart")) == 5


def test_every_kind_starts_from_its_preset(app):
    app.slider("ar 0").set_value(1.1).run()
    for kind in reversed(KINDS):
        app.selectbox("process").set_value(kind).run()
        assert run(Lab(process=kind)).finding in finding(app)


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_every_experiment_draws_a_new_sample(app, experiment):
    before = choose(app, experiment=experiment).get("plotly_chart")[0].proto.spec
    assert app.run().get("plotly_chart")[0].proto.spec == before
    click(app, "New sample")
    assert finding(app) and app.get("plotly_chart")[0].proto.spec != before


def test_typed_coefficients_are_read_or_refused(app):
    app.selectbox("process").set_value("typed").run()
    assert "on the unit circle" in finding(app.text_input("ar").set_value("1.5, −0.5").run())
    for bad in ("half", "9", "nan", "0.1 " * 13):
        assert app.text_input("ar").set_value(bad).run().error
        assert app.session_state.study.analysis.lab.ar == (1.5, -0.5)


def test_a_typed_decimal_comma_is_one_coefficient_but_a_link_lists_two():
    app = App("lab", params={"v": "1", "process": "typed", "ar": "0~1"})
    assert app.study.analysis.lab.ar == (0, 1)
    assert app.set("AR", "0,1").study.analysis.lab.ar == (0.1,)


def true_values(lab, **choices):
    analysis = Analysis(source=source_of(lab)).choose(family="arima", transform="none", **choices)
    items = next(iter(model.page(Study.open(analysis, {})).panels.values())).items
    tables = {item.title: item.frame for item in items if isinstance(item, Table)}
    return tables.get("True values")


def test_no_true_value_is_made_up():
    assert true_values(Lab(process="harmonic"), orders=(1, 0, 0, 0), d=0) is None
    fixed = {"orders": (2, 0, 0, 0), "d": 0, "seasonal_d": 0, "constant": True}
    true = true_values(Lab(process="trend"), terms=[Trend()], **fixed)["True value"]
    assert true.dropna().to_dict() == {"ar1": 0.5, "ar2": 0, "drift": 0.05, "σ": 1}
    assert true.isna().sum() == 2  # the intercept and the trend term
    assert "Estimate" not in true_values(Lab(process="sar"), coarser="quarterly", **fixed)


def test_a_coefficient_beyond_its_slider_is_still_shown(app):
    assert "explosive" in finding(choose(app, ar=(2.0,), length=1000))
    assert app.slider("ar 0").value == 2


def test_a_series_goes_to_the_steps_and_the_settings_stay(app):
    choose(app, process="sma", season=4, seed=9)
    click(app, "Analyse this series")
    study = app.session_state.study
    assert finding(app) and app.title[0].value == "Data"
    assert study.seasons.lag == 4 and study.fit.name.startswith("ARIMA")
    assert list(study.y) == list(run(study.analysis.lab).gram.y)
    app.switch_page("pages/data.py").run().selectbox("example picked").set_value("births").run()
    assert app.session_state.study.analysis.source.example == "births"
    assert app.session_state.study.analysis.lab == Lab(process="sma", season=4, seed=9)


def test_a_mystery_is_kept_until_it_is_revealed(app):
    choose(app, experiment="guess")
    click(app, "Analyse this series")
    source = app.session_state.study.analysis.source
    assert truth(source, app.session_state.study.analysis.lab) is None
    app.switch_page("pages/lab.py").run().selectbox("guess").set_value(
        mystery_of(Lab().seed).process
    ).run()
    assert "Which process" in finding(app)
    click(app, "Reveal")
    assert "That is right." in finding(app)
    assert any("automatic search chose ARIMA" in text.value for text in app.caption)
    assert truth(source, app.session_state.study.analysis.lab).values["σ"] == 1
    click(app, "New sample")
    assert "Which process" in finding(app)


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_downloads_are_of_the_experiment_on_screen(experiment, capsys):
    lab = Lab(
        experiment=experiment, process="sma", sma=(0.5,), season=4, seed=3, phi=0.4, runs=1000
    )
    found = run(lab).finding
    assert html.escape(found) in exports.report(lab)
    sheets = pd.read_excel(io.BytesIO(exports.workbook(lab)), None, engine="calamine")
    assert found in list(sheets["About"]["Note"]) and len(next(iter(sheets.values()))) >= 200
    exec(exports.python_script(lab), {})
    assert capsys.readouterr().out == f"{found}\n"


def test_a_lab_link_needs_no_file_and_undo_leads_to_the_rest_of_it():
    visitor = App().upload(
        b"year,pay\n" + b"".join(b"%d,%d\n" % (1990 + i, i % 7) for i in range(20))
    )
    visitor.go("lab").set("Process", "ma1")
    other = AppTest.from_file(APP, default_timeout=120)
    other.query_params.update(visitor.params)
    other.switch_page("pages/lab.py").run()
    assert finding(other) == f"##### {run(Lab(process='ma1')).finding}"
    click(other, "Undo")
    assert other.title[0].value == "This link needs its file"
