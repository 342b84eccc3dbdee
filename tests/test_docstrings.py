"""Every public name explains its arguments, and has an example that runs."""

import doctest
import inspect
import re

import pytest

import tsengine as ts


def section(name, heading):
    found = re.search(
        rf"^{heading}\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)",
        inspect.getdoc(getattr(ts, name)),
        re.M | re.S,
    )
    return found[1] if found else ""


@pytest.mark.parametrize("name", ts.__all__)
def test_every_parameter_and_the_result_are_explained(name):
    entries = re.findall(r"^(\S.*?)(?: :.*)?$", section(name, "Parameters"), re.M)
    explained = set(re.findall(r"\w+", " ".join(entries)))
    assert explained == set(inspect.signature(getattr(ts, name)).parameters)
    assert inspect.isclass(getattr(ts, name)) or section(name, "Returns").strip()


@pytest.mark.parametrize("name", ts.__all__)
def test_the_example_prints_what_it_shows(name, bank):
    example = doctest.DocTestParser().get_doctest(section(name, "Examples"), {}, name, None, 0)
    assert any(f"ts.{name}" in line.source for line in example.examples)
    assert any(line.want for line in example.examples)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    assert runner.run(example).failed == 0
