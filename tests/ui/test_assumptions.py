from tests.models.test_assumptions import sales
from tests.ui.driver import App, study_of
from tsengine.app.content import forecast
from tsengine.app.sharing.saved import restore, save


def with_an_additive_outlier():
    y = sales()
    y["2015-11"] *= 10
    return y


def test_the_page_says_and_marks_the_outliers_it_adjusted():
    _, chart, line, *_ = forecast.page(study_of(with_an_additive_outlier())).panels["fan"].items
    assert line.words == (
        "The forecast cannot go below zero. "
        "The history was adjusted for an outlier (November 2015)."
    )
    [mark] = [trace for trace in chart.data if trace.name == "Adjusted for outliers"]
    assert [x for x, y in zip(mark.x, mark.y, strict=True) if y > 0] == ["2015-11-01"]


def test_the_controls_overrule_and_a_saved_file_keeps_them():
    app = App("forecast", study_of(with_an_additive_outlier()))
    app.set("Upper bound", 300).set("Dates to ignore", "2012-03 to 2012-06; 2014")
    assert app.study.forecast.interval(95).upper.max() == 300
    app.set("Adjust for outliers", False)
    assumed = app.study.modelled.assumptions
    assert [segment[:2] for segment in assumed.adjusted_segments] == [(26, 30), (48, 60)]
    assert restore(save(app.study)).forecast_table.equals(app.study.forecast_table)


def test_a_bad_overrule_is_refused_and_loses_nothing():
    app = App("forecast", study_of(sales(), upper=900.0))
    assert "must be below the upper" in app.set("Lower bound", 1000).errors
    assert "written like" in app.set("Dates to ignore", "spring").errors
    assert app.study.analysis.view.upper == 900 and app.study.analysis.view.lower is None
