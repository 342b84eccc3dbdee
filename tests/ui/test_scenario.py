import pytest

from tsengine import Regressor
from tsengine.app.analysis.choices import Analysis, Source
from tsengine.app.analysis.sources import scenario_upload
from tsengine.app.analysis.study import Study
from tsengine.app.content import forecast


@pytest.mark.parametrize("price", [0.018, 0.07, 0.18, 1.8, 18])
def test_a_slipped_decimal_point_is_questioned(price):
    """The price has been between 0.08 and 0.13."""
    typed = scenario_upload({"petrol_price": {"1985-02": price}})
    analysis = Analysis(source=Source(example="seatbelts")).choose(
        family="arima", orders=(1, 0, 0, 0), terms=[Regressor("petrol_price")]
    )
    study = Study.open(analysis.choose(scenario=typed.digest), {typed.digest: typed})
    is_questioned = f"to {price} in 1985-02" in " ".join(forecast.page(study).problems)
    assert is_questioned == (price not in (0.07, 0.18))
