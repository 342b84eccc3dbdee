"""The sets of series that the Compare page offers, and short names for their members."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tsengine.app.analysis.groups import Grouping, groupings
from tsengine.app.analysis.study import Study
from tsengine.data.bank import BankData, Economy
from tsengine.data.dataset import Dataset
from tsengine.data.files import FileData
from tsengine.data.files.headings import JOINER

MOST_PARTS = 200  # of a panel's names, that are offered


class Scope(NamedTuple):
    title: str
    keys: list[str]
    grouping: Grouping | None = None  # if its series are forecast with their sums


def scopes(study: Study, economies: Sequence[Economy] = ()) -> dict[str, Scope]:
    """Return the sets on offer, keyed by the value of the choice `among`, default first."""
    data = study.dataset
    found: dict[str, Scope] = {}
    if isinstance(data, BankData):
        found |= _places(data, study.key, {economy.code: economy for economy in economies})
    grouped = {}
    for grouping in groupings(study):
        name = f"groups {grouping.title}"
        grouped[name] = Scope(grouping.title, list(grouping.given.values()), grouping)
        # One key and no total do not show that the file's series are parts of a whole.
        is_whole = len(grouping.hierarchy.keys) > 1 or len(grouping.given) > len(grouping.parts)
        if is_whole and study.key in grouping.groups:
            found[name] = grouped[name]
    found["all"] = Scope("All series", list(data))
    found |= _measures(data, economies) | grouped
    members = [key for key in dict.fromkeys(study.analysis.comparing.members) if key in data]
    found["chosen"] = Scope("Those that I pick", members or [study.key])
    return found


def in_use(study: Study, offered: Mapping[str, Scope]) -> str:
    among = study.analysis.comparing.among
    if among is not None and among in offered:
        return among
    return next(iter(offered))


def scope_in_use(study: Study, offered: Mapping[str, Scope]) -> Scope:
    return offered[in_use(study, offered)]


def _places(data: BankData, own_key: str, known: Mapping[str, Economy]) -> dict[str, Scope]:
    """Group one indicator's series into all countries, each region, and the aggregates."""
    places = {}
    for key, code in data.countries.items():
        if data.indicators[key] == data.indicators[own_key]:
            places[key] = known.get(code, Economy(code, code, is_aggregate=False))
    found = {"countries": Scope("Countries", [k for k in places if not places[k].is_aggregate])}
    for region in sorted({place.region for place in places.values() if place.region}):
        found[region] = Scope(region, [key for key in places if places[key].region == region])
    found["groups"] = Scope("Groups of countries", [k for k in places if places[k].is_aggregate])
    return {name: scope for name, scope in found.items() if len(scope.keys) > 1}


def _measures(data: Dataset, economies: Sequence[Economy]) -> dict[str, Scope]:
    """Group series by a shared part of their names, such as "Sales" in "North · Sales".

    A file may have its measure in any place, so all parts are offered, the last ones first.
    """
    groups = aggregate_keys(data, economies)
    keys = [key for key in data if key not in groups] or list(data)
    by_place: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key in keys:
        for place, part in enumerate(reversed(name_parts(data, key))):
            by_place[place][part].append(key)
    found: dict[str, Scope] = {}
    for sharing in by_place.values():
        for part, members in sharing.items():
            if 1 < len(members) < len(keys) and len(found) < MOST_PARTS:
                found.setdefault(f"only {part}", Scope(f"Only {part}", members))
    return found


def aggregate_keys(data: Dataset, economies: Sequence[Economy]) -> set[str]:
    """Return the keys of World Bank series that cover a group of countries, such as a region."""
    if not isinstance(data, BankData):
        return set()
    codes = {economy.code for economy in economies if economy.is_aggregate}
    return {key for key, code in data.countries.items() if code in codes}


def name_parts(data: Dataset, key: str) -> list[str]:
    """Split a series' name into parts, such as store and measure, or country and indicator."""
    if isinstance(data, FileData):  # which would build a series to tell its name
        return key.split(JOINER)
    name = data.label(key)
    if isinstance(data, BankData):
        for indicator in sorted(data.title.split("; "), key=len, reverse=True):
            if name.startswith(f"{indicator}, "):
                return [name.removeprefix(f"{indicator}, "), indicator]
    return name.split(JOINER)


def short_names(data: Dataset, keys: Sequence[str]) -> tuple[dict[str, str], str]:
    """Return each name without the parts that all of them share, and the shared parts."""
    parts = {key: name_parts(data, key) for key in keys}
    shared = [part for part in parts[keys[0]] if all(part in own for own in parts.values())]
    names = {}
    for key, own in parts.items():
        names[key] = JOINER.join(part for part in own if part not in shared)
        if not names[key]:
            return {key: data.label(key) for key in keys}, ""
    return names, JOINER.join(shared)
