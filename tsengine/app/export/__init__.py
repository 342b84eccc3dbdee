"""An analysis in other forms: a link, a saved file, a report, scripts and spreadsheets."""
