"""Another series as the target: a budget with future values, or a series to be forecast too."""

from dataclasses import replace

import pandas as pd

from tsengine.app.analysis.batch_scopes import short_names
from tsengine.app.analysis.study import Study
from tsengine.cache import cached
from tsengine.data.bank import BankData
from tsengine.data.timeaxis.days import days_covered, is_dated
from tsengine.errors import AnalysisError
from tsengine.relate.overtaking import Overtaking, overtaking


def can_have_series(study: Study) -> bool:
    """Tell whether another series can be the target. A derived series has different units."""
    return bool(study.catalogue) and not study.analysis.selection.derived


def budget(study: Study) -> pd.Series | None:
    """Return the target series if it has future values and is not from the World Bank."""
    key = study.analysis.view.target_series or ""
    if not can_have_series(study) or key not in study.catalogue:
        return None
    other = study.other(key)
    own = study.whole.index
    if isinstance(study.catalogue[key][0], BankData) or is_dated(other.index) != is_dated(own):
        return None
    return other.rename(study.name_of(key)) if _end(other.index) > _end(own) else None


def _end(index: pd.Index) -> int:
    return days_covered(index)[1][-1] if is_dated(index) else index[-1]


def passing(study: Study, key: str) -> Overtaking:
    if study.analysis.selection.derived:
        raise AnalysisError("A derived series can be compared only with a fixed value.")
    # A regressor's effect is already out of the model's residuals.
    residuals = None if key in study.others else study.fit.residuals
    period = study.specification.period
    descriptions = study.description, study.description_of(key)
    result = cached(overtaking)(
        study.final_forecast, study.y, study.other(key), residuals, period, descriptions
    )
    data, own_key = study.catalogue[key]
    if data is not study.dataset:
        return result
    names, _ = short_names(data, [study.key, own_key])
    y = result.y.rename(study.analysis.wording.series_name or names[study.key])
    return replace(result, y=y, target=result.target.rename(names[own_key]))
