"""Reading time series from users' files. docs/files.md gives the rules."""

from tsengine.data.files.reader import NO_DATES, FileData, read

__all__ = ["NO_DATES", "FileData", "read"]
