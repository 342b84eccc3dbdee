"""The forecast made before the data were replaced, kept to compare with the new values.

Its values are kept, and not made again, since the data may be revised and the choices changed.
They are the user's data, so an analysis refers to them by digest, as it does to an upload.
"""

from dataclasses import dataclass, replace

import pandas as pd
from pydantic import Field, ValidationError

from tsengine.app.analysis.horizons import MOST_STEPS
from tsengine.app.analysis.sources import Upload, within
from tsengine.app.analysis.study import Study
from tsengine.data.timeaxis import frequency_name, future_index
from tsengine.errors import AnalysisError
from tsengine.record import Name, Record

LEVELS = (80, 95)
COLUMNS = ["Forecast then", "80% lower", "80% upper", "95% lower", "95% upper"]
ADJUSTED_THEN = "Adjusted then"


class EarlierForecast(Record):
    model: Name
    origin: Name  # the last date that it knew
    rows: list[tuple[float, float, float, float, float]] = Field(
        min_length=1, max_length=MOST_STEPS
    )  # of COLUMNS
    adjusted: list[float] = Field(default=[], max_length=MOST_STEPS)  # if there were adjustments

    @property
    def upload(self) -> Upload:
        return Upload("Earlier forecast", self.model_dump_json(exclude_defaults=True).encode())


@dataclass(frozen=True, eq=False)
class ForecastOutcome:
    model: str
    history: pd.Series  # up to the origin, as the data now have it
    table: pd.DataFrame  # the earlier forecast
    actual: pd.Series  # on its dates that have passed


def with_earlier_forecast(old: Study, new: Study) -> Study:
    """Store the old study's forecast in the new study, if that extends the same series."""
    is_same = old.key == new.key and frequency_name(old.y.index) == frequency_name(new.y.index)
    if not is_same or old.y.index.dtype != new.y.index.dtype:
        return new
    if new.whole.index[-1] <= old.y.index[-1]:
        return new
    try:
        table = pd.concat([old.forecast.centre, *map(old.forecast.interval, LEVELS)], axis=1)
        kept = EarlierForecast(
            model=old.model_name,
            origin=str(old.y.index[-1]),
            rows=table.to_numpy().tolist(),
            adjusted=old.adjusted.centre.tolist() if old.adjusted else [],
        )
    except (AnalysisError, ValidationError):  # there was no forecast to be seen
        return new
    upload = kept.upload
    uploads = {**new.uploads, upload.digest: upload}
    return replace(new, analysis=new.analysis.choose(earlier=upload.digest), uploads=uploads)


def stored(study: Study, digest: str) -> EarlierForecast | None:
    upload = study.uploads.get(digest)
    if upload is None:
        return None
    try:
        return EarlierForecast.model_validate_json(upload.content)
    except ValidationError:  # an edited link names another upload
        return None


def earlier_origin(study: Study) -> str | None:
    """Return the last date before the data were replaced, whichever series was on screen then."""
    kept = (stored(study, digest) for digest in study.analysis.of_every_series("earlier"))
    return max((earlier.origin for earlier in kept if earlier), default=None)


def forecast_outcome(study: Study) -> ForecastOutcome | None:
    """Pair the earlier forecast with the actual values since. Return None if there are none."""
    earlier = stored(study, study.analysis.view.earlier)
    if earlier is None:
        return None
    try:
        history = within(study.y, None, earlier.origin)
    except AnalysisError:  # the dates that are chosen begin later
        return None
    if str(history.index[-1]) != earlier.origin:
        return None
    table = pd.DataFrame(earlier.rows, future_index(history.index, len(earlier.rows)), COLUMNS)
    if len(earlier.adjusted) == len(table):
        table[ADJUSTED_THEN] = earlier.adjusted
    actual = study.y.reindex(table.index[table.index <= study.y.index[-1]])
    if not actual.count():
        return None
    return ForecastOutcome(earlier.model, history, table, actual)


def outcome_notice(study: Study) -> str:
    """Return a sentence that points to the Last forecast tab, or "" if there is no such tab."""
    return "Forecast shows how the last forecast did." if forecast_outcome(study) else ""
