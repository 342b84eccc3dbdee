"""The words that files use: names of months and weekdays, and the usual headings."""

import functools
import re
import unicodedata

from tsengine.resources import toml_beside

LANGUAGES = "en de fr es it pt nl sv da nb fi pl cs hu ro tr ru uk el id de_AT es_MX"
WORDS = toml_beside(__file__)
HEADINGS = {role: "|".join(words) for role, words in WORDS["time"].items()}
VALUE_HEADINGS = {topic: "|".join(words) for topic, words in WORDS["values"].items()}
QUARTER = r"q|qtr|quarter|quartal|t|trim|trimestre|k|kv|kw|kwartaal|кв|квартал"
SEASONS = r"spring|summer|autumn|fall|winter|morning|afternoon|evening|night|[ap]m"
ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
TOTAL = r"(?i)(grand |sub)?(total|sum|summe|gesamt|average|mean)\b.*"
INITIALS = "jfmamjjasond"


def fold(text: str) -> str:
    """Convert text to lower case and remove its accents."""
    letters = unicodedata.normalize("NFKD", text.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def role_of(heading: str) -> str | None:
    """Return the part of a date that a heading names, if any. "Sales per year" names none."""
    words = re.findall(r"[^\W\d_]+", fold(re.sub(r"[(\[].*", "", heading)))
    fillers = ("fiscal", "calendar", "of", "no", "number", "num", "ending", "utc", "obs")
    words = [word for word in words if word not in fillers]
    roles = []
    for word in words:
        matching = (role for role, pattern in HEADINGS.items() if re.fullmatch(pattern, word))
        roles.append(next(matching, None))
    if roles == [None, "time"]:  # "Order date"
        return "time"
    if not roles or not all(roles):
        return None
    return roles[0] if len(roles) == 1 or roles[0] == "day" else "time"


def month_number(word: str) -> int | None:
    """Return the month that a folded word names. English comes first, as the rest load slowly."""
    return _names("en").get(word) or _names(LANGUAGES).get(word)


def is_weekday(word: str) -> bool:
    return _names("en").get(word) == 0 or _names(LANGUAGES).get(word) == 0


def is_calendar_word(text: str) -> bool:
    """Tell whether a label names a time, as "Monday", "Q1", "Week 3" and "Winter" do."""
    word = fold(text).strip(".")
    return any((re.fullmatch(SEASONS, word), role_of(text), part_of_year(text), is_weekday(word)))


def part_of_year(text: str) -> tuple[int, int] | None:
    """Return the length in months and the number of a period such as "März", "M03" or "Q1"."""
    word = fold(text).strip(" .*")
    found = re.fullmatch(rf"(?:{QUARTER})\W*0?([1-4])|([1-4])\w{{0,2}}\W*(?:{QUARTER})", word)
    if found:
        return 3, int(found[1] or found[2])
    found = re.fullmatch(r"m(0[1-9]|1[0-2])|(\d\d?) ?[月월]", word)
    if found:
        return 1, int(found[1] or found[2])
    month = month_number(word) if word.isalpha() and len(word) < 13 else None
    if not month and len(word) == 3:  # a season such as DJF is dated by its middle month
        month = f"d{INITIALS}j".find(word) + 1
    return (1, month) if month else None


@functools.cache
def _names(languages: str) -> dict[str, int]:
    """Map month names to their numbers and weekday names to 0. The earlier language wins."""
    from babel import Locale, localedata

    months = {"mrz": 3}  # as German Excel writes it
    weekdays: dict[str, int] = {}
    for locale in map(Locale.parse, languages.split()):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in locale.months[context][width].items():
                    word = fold(name).strip(".")
                    months = {word: number, word[:4]: number, word[:3]: number} | months
                for name in locale.days[context][width].values():
                    weekdays[fold(name).strip(".")] = 0
        localedata.clear_caches()  # Babel would keep over a megabyte for each language
    return weekdays | months
