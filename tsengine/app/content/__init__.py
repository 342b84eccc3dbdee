"""What each page says and shows, once, for the dashboard, the report and the workbook alike."""
