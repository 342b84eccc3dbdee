import pytest

from tsengine.app.teaching import glossary


@pytest.mark.parametrize(
    ("query", "term"),
    [
        ("seasonality", "Season"),
        ("stationarity", "Stationary"),
        ("confidence interval", "Interval"),
        ("Confidence intervals", "Interval"),
        ("SARIMA", "ARIMA"),
        ("differencing", "Difference"),
        ("dummies", "Dummy"),
        ("lags", "Lag"),
        ("autoregressive", "AR"),
        ("cointegrated", "Cointegration"),
        ("naïve", "Naive forecast"),
        ("boxcox", "Box–Cox"),
        ("volat", "Volatility"),
        ("what does drift mean", "Drift"),
    ],
)
def test_a_search_puts_the_term_that_was_meant_first(query, term):
    assert glossary.search(query)[0] == term


def test_every_term_is_found_first_by_its_name_and_by_its_synonyms():
    for name, entry in glossary.entries().items():
        for query in (name, *entry.synonyms):
            assert glossary.search(query)[0] == name, query


def test_an_unknown_word_finds_nothing():
    assert glossary.search("zebra") == []
