import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pandas as pd

from tsengine.app.analysis.choices import Analysis, Model
from tsengine.cache import cached
from tsengine.models.registry import FAMILIES

# Each may import from those before it, and from none after it.
LAYERS = [
    *("errors", "lazy", "resources", "wording", "arguments", "blocks", "record"),
    *("cancellation", "memory", "cache"),
    *("data", "compiled", "results", "explore", "scripting", "models", "automatic"),
    *("backtest", "many", "relate", "lab", "__init__"),
    *("app.analysis", "app.charts", "app.content", "app.teaching"),
    *("app.sharing", "app.export", "app.ui"),
]
MODULES = {
    ".".join(path.with_suffix("").parts).removesuffix(".__init__"): path
    for path in Path("tsengine").rglob("*.py")
}


def layer_of(module):
    parts = module.split(".")[1:] or ["__init__"]
    if parts[0] == "app":
        return LAYERS.index(".".join(parts[:2]) if parts[1:] else "app.analysis")
    return LAYERS.index(parts[0])


def imports(module):
    """Every module that it imports: at the top, inside a function, or only for type checking."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def test_imports_point_one_way_and_only_the_ui_knows_streamlit():
    for module in MODULES:
        for name in imports(module):
            if name.startswith("streamlit"):
                assert module.startswith("tsengine.app.ui"), module
            if name in MODULES:
                assert layer_of(name) <= layer_of(module), f"{module} imports {name}"


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: set(imports(module)) & MODULES.keys() for module in MODULES}
    order = list(TopologicalSorter(graph).static_order())  # it raises on a circle, and names it
    assert len(order) == len(MODULES)


def test_nothing_outside_the_models_asks_which_model_it_has():
    fits = {name for path in Path("tsengine/models").rglob("*.py") for name in fit_classes(path)}
    keys = "|".join(FAMILIES)
    asking = re.compile(
        rf'isinstance\(.*\b({"|".join(fits)})\b|(key|family) (==|!=|in|not in) .?"({keys})"'
    )
    assert asking.search("isinstance(fit, ArimaFit)") and asking.search('model.key == "ets"')
    for path in (*Path("tsengine").rglob("*.py"), *Path("pages").glob("*.py")):
        if "models" not in path.parts:
            assert not asking.search(path.read_text("utf-8")), path


def fit_classes(path):
    return re.findall(r"^class (\w+)\(\w*Fit\)", path.read_text("utf-8"), re.M)


def test_a_name_means_one_choice_in_every_family_and_group():
    for family in FAMILIES.values():
        for name, field in family.model_fields.items():
            stored = Model.model_fields[name]
            assert (stored.annotation, stored.default) == (field.annotation, field.default), name
    names = [name for _, group in Analysis() for name in type(group).model_fields]
    assert len(names) == len(set(names))


def test_importing_the_engine_loads_no_app_and_nothing_slow():
    code = "import sys, tsengine; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"streamlit", "plotly", "statsmodels", "wbdata"} & set(loaded)
    ours = [name for name in loaded if name.startswith("tsengine.")]
    assert max(map(layer_of, ours)) < layer_of("tsengine.app.analysis")


def test_the_cache_sees_every_value_of_a_long_series():
    total = cached(lambda y: [y.sum()])
    y = pd.Series(0.0, range(200_000))
    assert total(y) is total(y.copy())
    assert total(y.mask(y.index == 123_457, 1.0)) == [1.0]
