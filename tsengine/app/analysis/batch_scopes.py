"""The sets of series that the Compare page offers, and short names for their members."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tsengine.app.analysis.groups import Grouping, groupings
from tsengine.app.analysis.study import Study
from tsengine.data.bank import BankData, Economy
from tsengine.data.dataset import Dataset
from tsengine.data.files.headings import JOINER

MOST_LABELS = 200  # that are each offered as a set, such as "Only West"


class Scope(NamedTuple):
    title: str
    keys: list[str]
    grouping: Grouping | None = None  # if its series are forecast with their sums


def scopes(study: Study, economies: Sequence[Economy] = ()) -> dict[str, Scope]:
    """Return the sets on offer, keyed by the value of the choice `among`.

    The default comes first. If the series on screen has peers, that set has only their measure.
    """
    data = study.dataset
    found: dict[str, Scope] = {}
    if isinstance(data, BankData):
        found |= _places(data, study.key, {economy.code: economy for economy in economies})
    others = {"all": Scope("All series", list(data))} | _by_label(data, economies)
    for grouping in groupings(study):
        name = f"groups {grouping.title}"
        others[name] = Scope(grouping.title, list(grouping.given.values()), grouping)
        # One key and no total do not show that the file's series are parts of a whole.
        is_whole = len(grouping.hierarchy.keys) > 1 or len(grouping.given) > len(grouping.parts)
        if is_whole and study.key in grouping.groups:
            found[name] = others[name]
    measure = data.subjects[study.key].measure
    peers = data.measures.get(measure, [])
    if measure and len(peers) > 1 and not found:
        same = (name for name, scope in others.items() if scope.keys == peers)
        name = next(same, f"measure {measure}")
        found[name] = others.get(name, Scope(f"Only {measure}", peers))
    members = [key for key in dict.fromkeys(study.analysis.comparing.members) if key in data]
    return found | others | {"chosen": Scope("Series that I choose", members or [study.key])}


def in_use(study: Study, offered: Mapping[str, Scope]) -> str:
    among = study.analysis.comparing.among
    if among is not None and among in offered:
        return among
    return next(iter(offered))


def scope_in_use(study: Study, offered: Mapping[str, Scope]) -> Scope:
    return offered[in_use(study, offered)]


def shared_measure(data: Dataset, keys: Sequence[str]) -> str | None:
    """Return the measure of these series, or None if they have several."""
    measures = {data.subjects[key].measure for key in keys}
    return measures.pop() if len(measures) == 1 else None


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


def _by_label(data: Dataset, economies: Sequence[Economy]) -> dict[str, Scope]:
    """Group the series by each label that some share: measures first, and then keys."""
    groups = aggregate_keys(data, economies)
    keys = [key for key in data if key not in groups] or list(data)
    by_place: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key in keys:
        for place, label in enumerate(reversed(_labels(data, key))):
            by_place[place][label].append(key)
    found: dict[str, Scope] = {}
    for sharing in by_place.values():
        for label, members in sharing.items():
            if 1 < len(members) < len(keys) and len(found) < MOST_LABELS:
                found.setdefault(f"only {label}", Scope(f"Only {label}", members))
    return found


def aggregate_keys(data: Dataset, economies: Sequence[Economy]) -> set[str]:
    """Return the keys of World Bank series that cover a group of countries, such as a region."""
    if not isinstance(data, BankData):
        return set()
    codes = {economy.code for economy in economies if economy.is_aggregate}
    return {key for key, code in data.countries.items() if code in codes}


def key_labels(data: Dataset, key: str) -> list[str]:
    """List a series' label under each key, such as West and Tea. A total has only its own name."""
    measure, keys = data.subjects[key]
    if not keys and measure in data.measures:
        return [part for part in key.split(JOINER) if part not in measure.split(JOINER)]
    return [label for _, label in keys]


def _labels(data: Dataset, key: str) -> list[str]:
    measure = data.subjects[key].measure
    return key_labels(data, key) + (measure.split(JOINER) if measure else [])


def short_names(data: Dataset, keys: Sequence[str]) -> tuple[dict[str, str], str]:
    """Name each series without the labels that all of them share, and return those labels too."""
    labels = {key: _labels(data, key) for key in keys}
    shared = [label for label in labels[keys[0]] if all(label in own for own in labels.values())]
    names = {}
    for key, own in labels.items():
        names[key] = JOINER.join(label for label in own if label not in shared)
        if not names[key]:
            return {key: data.label(key) for key in keys}, ""
    return names, JOINER.join(shared)
