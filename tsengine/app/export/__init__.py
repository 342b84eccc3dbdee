"""Exports of an analysis: the HTML report, Python and R scripts, and spreadsheets."""
