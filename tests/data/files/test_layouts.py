"""Each small file holds the values 11, 12.5, 14, 13, 17, 16.5 in some layout."""

import json

import pytest

import tsengine as ts
from tsengine.data.timeaxis import frequency_name, label

VALUES = [11, 12.5, 14, 13, 17, 16.5]
MONTHS = ["1997-01", "1997-02", "1997-03", "1997-04", "1997-05", "1997-06"]
MONTHLY = ("monthly", "January 1997")
QUARTERLY = ("quarterly", "1997 Q1")
YEARLY = ("yearly", "1997")
DAILY = ("daily", "13 January 1997")
HOURLY = ("hourly", "13 January 1997 01:00")
UNDATED = ("undated", "0")


def lines(template, *columns):
    """One line for each value. The template sees v, its comma form c, the count i and month m."""
    return "".join(
        template.format(*cells, v=v, c=str(v).replace(".", ","), i=i, m=m, y=1996 + i, d=12 + i)
        + "\n"
        for i, (v, m, *cells) in enumerate(zip(VALUES, MONTHS, *columns, strict=True), start=1)
    )


def across(template, *columns):
    return lines(template, *columns).replace("\n", "")


def check(text, expected, name=None):
    data = ts.read(text.encode())
    y = data[name or next(iter(data))]
    assert y.tolist() == VALUES
    assert (frequency_name(y.index), label(y.index[0])) == expected
    assert data.reading.unread_count == 0


NAMES = ["Jan", "Feb", "Mar", "Apr", "May", "Jun"]
GERMAN = ["Januar", "Februar", "März", "April", "Mai", "Juni"]
FRENCH = ["janv.", "févr.", "mars", "avr.", "mai", "juin"]
SPANISH = ["enero", "febrero", "marzo", "abril", "mayo", "junio"]
RUSSIAN = ["января", "февраля", "марта", "апреля", "мая", "июня"]
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]
QUARTERS = [1, 2, 3, 4, 1, 2]
YEARS = [1997] * 4 + [1998] * 2
SHORT = [97] * 4 + [98] * 2


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        (("{y}",), YEARLY),
        (("{y}.0",), YEARLY),
        (("{y} [YR{y}]",), YEARLY),
        (("FY{y}",), YEARLY),
        (("{y}{}", ["", "", "", "", "*", " (p)"]), YEARLY),
        (("{y}/{}", ["98", "99", "00", "01", "02", "03"]), YEARLY),
        (("{y}-{}", range(1998, 2004)), YEARLY),
        (("31/12/{y}",), YEARLY),
        (("01/07/{y}",), YEARLY),
        (("{}Q{}", YEARS, QUARTERS), QUARTERLY),
        (("{}-T{}", YEARS, QUARTERS), QUARTERLY),
        (("{}K{}", YEARS, QUARTERS), QUARTERLY),
        (("Q{1} {0}", YEARS, QUARTERS), QUARTERLY),
        (("{1}Q{0}", SHORT, QUARTERS), QUARTERLY),
        (("{}Q{}", SHORT, QUARTERS), QUARTERLY),
        (("{1}. Quartal {0}", YEARS, QUARTERS), QUARTERLY),
        (("{}.{}", YEARS, QUARTERS), QUARTERLY),
        (("{}:{}", YEARS, QUARTERS), QUARTERLY),
        (("{}-{}", YEARS, ["I", "II", "III", "IV", "I", "II"]), QUARTERLY),
        (("{}", [1997, 1997.25, 1997.5, 1997.75, 1998, 1998.25]), QUARTERLY),
        (("{}{}", YEARS, QUARTERS), QUARTERLY),
        (("{} {}e kwartaal", YEARS, QUARTERS), QUARTERLY),
        (("{y}{}", ["", " 1/", "", " 2)", "²", ""]), YEARLY),
        (("1997년 {i}월",), MONTHLY),
        (("1997M01D{d}",), DAILY),
        (("{:.3f}", [1997 + (day + 0.5) / 365 for day in range(12, 18)]), DAILY),
        (("{:.5f}", [1997 + week / 52 for week in range(6)]), ("weekly", "1 January 1997")),
        (("19972{i}",), ("weekly", "19 May 1997")),
        (("1997-2{i}",), ("weekly", "19 May 1997")),
        (
            ("{}{}", range(1578873600, 1579392000, 86400), ["", "000"] * 3),
            ("daily", "13 January 2020"),
        ),
        (("{} Jan {d} 1997 00:00:00 GMT+0100 (CET)", WEEKDAYS), DAILY),
        (("1997-01-13T0{i}",), HOURLY),
        (("1997-01-13 0{i}-AM",), HOURLY),
        (("19970113 0{i}0000",), HOURLY),
        (("1997-01-13 0{i}:00:00 +0000 UTC",), HOURLY),
        (("13JAN1997:0{i}:00:00",), HOURLY),
        (("13JAN97:0{i}:00:00.000",), HOURLY),
        (("13/Jan/1997:0{i}:00:00 +0000",), HOURLY),
        (("13-JAN-97 0{i}.00.00.000000 AM",), HOURLY),
        (("13.1.1997 {i}.00",), HOURLY),
        (("19970113T0{i}0000Z",), HOURLY),
        (("19970113:0{i}00",), HOURLY),
        (("1997-01-13 0{i}",), HOURLY),
        (("1997-01-13 0{i}:00:00,000",), HOURLY),
        (("{d}.01.97 {d}.02.97",), DAILY),
        (("13/01/1997 0{i}h00",), HOURLY),
        (("0{i}:00 13/01/1997",), HOURLY),
        (("Mon Jan 13 0{i}:00:00 UTC 1997",), HOURLY),
        (("January 13, 1997 at {i}:00AM",), HOURLY),
        (("13/01/1997 {i}:00:00 p. m.",), ("hourly", "13 January 1997 13:00")),
        (("1997-01-13 오후 {i}:00",), ("hourly", "13 January 1997 13:00")),
        (("{}", [35443, "1997-01-14", 35445, 35446, 35447, "18 Jan 1997"]), DAILY),
        (("{}", [35443, *(f"{day}.01.1997" for day in range(14, 19))]), DAILY),
        (
            ("{}", ["1997-01-01", "Feb 1997", "1997-03-01", "Apr-97", "1997-05", "1 Jun 97"]),
            MONTHLY,
        ),
        (("{} 97", ["Jan", "Feb", "Mrz", "Apr", "Mai", "Jun"]), MONTHLY),
        (("{m}",), MONTHLY),
        (("{m}-15",), MONTHLY),
        (("1997M0{i}",), MONTHLY),
        (("1997m{i}",), MONTHLY),
        (("19970{i}",), MONTHLY),
        (("1997.0{i}",), MONTHLY),
        (("0{i}.1997",), MONTHLY),
        (("{i}/1997",), MONTHLY),
        (("0{i}/97",), MONTHLY),
        (("1997年{i}月",), MONTHLY),
        (("{}-97", NAMES), MONTHLY),
        (("97-{}", NAMES), MONTHLY),
        (("1997 {}", NAMES), MONTHLY),
        (("{}{}", ["1997 "] + [""] * 5, NAMES), MONTHLY),
        (("{} 1997", GERMAN), MONTHLY),
        (("{}-97", FRENCH), MONTHLY),
        (("{} de 1997", SPANISH), MONTHLY),
        (("1 {} 1997 г.", RUSSIAN), MONTHLY),
        (("01{}1997", NAMES), MONTHLY),
        (("{:.3f}", [1997 + month / 12 for month in range(6)]), MONTHLY),
        (("{:.2f}", [1997 + (month + 0.5) / 12 for month in range(6)]), MONTHLY),
        (("{d}.01.1997",), DAILY),
        (("1/{d}/97",), DAILY),
        (("1/{d}/1997 12:00:00 AM",), DAILY),
        (("1997/1/{d}",), DAILY),
        (("199701{d}",), DAILY),
        (("{d}-Jan-97",), DAILY),
        (("{}, January {d}th, 1997", WEEKDAYS), DAILY),
        (("1997-01-{d}T00:00:00.000Z",), DAILY),
        (("1997-01-{d} 00:00:00-0{}:00", [5, 5, 5, 4, 4, 4]), DAILY),
        (("{}", range(35443, 35449)), DAILY),
        (("{}", range(853113600, 853632000, 86400)), DAILY),
        (("{}000", range(853113600, 853632000, 86400)), DAILY),
        (("1997-W0{i}",), ("weekly", "30 December 1996")),
        (("1997-01-13 0{i}:00",), ("hourly", "13 January 1997 01:00")),
        (("199701130{i}",), ("hourly", "13 January 1997 01:00")),
        (("13.01.1997 0{i}:00 - 13.01.1997 0{i}:59",), ("hourly", "13 January 1997 01:00")),
        (("1/13/1997 {i}:00 PM",), ("hourly", "13 January 1997 13:00")),
        (("{}-S{}", [1997, 1997, 1998, 1998, 1999, 1999], [1, 2] * 3), ("half-yearly", "1997 Q1")),
    ],
    ids=str,
)
def test_date_spellings(spelling, expected):
    template, *columns = spelling
    check("Date;Sales\n" + lines(template + ";{v}", *columns), expected, "Sales")


DATED = lines("{m},{v}")
LAYOUTS = {
    "no header": (DATED, MONTHLY),
    "no header, years": (lines("{y},{v}"), YEARLY),
    "titles and footnotes": (
        f"Sales report\n1997\nExported,2024-05-01\n\nMonth,Sales\n{DATED}"
        "\nSource: our books, 1998 edition two\n",
        MONTHLY,
        "Sales",
    ),
    "comments": (f"# one, two, three\n# 12;5\nMonth,Sales\n{DATED}", MONTHLY, "Sales"),
    "separator line": ("sep=;\nMonth;Sales\n" + lines("{m};{c}"), MONTHLY, "Sales"),
    "units row": (f"Month,Sales\n,EUR\n{DATED}", MONTHLY, "Sales"),
    "facts above": (f"Title,Sales\nRelease date,01-02-2020\nNotes,\n{DATED}", MONTHLY, "Sales"),
    "two header rows": (
        ",North,,South,\n,In,Out,In,Out\n" + lines("{m},1,2,3,{v}"),
        MONTHLY,
        "South · Out",
    ),
    "pandas series": (f",0\n{DATED}", MONTHLY),
    "date last": ("Sales,Month\n" + lines("{v},{m}"), MONTHLY),
    "newest first": ("".join(DATED.splitlines(keepends=True)[::-1]), MONTHLY),
    "carriage returns": (DATED.replace("\n", "\r"), MONTHLY),
    "doubled line ends": (DATED.replace("\n", "\r\r\n"), MONTHLY),
    "markdown": ("| Month | Sales |\n|---|---|\n" + lines("| {m} | {v} |"), MONTHLY, "Sales"),
    "tabs": ("Month\tSales, net\n" + lines("{m}\t{c}"), MONTHLY, "Sales, net"),
    "spaces": ("# year  month  mean\n" + lines("  1997  {i}  {v}"), MONTHLY, "mean"),
    "spaces, decimal comma": (lines("{y} {c}"), YEARLY),
    "spaces within dates": ("Month Sales\n" + lines("{} 1997 {v}", NAMES), MONTHLY),
    "spaces, date and time": (lines("1997-01-13 0{i}:00 {v}"), ("hourly", "13 January 1997 01:00")),
    "decoy date": ("Updated,Month,Sales\n" + lines("2024-05-01,{m},{v}"), MONTHLY),
    "values like years": ("Month,Value,Other\n" + lines("{m},{v},{y}"), MONTHLY),
    "flags that look like dates": ("Month,A,B\n" + lines("{m},{i},{v}(P)"), MONTHLY, "B"),
    "unknown language": ("Metai;Mėnuo;X\n" + lines("1997;{i};{c}") + "1997;7;\n", MONTHLY),
    "years among months": (lines("19970{i},{v}") + lines("{y},{i}"), MONTHLY),
    "year and month": ("Year,Month,Sales\n" + lines("97,{i},{v}"), MONTHLY),
    "month and year": ("Month,Year,Sales\n" + lines("{},1997,{v}", NAMES), MONTHLY),
    "year once": (lines("{};{};{c}", [1997] + [""] * 5, GERMAN), MONTHLY),
    "year and code": ("Id,Year,Period,Value\n" + lines("A1,1997,M0{i},{v}"), MONTHLY),
    "year and quarter": ("Year,Qtr,GDP\n" + lines("{},{},{v}", YEARS, QUARTERS), QUARTERLY),
    "year, month and day": ("YEAR,MO,DY,T2M\n" + lines("1997,1,{d},{v}"), DAILY),
    "day, month and year": ("Day,Month,Year,Rain\n" + lines("{d},1,1997,{v}"), DAILY),
    "year and day": ("YEAR,DOY,Rain\n" + lines("1997,{d},{v}"), DAILY),
    "year and week": ("Year,Week,Flu\n" + lines("1997,{i},{v}"), ("weekly", "30 December 1996")),
    "date and time": (
        "Date,Time,Load\n" + lines("13/01/1997,00:{i}0:00,{v}".replace("{i}", "{}"), range(6)),
        ("every 10 minutes", "13 January 1997"),
    ),
    "date and hour": (
        "Date,Hour,Load\n" + lines("1997-01-13,{i},{v}"),
        ("hourly", "13 January 1997 01:00"),
    ),
    "days of one month": (
        "Year,Month,Day,Rain\n" + lines("1997,3,{d},{v}"),
        ("daily", "13 March 1997"),
    ),
    "date and packed time": ("Date,Time,Close\n" + lines("19970113,0{i}0000,{v}"), HOURLY),
    "date and dotted time": ("Date;Time;CO\n" + lines("13/01/1997;0{i}.00.00;{c}"), HOURLY),
    "year and roman quarter": (
        "Year,Quarter,GDP\n" + lines("{},{},{v}", YEARS, ["I", "II", "III", "IV", "I", "II"]),
        QUARTERLY,
    ),
    "running seasons": (
        "SEAS YR ANOM\n" + lines("{} 1997 {v}", ["DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ"]),
        MONTHLY,
    ),
    "years within headings": (
        f"Area{across(',Births {y}')}\nNorth{across(',{v}')}\n",
        YEARLY,
        "North",
    ),
    "grid under initials": (
        f"Year,J,F,M,A,M,J,J,A,S,O,N,D\n1997{across(',{v}')},,,,,,\n1998" + ",-99.9" * 12,
        MONTHLY,
    ),
    "stacked tables in plain text": (
        f"Young men\nMonth A B C D E\n{lines('{m} {i} 1 2 3 4')}\n"
        f"Young women\nMonth A B C D E\n{lines('{m} {v} 1 2 3 4')}",
        MONTHLY,
        "Young women",
    ),
    "panel without shared dates": (
        "Land,Year,GDP\n" + lines("A,{y},{v}") + lines("B,201{i},{i}"),
        YEARLY,
        "A",
    ),
    "steps like years": ("Step,y\n" + lines("{y},{v}"), UNDATED, "y"),
    "rising sales like years": (
        "sales,y\n" + lines("{},{v}", [1900, 1901, 1902, 1904, 1905, 1907]),
        UNDATED,
        "y",
    ),
    "date beside its parts": ("Year,Month,Date,Rain\n" + lines("1997,1,1997-01-{d},{v}"), DAILY),
    "years across": (f"Country{across(',{y}')}\nPeru{across(',{v}')}\n", YEARLY, "Peru"),
    "years across, no labels": (f"{across('{y},')}\n{across('{v},')}\n", YEARLY),
    "years across, values like years": (
        f"Name{across(',{y}')}\nA{across(',{v}')}\nB{across(',199{i}')}\nC{across(',2001')}\n",
        YEARLY,
        "A",
    ),
    "two rows across": (
        f"Title\n,1997,,,,1998,\n{across(',Q{}', QUARTERS)}\nGDP{across(',{v}')}\n",
        QUARTERLY,
        "GDP",
    ),
    "flag columns across": (f"TIME{across(',{y},')}\nPeru{across(',{v},p')}\n", YEARLY, "Peru"),
    "grid": ("Year,Q1,Q2,Q3,Q4,Annual\n1997,11,12.5,14,13,50\n1998,17,16.5,,,\n", QUARTERLY),
    "turned grid": (",1997,1998\nQ1,11,17\nQ2,12.5,16.5\nQ3,14,\nQ4,13,\n", QUARTERLY),
    "aligned grid": (
        "     Qtr1 Qtr2 Qtr3 Qtr4\n1996                11.0\n1997 12.5 14.0 13.0 17.0\n1998 16.5\n",
        ("quarterly", "1996 Q4"),
    ),
    "grid without headings": (
        "1997 11 12.5 14 13 17 16.5" + " -99.9" * 6 + "\n" + "1998" + " -99.9" * 12,
        MONTHLY,
    ),
    "stacked tables": (
        f"Men\nMonth,Rate\n{lines('{m},{i}')}\nWomen\nMonth,Rate\n{DATED}",
        MONTHLY,
        "Women",
    ),
    "three frequencies": ("1997,1\n1998,2\n1997 Q1,3\n1997 Q2,4\n" + DATED, MONTHLY),
    "long panel": (
        "Code,Year,GDP,Flag\n" + lines("KE,{y},{i},p") + lines("NA,{y},{v},"),
        YEARLY,
        "NA",
    ),
    "panel by date": ("Month,Shop,Sales\n" + lines("{m},A,{i}\n{m},B,{v}"), MONTHLY, "B"),
    "panel by number": ("Year,Firm,Sales\n" + lines("{y},1,{i}\n{y},2,{v}"), YEARLY, "Firm 2"),
    "panel by two labels": (
        "Sex,Age,Year,Rate\n"
        + lines("F,15-24,{y},1\nF,25-34,{y},2\nM,15-24,{y},3\nM,25-34,{y},{v}"),
        YEARLY,
        "M · 25-34",
    ),
    "panel labelled once": (
        "Land,Year,GDP\n" + "A" + lines(",{y},{i}") + "B" + lines(",{y},{v}"),
        YEARLY,
        "B",
    ),
    "one column": (lines("{v}"), UNDATED),
    "one column, decimal comma": ("Umsatz\n" + lines("{c}"), UNDATED, "Umsatz"),
    "one column, named x": ("x\n" + lines("{v}"), UNDATED, "x"),
    "one line": (across("{v}, "), UNDATED),
    "wrapped lines": ("11 12.5 14 13\n17 16.5\n", UNDATED),
    "R's row names": ('"","x"\n' + lines('"{i}",{v}'), UNDATED, "x"),
    "R's write.table": ('"net sales" "n"\n' + lines('"{i}" {v} 7'), UNDATED, "net sales"),
    "pandas' row numbers": (",0\n" + lines("{},{v}", range(6)), UNDATED),
    "period numbers": ("t,y\n" + lines("{i},{v}") + "Total,84\n", UNDATED, "y"),
    "months without a year": (
        "Month,Sales\n" + lines("{},{v}", NAMES),
        ("monthly", "January 2000"),
    ),
    "months under a year's title": ("Sales in 1997\nMonth,n\n" + lines("{},{v}", NAMES), MONTHLY),
    "months across, no year": (
        f"Budget 1997\nItem{across(',{}', NAMES)}\nRent{across(',{v}')}\n",
        MONTHLY,
        "Rent",
    ),
    "quarters without a year": (lines("Q{},{v}", QUARTERS), ("quarterly", "2000 Q1")),
    "months in no order": (lines("{},{v}", ["May", "Jan", "Feb", "Jan", "Jun", "Apr"]), UNDATED),
    "months under their year": (
        "Row Labels,n\n1996,70\nDec,\n1997,84\n" + lines("{},{v}", NAMES),
        MONTHLY,
    ),
    "codes that are months somewhere": (
        lines("{},{v}", ["MAR", "SEN", "AGO", "SET", "OUT", "DEC"]),
        UNDATED,
    ),
    "merged dates": ("Month,Shop,n\n" + lines("{m},A,{i}\n,B,{v}\n,C,7"), MONTHLY, "B"),
    "labels typed unevenly": (
        "Month,Shop,n\n"
        + lines("{m},{},{v}\n{m},Sea,{i}", ["HILL", "Hill", "hill."] + ["Hill"] * 3),
        MONTHLY,
        "Hill",
    ),
    "groups taking turns": (
        "Year,Site,n\n"
        + lines("{},Hill,{v}\n{},Sea,{i}", range(1997, 2009, 2), range(1998, 2010, 2)),
        ("every 2 years", "1997"),
    ),
    "groups read seconds apart": (
        "Time,Probe,n\n" + lines("1997-01-13 0{i}:00:00,a,{v}\n1997-01-13 0{i}:00:07,b,{i}"),
        HOURLY,
    ),
    "blocks at different levels": (
        "Month,Shop,n\n" + lines("{m},A,{v}") + lines("1997-{},B,50{i}", range(7, 13)),
        MONTHLY,
    ),
    "undated groups taking turns": ("Shop,n\n" + lines("A,{v}\nB,{i}"), UNDATED),
    "undated groups that count": ("t,Shop,n\n" + lines("{i},A,{v}") + lines("{i},B,7"), UNDATED),
    "undated groups by number": ("id,t,y\n" + lines("1,{i},{v}\n2,{i},7"), UNDATED, "id 1"),
    "undated seasons": (lines("{},{v}", ["Summer", "Winter"] * 3), UNDATED),
    "unlabelled total": ("Sales\n" + lines("{v}") + "\n84\n", UNDATED),
    "code fence and carriage returns": (f"```\n{DATED}```".replace("\n", "\r"), MONTHLY),
    "days without a year": ("Day,Sales\n" + lines("Jan {i},{v}"), UNDATED),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    check(*LAYOUTS[layout])


PAIRS = list(zip(MONTHS, VALUES, strict=True))
RECORDS = [{"date": month, "sales": value} for month, value in PAIRS]
SHAPES = {
    "records": RECORDS,
    "records under a key": {"count": 6, "made": "2024-01-01", "links": ["a", "b"], "rows": RECORDS},
    "records after a page": [
        {"page": 1, "total": 6},
        [{"land": {"id": "PE"}, "date": month, "value": value} for month, value in PAIRS],
    ],
    "columns": {"date": MONTHS, "sales": VALUES},
    "nested columns": {"chart": [{"meta": {"n": 6}, "t": MONTHS, "quote": [{"close": VALUES}]}]},
    "by date": dict(PAIRS),
    "by date, nested": {"About": {"a": "b"}, "Data": {m: {"1. close": str(v)} for m, v in PAIRS}},
    "by column and date": {"sales": dict(PAIRS), "cost": dict.fromkeys(MONTHS, 1)},
    "by column and row": {"date": dict(enumerate(MONTHS)), "sales": dict(enumerate(VALUES))},
    "split": {"columns": ["sales"], "index": MONTHS, "data": [[value] for value in VALUES]},
    "rows": [["date", "sales"], *PAIRS],
    "pairs by name": {"sales": PAIRS, "cost": [[month, 1] for month in MONTHS]},
    "several series": {"series": [{"id": "A", "data": RECORDS}, {"id": "B", "data": RECORDS}]},
    "schema": {"schema": {"fields": [{"name": "date"}, {"name": "sales"}]}, "data": RECORDS},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_json_shapes(shape):
    check(json.dumps(SHAPES[shape], indent=1), MONTHLY)


def test_json_lines_and_bare_list():
    check("\n".join(map(json.dumps, RECORDS)), MONTHLY, "sales")
    check(json.dumps(VALUES), UNDATED)
