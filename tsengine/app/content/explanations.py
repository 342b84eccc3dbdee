"""The fixed explanations on the pages that explore a series, by page."""

from tsengine.resources import toml_beside

EXPLANATIONS = toml_beside(__file__)
