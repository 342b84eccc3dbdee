"""The `tsengine` command: `streamlit run` on the app, wherever it is installed."""

import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the app inside the package; in a checkout it stands beside it.
APP_FOLDER = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent


def main() -> None:
    from streamlit.web import cli

    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "127.0.0.1")  # a flag overrides this
    cli.main(["run", str(APP_FOLDER / "app.py"), *sys.argv[1:]], prog_name="tsengine")
