"""The sets of a file's series that add up, such as units by region and product."""

from collections import defaultdict
from dataclasses import dataclass

from tsengine.app.analysis.choices import MOST_COMPARED
from tsengine.app.analysis.study import Study
from tsengine.data.description import Description
from tsengine.data.files.headings import JOINER
from tsengine.lazy import lazy_property
from tsengine.many.hierarchy import ALL, MOST_KEYS, Group, Hierarchy
from tsengine.wording import listing

MOST_SEARCHED = 10 * MOST_COMPARED


@dataclass(frozen=True)
class Grouping:
    measure: str  # empty if the file names none
    description: Description  # of a sum
    hierarchy: Hierarchy
    given: dict[Group, str]  # the keys of the file's parts, and of any totals that it has

    @property
    def title(self) -> str:
        return f"{self.measure or 'Sums'} by {listing(self.hierarchy.keys)}"

    @lazy_property
    def keys(self) -> dict[Group, str]:
        """A key for each distinct group, total first. A sum that the file lacks gets a new one."""
        groups = [*self.hierarchy.sums, *self.hierarchy.parts]
        suffix = f"{JOINER}{self.measure}" if self.measure else ""
        return {each: self.given.get(each) or f"{name_of(each)}{suffix} (sum)" for each in groups}

    @lazy_property
    def groups(self) -> dict[str, Group]:
        return {key: group for group, key in self.keys.items()}

    @lazy_property
    def parts(self) -> list[str]:
        return [self.given[part] for part in self.hierarchy.parts]

    @lazy_property
    def levels(self) -> dict[str, list[str]]:
        """The keys of each distinct level by its title, after those of all levels together."""
        titles = {}
        for kept, groups in self.hierarchy.levels.items():
            keys = tuple(self.keys[self.hierarchy.finest[group]] for group in groups)
            titles[keys] = f"By {listing(kept)}" if len(keys) > 1 else "Total"
        levels = {title: list(keys) for keys, title in titles.items()}
        return {"Every level": list(self.keys.values())} | levels


def name_of(group: Group) -> str:
    return JOINER.join(str(label) for label in group if label != ALL) or "Total"


def groupings(study: Study) -> list[Grouping]:
    """Find each measure that adds up, with the finest keys by which the file splits it."""
    data = study.datasets[study.analysis.source]
    is_averaged = study.analysis.source.aggregate == "mean"
    if study.analysis.source.kind != "file" or is_averaged or len(data) > MOST_SEARCHED:
        return []
    by_measure: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for key, (measure, keys) in data.subjects.items():
        by_measure[measure][key] = dict(keys)
    found = []
    for measure, labels in by_measure.items():
        splits = dict.fromkeys(tuple(own) for own in labels.values())
        for split in splits:
            if not 0 < len(split) <= MOST_KEYS or any({*split} < {*other} for other in splits):
                continue
            given: dict[Group, str] = {}
            for key, own in labels.items():
                if own.keys() <= {*split}:
                    given[tuple(own.get(name, ALL) for name in split)] = key
            parts = tuple(group for group in given if ALL not in group)
            if not 1 < len(parts) <= MOST_COMPARED:
                continue
            # Without a measure, each series' own name is all that says what it is.
            described = [
                data.description(given[part]) for part in (parts[:1] if measure else parts)
            ]
            if all(description.adds_up for description in described):
                hierarchy = Hierarchy(split, parts)
                found.append(Grouping(measure, described[0].but(keys=()), hierarchy, given))
    return found


def counterpart(study: Study, other: str, key: str) -> str | None:
    """Find the series that is to `key` what `other` is to the one on screen, such as its price."""
    if other not in study.places:
        return other
    data, own_key = study.places[other]
    measure, keys = data.subjects[own_key]
    if not keys or not {*keys} <= {*study.description_of(study.key).keys}:
        return other
    labels = dict(study.description_of(key).keys)
    wanted = tuple((name, labels[name]) for name, _ in keys if name in labels)
    for name, (owner, own_key) in study.places.items():
        if owner is data and data.subjects[own_key] == (measure, wanted):
            return name
    return None
