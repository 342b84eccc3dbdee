"""The `tsengine` command.

tsengine [Streamlit flags]   runs the app, wherever it is installed
tsengine compile             compiles the engine now, so that the first fit does not have to
"""

import os
import sys
from pathlib import Path

import tsengine as ts

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the app inside the package; in a checkout it stands beside it.
APP_FOLDER = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent


def compile_engine() -> None:
    """Call every compiled function once, in the order in which a first visit needs them."""
    births = ts.example("births")["births"]
    ts.decompose(births)
    ts.forecast(births, 1)
    ts.auto_arima(ts.example("co2")["co2"])  # a search across gaps
    ts.ets(births, "MAM")


def main() -> None:
    if sys.argv[1:] == ["compile"]:
        compile_engine()
        return

    from streamlit.web import cli

    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "127.0.0.1")  # a flag overrides this
    cli.main(["run", str(APP_FOLDER / "app.py"), *sys.argv[1:]], prog_name="tsengine")


if __name__ == "__main__":
    main()
