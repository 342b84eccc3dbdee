"""Opening a list of orders on the Data page."""

from tests.data.files.test_lists import sales
from tests.ui.driver import App

ORDERS = sales()[["Date", "Product", "Qty", "Line total"]].assign(Region=["West", "East"] * 450)
CONTENT = ORDERS.to_csv(index=False).encode()


def test_a_dropped_list_is_asked_about_before_the_shortcut_is_offered():
    app = App().set("Drop your file", ("orders.csv", CONTENT, "text/csv"))
    assert "Your file is not open yet" in app.text
    assert "Straight to the forecast" not in [button.label for button in app.test.button]
    assert app.set("Combine the values", "sum").study.key == "Line total"
