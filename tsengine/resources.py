"""Tables of facts and of prose, which are kept as TOML beside the modules that use them."""

import tomllib
from pathlib import Path
from typing import Any


def toml_beside(module_file: str) -> dict[str, Any]:
    """Read the TOML file that has the module's name. Pass `__file__`."""
    return tomllib.loads(Path(module_file).with_suffix(".toml").read_text("utf-8"))
