"""The Adjustments tab, and the offer of an adjustment for an event with no history."""

from collections.abc import Iterable, Iterator

import numpy as np

from tsengine.app.analysis.study import ADJUSTED, Study
from tsengine.app.charts.fan import fan_chart
from tsengine.app.content.items import Items
from tsengine.blocks import Caveat, Remedy, Table, Text, notes
from tsengine.data.timeaxis.days import local_times
from tsengine.models.terms import Events
from tsengine.models.terms.special_days import RANGE
from tsengine.results.adjustments import Adjustment
from tsengine.wording import listing

OFFER = Remedy("Add an adjustment", {"tab": "adjustments"})


def items(study: Study) -> Items:
    if not study.adjusted:
        yield Text(
            "plain",
            "Adjust the forecast for something that the history cannot show, such as a first "
            "promotion or a large order. You will see both the original and the adjusted forecast.",
        )
        return
    adjusted = study.adjusted.centre.rename(ADJUSTED)
    yield fan_chart(study.y, study.forecast, study.unit, study.levels, adjusted=adjusted)
    table = study.forecast_table
    changed = table[~np.isclose(table.iloc[:, 0], adjusted, atol=0)]
    yield Table("Adjusted dates", changed.filter(regex="^(Forecast|Adjusted)"))
    yield from notes(
        "A value that you set applies to the period as a whole, including any part that is past. "
        "The intervals move with the forecast, and assume that your adjustments are right."
    )


def in_words(study: Study) -> str:
    if not study.adjusted:
        return ""
    start = local_times(study.forecast.index)[0]
    ahead = [each.label for each in study.analysis.view.adjustments if each.end >= start]
    return f"Your adjustments: {listing(ahead, len(ahead))}."


def _events(study: Study) -> dict[str, Events]:
    """Return the events, keyed by the note that a model gives if it cannot estimate one."""
    terms = study.specification.terms
    return {term.why_left_out: term for term in terms if isinstance(term, Events)}


def _drafts(study: Study, event: Events) -> Iterator[Adjustment]:
    """Yield an adjustment of 0% for each future date of the event that has none yet."""
    made = {each.first for each in study.analysis.view.adjustments}
    for dates in event.dates:
        first, _, last = dates.partition(RANGE)
        draft = Adjustment(first, last or None, per_cent=0, reason=event.name)
        if first not in made and draft.start > local_times(study.y.index)[-1]:
            yield draft


def draft(study: Study) -> Adjustment | None:
    """Suggest an adjustment for an event whose effect the model could not measure."""
    for words, event in _events(study).items():
        if words in study.fit.notes and (found := next(_drafts(study, event), None)):
            return found
    return None


def with_offers(study: Study, remarks: Iterable[str]) -> Iterator[str]:
    """Offer an adjustment for each event that is left out. Once it has one, drop the note."""
    events = _events(study)
    reasons = {each.reason for each in study.analysis.view.adjustments}
    for words in remarks:
        event = events.get(words)
        if event and any(_drafts(study, event)):
            yield Caveat(f"{words} You can enter its expected effect as an adjustment.", OFFER)
        elif not event or event.name not in reasons:
            yield words
