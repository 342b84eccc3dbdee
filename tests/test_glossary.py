import re
from pathlib import Path

import pytest

from tsengine.app.teaching import glossary


@pytest.mark.parametrize(
    ("query", "term"),
    [
        ("seasonality", "Seasonal pattern"),
        ("stationarity", "Stationary"),
        ("confidence interval", "Prediction interval"),
        ("Confidence intervals", "Prediction interval"),
        ("SARIMA", "ARIMA"),
        ("differencing", "Difference"),
        ("dummies", "Dummy"),
        ("α", "Smoothing parameters"),
        ("alpha", "Smoothing parameters"),
        ("φ₁", "AR"),
        ("σ²", "Standard deviation and variance"),
        ("λ", "Box–Cox"),
        ("seed", "Seed"),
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


@pytest.mark.parametrize("query", ["zebra", "?", "ζ", "тренд"])
def test_an_unknown_word_finds_nothing(query):
    assert glossary.search(query) == []


GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δΔ", "epsilon": "ε", "theta": "θΘ"}
GREEK |= {"lambda": "λ", "mu": "μµ", "rho": "ρ", "sigma": "σ", "phi": "φΦϕ", "psi": "ψ"}
GREEK |= {"omega": "ω", "pi": "π"}


@pytest.mark.parametrize("name", GREEK)
def test_a_greek_letter_is_found_alike_by_symbol_and_by_name(name):
    found = glossary.search(name)
    assert 0 < len(found) < 15
    assert any(symbol in glossary.explain(*found) for symbol in GREEK[name])
    for symbol in GREEK[name]:
        assert glossary.search(symbol) == found


def test_every_greek_letter_on_a_page_is_explained():
    root = Path(__file__).parents[1]
    files = [*root.glob("pages/*.py"), *root.glob("tsengine/app/*/*/*.py")]
    files += [*root.glob("tsengine/app/content/*.py"), *root.glob("tsengine/**/*.toml")]
    letters = set(re.findall("[α-ωΑ-Ω]", " ".join(file.read_text("utf-8") for file in files)))
    assert letters and all(glossary.search(letter) for letter in letters)


TERMS = """level shift, temporary change, Fourier terms, intermittent demand, prediction interval,
training data, invertible, logit, MinT, bottom-up, MAPE, elasticity, knot, critical value, t-test,
bias, quantile, percentile, interpolation, trading days, damping, modulus, standard deviation,
R squared, exponential smoothing, seasonal indices, cointegrating relation, Cholesky, half-life"""


@pytest.mark.parametrize("term", re.split(r",\s", TERMS))
def test_the_textbook_terms_on_the_pages_are_found(term):
    assert glossary.search(term)
