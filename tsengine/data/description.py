"""What a series is. A source or a computation decides it once, and it travels with the series."""

from tsengine.record import Record


class Description(Record):
    measure: str = ""  # such as "Units" or "GDP per capita"
    keys: tuple[tuple[str, str], ...] = ()  # such as ("Region", "West"), ("Product", "Organic")
