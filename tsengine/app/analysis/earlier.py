"""The forecast made before the data were replaced, kept to compare with the new values.

Its values are kept, and not made again, since the data may be revised and the choices changed.
They are the user's data, so an analysis refers to them by digest, as it does to an upload.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd
from pydantic import Field, ValidationError

from tsengine.app.analysis.batch_results import BatchResults
from tsengine.app.analysis.horizons import MOST_STEPS
from tsengine.app.analysis.revisions import on_one_axis
from tsengine.app.analysis.sources import Upload, within
from tsengine.app.analysis.study import Study
from tsengine.data.timeaxis import future_index
from tsengine.errors import AnalysisError
from tsengine.many.outcome import QUANTILES
from tsengine.record import Name, Record

LEVELS = (80, 95)
COLUMNS = ["Forecast then", "80% lower", "80% upper", "95% lower", "95% upper"]
ADJUSTED_THEN = "Adjusted then"


class EarlierForecast(Record):
    model: Name
    origin: Name  # the last date of its history
    rows: list[tuple[float, float, float, float, float]] = Field(
        min_length=1, max_length=MOST_STEPS
    )  # of COLUMNS
    adjusted: list[float] = Field(default=[], max_length=MOST_STEPS)  # if there were adjustments
    compared: dict[Name, "EarlierForecast"] = Field(default={})  # those on Compare, by key

    @property
    def upload(self) -> Upload:
        return Upload("Earlier forecast", self.model_dump_json(exclude_defaults=True).encode())


@dataclass(frozen=True, eq=False)
class ForecastOutcome:
    model: str
    history: pd.Series  # up to the origin, as the data now have it
    table: pd.DataFrame  # the earlier forecast
    actual: pd.Series  # on its dates that have passed


def with_earlier_forecast(
    old: Study, new: Study, compare: Callable[[Study], BatchResults | None] | None = None
) -> Study:
    """Store the old study's forecast in the new study, if that extends the same series.

    `compare` gives the old study's results on the Compare page, which are stored with it.
    """
    if old.key != new.key or not on_one_axis(old.y, new.y):
        return new
    if new.whole.index[-1] <= old.y.index[-1]:
        return new
    try:
        table = pd.concat([old.forecast.centre, *map(old.forecast.interval, LEVELS)], axis=1)
        results = compare(old) if compare else None
        kept = EarlierForecast(
            model=old.model_name,
            origin=str(old.y.index[-1]),
            rows=table.to_numpy().tolist(),
            adjusted=old.adjusted.centre.tolist() if old.adjusted else [],
            compared=_compared(results, new.whole.index) if results else {},
        )
    except (AnalysisError, ValidationError):  # the old study had no forecast
        return new
    upload = kept.upload
    uploads = {**new.uploads, upload.digest: upload}
    return replace(new, analysis=new.analysis.choose(earlier=upload.digest), uploads=uploads)


def _compared(results: BatchResults, dates: pd.Index) -> dict[str, EarlierForecast]:
    """Keep the forecasts of a batch, reconciled and adjusted, for the dates that have now come."""
    kept = {}
    for key in results.batch.data:
        future = results.future(key)
        if future is None or not future.index.isin(dates).any():
            continue
        future = future.loc[: dates[-1]]
        kept[key] = EarlierForecast(
            model=results.outcomes[key].model,
            origin=str(results.history(key).index[-1]),
            rows=future[["forecast", *QUANTILES]].to_numpy().tolist(),
            adjusted=list(future.get("adjusted", [])),
        )
    return kept


def stored(study: Study, digest: str) -> EarlierForecast | None:
    try:
        return EarlierForecast.model_validate_json(study.uploads[digest].content)
    except (KeyError, ValidationError):  # there is none, or an edited link names another upload
        return None


def earlier_comparison(study: Study) -> dict[str, EarlierForecast]:
    """Return Compare's forecasts from before the data were replaced, by key."""
    kept = (stored(study, digest) for digest in study.analysis.of_every_series("earlier"))
    found = [earlier for earlier in kept if earlier and earlier.compared]
    return max(found, key=lambda earlier: earlier.origin).compared if found else {}


def forecast_outcome(study: Study) -> ForecastOutcome | None:
    earlier = stored(study, study.analysis.view.earlier)
    return outcome_against(study.y, earlier) if earlier else None


def outcome_against(y: pd.Series, earlier: EarlierForecast) -> ForecastOutcome | None:
    """Pair an earlier forecast with the actual values since. Return None if there are none."""
    try:
        history = within(y, None, earlier.origin)
    except AnalysisError:  # the dates that are chosen begin later
        return None
    if str(history.index[-1]) != earlier.origin:
        return None
    table = pd.DataFrame(earlier.rows, future_index(history.index, len(earlier.rows)), COLUMNS)
    if len(earlier.adjusted) == len(table):
        table[ADJUSTED_THEN] = earlier.adjusted
    actual = y.reindex(table.index[table.index <= y.index[-1]])
    if not actual.count():
        return None
    return ForecastOutcome(earlier.model, history, table, actual)


def outcome_notice(study: Study) -> str:
    """Return a sentence that points to the Last forecast tab, or "" if there is no such tab."""
    notice = "The Forecast page shows how accurate your last forecast was."
    return notice if forecast_outcome(study) else ""
