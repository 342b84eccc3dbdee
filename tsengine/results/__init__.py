"""What a forecast is: its distribution, its totals and its accuracy."""
