"""The forecast that stood when the data were replaced, kept to be judged by what came.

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


class EarlierForecast(Record):
    model: Name
    origin: Name  # the last date that it knew
    rows: list[tuple[float, float, float, float, float]] = Field(
        min_length=1, max_length=MOST_STEPS
    )  # of COLUMNS

    @property
    def upload(self) -> Upload:
        return Upload("Earlier forecast", self.model_dump_json().encode())


@dataclass(frozen=True, eq=False)
class Hindsight:
    model: str
    history: pd.Series  # up to the origin, as the data now have it
    table: pd.DataFrame  # the earlier forecast
    actual: pd.Series  # on its dates that have passed


def remembering(old: Study, new: Study) -> Study:
    """The new study with the forecast of the old one, if it goes on with the same series."""
    is_same = old.key == new.key and frequency_name(old.y.index) == frequency_name(new.y.index)
    if not is_same or old.y.index.dtype != new.y.index.dtype:
        return new
    if new.whole.index[-1] <= old.y.index[-1]:
        return new
    try:
        table = old.forecast.table(LEVELS).drop(columns="Standard error")
        kept = EarlierForecast(
            model=old.model_name, origin=str(old.y.index[-1]), rows=table.to_numpy().tolist()
        )
    except (AnalysisError, ValidationError):  # there was no forecast to be seen
        return new
    upload = kept.upload
    uploads = {**new.uploads, upload.digest: upload}
    return replace(new, analysis=new.analysis.choose(earlier=upload.digest), uploads=uploads)


def stored(study: Study) -> EarlierForecast | None:
    upload = study.uploads.get(study.analysis.view.earlier)
    if upload is None:
        return None
    try:
        return EarlierForecast.model_validate_json(upload.content)
    except ValidationError:  # an edited link names another upload
        return None


def hindsight(study: Study) -> Hindsight | None:
    """None unless there is an earlier forecast, and the series reaches into it."""
    earlier = stored(study)
    if earlier is None:
        return None
    try:
        history = within(study.y, None, earlier.origin)
    except AnalysisError:  # the dates that are chosen begin later
        return None
    if str(history.index[-1]) != earlier.origin:
        return None
    table = pd.DataFrame(earlier.rows, future_index(history.index, len(earlier.rows)), COLUMNS)
    actual = study.y.reindex(table.index[table.index <= study.y.index[-1]])
    if not actual.count():
        return None
    return Hindsight(earlier.model, history, table, actual)


def hindsight_in_words(study: Study) -> str:
    """Where to look, once the data have been replaced."""
    return "Forecast shows how the last forecast did." if hindsight(study) else ""
