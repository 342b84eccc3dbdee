"""The results of a batch so far, with a row for each series, finished or not."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.app.analysis.batch_plan import BatchPlan, StudyBatch, opened
from tsengine.app.analysis.batch_scopes import aggregate_keys, short_names
from tsengine.app.analysis.groups import name_of
from tsengine.app.analysis.study import Study
from tsengine.data.bank import BankData, extract_economies
from tsengine.data.timeaxis import label
from tsengine.errors import AnalysisError
from tsengine.lazy import lazy_property
from tsengine.many.outcome import HISTORY_KEPT, Outcome, outcome_table
from tsengine.results.adjustments import adjusted
from tsengine.results.distributions import Bounded, StudentT
from tsengine.results.forecast import Forecast

SERIES_A_PAGE = 6


def _point_forecast(outcome: Outcome, mean: np.ndarray) -> Forecast:
    """Put means on an outcome's dates, with its floor and no spread."""
    certain = StudentT(mean, np.zeros(len(mean)), np.ones(len(mean)))
    return Forecast(outcome.model, outcome.dates, Bounded(certain, outcome.floor))


@dataclass(frozen=True)
class BatchResults:
    batch: StudyBatch
    study: Study

    @property
    def plan(self) -> BatchPlan:
        return self.batch.plan

    @lazy_property
    def keys(self) -> list[str]:
        """The series on show: all of the batch, or one level of its groups."""
        level = self.study.analysis.comparing.group_level
        if self.plan.grouping and not self.batch.problem and level < len(self.plan.grouping.levels):
            return [*self.plan.grouping.levels.values()][level]
        return list(self.batch.data)

    @lazy_property
    def reconciliation(self) -> tuple[dict[str, Outcome], str]:
        """The reconciled outcomes, once all groups are forecast, or else why there are none."""
        grouping = self.plan.grouping
        if not grouping or self.batch.problem or not self.batch.is_done:
            return {}, self.batch.problem
        own = {group: self.batch.outcomes[key] for group, key in grouping.keys.items()}
        try:
            moved = grouping.hierarchy.reconciled(own, self.study.analysis.comparing.reconciliation)
        except AnalysisError as error:
            return {}, str(error)
        return {key: moved[group] for group, key in grouping.keys.items()}, ""

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return self.reconciliation[0] or self.batch.outcomes

    @lazy_property
    def adjusted(self) -> dict[str, Forecast]:
        """The adjusted forecast of each series or group that the user's adjustments reach."""
        study = self.study
        keys = [key for key, own in study.choices_by_key.items() if own.view.adjustments]
        keys = [key for key in keys if key in self.outcomes and not self.outcomes[key].reason]
        if not keys:
            return {}
        if self.reconciliation[0]:
            return self._adjusted_groups(keys)
        own = {key: replace(study, analysis=opened(study, key)).adjusted for key in keys}
        return {key: each for key, each in own.items() if each and key not in self.batch.sums}

    def _adjusted_groups(self, keys: list[str]) -> dict[str, Forecast]:
        """Adjust the reconciled means, parts first. A sum shares its change among its parts."""
        grouping = self.plan.grouping
        assert grouping
        members = {
            key: [*grouping.hierarchy.members[each]] for key, each in grouping.groups.items()
        }
        parts = np.array([self.outcomes[key].column("mean") for key in grouping.parts])
        before = parts.copy()
        for key in sorted(keys, key=lambda key: len(members[key])):
            own = parts[members[key]]
            y, how = self.batch.whole(key)
            adjustments = self.study.choices_by_key[key].view.adjustments
            new = adjusted(
                _point_forecast(self.outcomes[key], own.sum(axis=0)), y, adjustments, how
            )
            sizes = np.where(own.any(axis=0), np.abs(own), 1)
            change = new.mean.to_numpy() - own.sum(axis=0)
            parts[members[key]] += change * sizes / sizes.sum(axis=0)
        return {
            key: _point_forecast(self.outcomes[key], parts[rows].sum(axis=0))
            for key, rows in members.items()
            if not np.array_equal(parts[rows], before[rows])
        }

    @lazy_property
    def names(self) -> dict[str, str]:
        """The short name of each series, by key."""
        if grouping := self.plan.grouping:
            names = {key: name_of(grouping.groups[key]) for key in self.keys}
        else:
            names, _ = short_names(self.study.dataset, self.keys)
        for key, own in self.study.choices_by_key.items():
            if own.wording.series_name and key in names:
                names[key] = own.wording.series_name
        return names

    @lazy_property
    def measure(self) -> str:
        """The measure and any labels that all the series share."""
        if self.plan.grouping:
            return self.plan.grouping.measure
        return short_names(self.study.dataset, self.keys)[1]

    @property
    def unit(self) -> str:
        """The unit that all the series share, or "" if the user derived others from them."""
        analysis = self.study.analysis
        if any(each.selection.derived for each in (self.plan.usual, *self.plan.own.values())):
            return ""
        units = {
            self.study.dataset.units.get(key, "") for key in self.keys if key in self.study.dataset
        }
        shared = units.pop() if len(units) == 1 else ""
        if shared and self.study.key in self.batch.data:  # the user may have reworded it
            return analysis.wording.series_unit or shared
        return shared or self.measure

    @lazy_property
    def labels(self) -> pd.DataFrame:
        """Each series' name, and its label under each key that the source gives."""
        rows = {}
        for key in self.keys:
            if grouping := self.plan.grouping:
                labels = dict(zip(grouping.hierarchy.keys, grouping.groups[key], strict=True))
            else:
                labels = dict(self.study.dataset.subjects[key].keys)
            rows[key] = labels | {"Series": self.names[key]}
        return pd.DataFrame.from_dict(rows, "index")

    @lazy_property
    def tidy(self) -> pd.DataFrame:
        """A row for each finished series and future date."""
        done = [key for key in self.keys if key in self.outcomes]
        table = outcome_table({key: self.outcomes[key] for key in done})
        if self.reconciliation[0]:
            table["own_mean"] = np.hstack([self.batch.outcomes[key].column("mean") for key in done])
        if self.adjusted:
            table["adjusted"] = table["forecast"]
            for key, rows in table.groupby("series").groups.items():
                if key in self.adjusted:
                    table.loc[rows, "adjusted"] = self.adjusted[key].centre.to_numpy()
        table.insert(1, "name", table["series"].map(self.names))
        is_own = table["series"].isin(list(self.plan.own))
        table.loc[is_own, "flags"] = ("own choices, " + table["flags"][is_own]).str.rstrip(", ")
        return table.set_index("series")

    @lazy_property
    def rows(self) -> pd.DataFrame:
        """Each series' last value, and its forecast for the end of the horizon."""
        keys = self.keys
        final = self.tidy[~self.tidy.index.duplicated(keep="last")]
        rows = final.reindex(keys).assign(
            name=pd.Series(self.names),
            date=final["date"].dropna().astype(object).map(label),
            last=[self.history(key).to_numpy()[-1] for key in keys],
            basis=pd.Series(
                {key: each.growth.basis for key, each in self.outcomes.items() if each.growth}
            ),
        )
        words = ["date", "basis", "flags", "model", "reason"]
        return rows.astype(dict.fromkeys(words, object)).fillna(dict.fromkeys(words, ""))

    def history(self, key: str) -> pd.Series:
        outcome = self.outcomes.get(key)
        if outcome and outcome.history is not None:
            return outcome.history
        y = self.batch.data[key]
        return y if len(y) <= HISTORY_KEPT else y.iloc[-HISTORY_KEPT:]

    def future(self, key: str) -> pd.DataFrame | None:
        outcome = self.outcomes.get(key)
        if outcome is None or outcome.reason:
            return None
        table = outcome.table
        return table.assign(adjusted=self.adjusted[key].centre) if key in self.adjusted else table

    @lazy_property
    def pages(self) -> list[list[str]]:
        keys = self.keys
        return [keys[start : start + SERIES_A_PAGE] for start in range(0, len(keys), SERIES_A_PAGE)]

    @property
    def page_number(self) -> int:
        return min(self.study.analysis.comparing.chart_page, len(self.pages))

    @property
    def on_page(self) -> list[str]:
        return self.pages[self.page_number - 1]

    @lazy_property
    def countries(self) -> dict[str, str]:
        """The ISO3 code of each country, by key. Empty unless most are distinct countries."""
        data = self.study.dataset
        economies = extract_economies()
        if isinstance(data, BankData):
            groups = aggregate_keys(data, economies)
            found = {key: data.countries[key] for key in self.names if key not in groups}
        else:
            known = {}
            for economy in economies:
                if not economy.is_aggregate:
                    known[economy.code] = known[economy.name] = economy.code
            found = {key: known[name] for key, name in self.names.items() if name in known}
        is_each_once = len(set(found.values())) == len(found)
        if is_each_once and len(found) > len(self.names) / 2:
            return found
        return {}
