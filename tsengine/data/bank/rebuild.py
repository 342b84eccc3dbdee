"""Rebuild the bundled extract from the live API: python -m tsengine.data.bank.rebuild [FILE]"""

import argparse
from pathlib import Path

import pandas as pd

from tsengine.data.bank.bundled import AGGREGATES, COLUMNS, EXTRACT_FILE
from tsengine.data.bank.catalogue import economies
from tsengine.data.bank.live import worldbank
from tsengine.errors import AnalysisError


def rebuild(file: Path) -> str:
    """Write the extract, and return the credit of the data in it."""
    data = worldbank(list(COLUMNS), "all")
    if data.notes:  # an old copy, mixed vintages or an indicator without values
        raise AnalysisError(" ".join([*data.notes, "The extract was left as it is."]))
    # An aggregate that is not in AGGREGATES would pass for a country, so it is left out.
    names = {e.code: e.name for e in economies() if not e.is_aggregate or e.code in AGGREGATES}
    series = {(COLUMNS[data.indicators[key]], data.countries[key]): data[key] for key in data}
    rows = pd.concat(series, names=["Column", "Code", "Year"]).unstack("Column").reset_index()
    rows["Country"] = rows["Code"].map(names)
    rows = rows.dropna(subset="Country").sort_values(["Country", "Year"])
    columns = ["Country", "Code", "Year", *COLUMNS.values()]
    # Without a time stamp, the same data give the same bytes.
    rows.to_csv(file, columns=columns, index=False, compression={"method": "gzip", "mtime": 0})
    return data.credit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=EXTRACT_FILE)
    file = parser.parse_args().file
    try:
        print(f"Wrote {file} from {rebuild(file)}")
    except (AnalysisError, OSError) as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
