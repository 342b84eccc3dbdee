import pandas as pd
import pytest

from tests.bank_server import ECONOMIES, LAST_YEAR, UPDATED
from tsengine import AnalysisError
from tsengine.data.bank import EXTRACT_INDICATORS, extract, rebuild
from tsengine.data.bank.bundled import EXTRACT_FILE


def test_each_column_has_its_own_code():
    data = extract([item.code for item in EXTRACT_INDICATORS], "usa", 2010, 2010)
    assert {data.indicators[key]: data[key].item() for key in data} == pytest.approx(
        {
            "NY.GDP.PCAP.CD": 48375.4,
            "NY.GDP.MKTP.CD": 1.496437e13,
            "NY.GDP.MKTP.KD.ZG": 2.531921,
            "FP.CPI.TOTL": 100,
            "NE.IMP.GNFS.ZS": 15.80415,
            "NE.EXP.GNFS.ZS": 12.3783,
            "SP.POP.TOTL": 309_338_421,
        },
        rel=1e-5,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("NY.GDP.PCAP.KD", "USA"), "does not have NY.GDP.PCAP.KD"),
        (("SP.POP.TOTL", ["USA", "QQQ"]), "does not have QQQ"),
        (("SP.POP.TOTL", "USA", 2030), "no values"),
    ],
)
def test_what_the_extract_lacks_is_named(arguments, message):
    with pytest.raises(AnalysisError, match=message):
        extract(*arguments)


@pytest.fixture
def target(tmp_path, monkeypatch):
    file = tmp_path / "extract.csv.gz"
    monkeypatch.setattr("sys.argv", ["rebuild", str(file)])
    return file


def test_rebuilding_gives_the_same_table_with_later_years(bank, target, capsys):
    rebuild.main()
    assert UPDATED in capsys.readouterr().out
    old, new = (pd.read_csv(file, index_col=["Code", "Year"]) for file in (EXTRACT_FILE, target))
    assert new.loc["USA"].index[-1] == LAST_YEAR
    old = old.dropna(thresh=2)  # a name without any value is not a row worth keeping
    pd.testing.assert_frame_equal(new.loc[old.index], old)


def test_a_failed_rebuild_writes_nothing(bank, target):
    bank.fail("502")
    with pytest.raises(SystemExit, match="cannot be reached"):
        rebuild.main()
    assert not target.exists()


def test_a_rebuild_refuses_mixed_vintages(bank, target, monkeypatch):
    monkeypatch.setattr("tests.bank_server.ECONOMIES", {"USA": ECONOMIES["USA"]})
    bank.updated_by_code["SP.POP.TOTL"] = "2025-12-15"
    with pytest.raises(SystemExit, match="different updates"):
        rebuild.main()
    assert not target.exists()
