"""The text, charts and tables of each page, shared by the dashboard, report and workbook."""
