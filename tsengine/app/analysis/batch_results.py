"""The results of a batch so far, with a row for each series, finished or not."""

from dataclasses import dataclass

import pandas as pd

from tsengine.app.analysis.batch_plan import BatchPlan
from tsengine.app.analysis.batch_scopes import aggregate_keys, short_names
from tsengine.app.analysis.study import Study
from tsengine.data.bank import BankData, extract_economies
from tsengine.data.timeaxis import label
from tsengine.lazy import lazy_property
from tsengine.many.batch import Batch
from tsengine.many.outcome import HISTORY_KEPT, NUMBERS

SERIES_A_PAGE = 6


@dataclass(frozen=True)
class BatchResults:
    batch: Batch
    study: Study

    @lazy_property
    def plan(self) -> BatchPlan:
        return BatchPlan.of(self.study, list(self.batch.data))

    @lazy_property
    def _naming(self) -> tuple[dict[str, str], str]:
        study = self.study
        names, measure = short_names(study.dataset, list(self.batch.data))
        for key, own in study.choices_by_key.items():
            if own.wording.series_name and key in names:
                names[key] = own.wording.series_name
        return names, measure

    @property
    def names(self) -> dict[str, str]:
        """The short name of each series, by key."""
        return self._naming[0]

    @property
    def measure(self) -> str:
        """What all the series' names have in common, if anything."""
        return self._naming[1]

    @property
    def unit(self) -> str:
        """The unit that all the series share, or "" if the user derived others from them."""
        analysis = self.study.analysis
        if any(each.selection.derived for each in (self.plan.usual, *self.plan.own.values())):
            return ""
        units = {self.study.dataset.units.get(key, "") for key in self.batch.data}
        shared = units.pop() if len(units) == 1 else ""
        if shared and self.study.key in self.batch.data:  # the user may have reworded it
            return analysis.wording.series_unit or shared
        return shared or self.measure

    @lazy_property
    def tidy(self) -> pd.DataFrame:
        """A row for each finished series and future date."""
        table = self.batch.table()
        table.insert(1, "name", table["series"].map(self.names))
        is_own = table["series"].isin(list(self.plan.own))
        table.loc[is_own, "flags"] = ("own choices, " + table["flags"][is_own]).str.rstrip(", ")
        return table.set_index("series")

    @lazy_property
    def rows(self) -> pd.DataFrame:
        """Each series' last value, and its forecast for the end of the horizon."""
        keys = list(self.batch.data)
        final = self.tidy[~self.tidy.index.duplicated(keep="last")]
        rows = final.reindex(keys).assign(
            name=pd.Series(self.names),
            date=final["date"].dropna().astype(object).map(label),
            last=[self.history(key).to_numpy()[-1] for key in keys],
            basis=pd.Series(
                {key: each.growth.basis for key, each in self.batch.outcomes.items() if each.growth}
            ),
        )
        words = ["date", "basis", "flags", "model", "reason"]
        return rows.astype(dict.fromkeys(words, object)).fillna(dict.fromkeys(words, ""))

    def history(self, key: str) -> pd.Series:
        outcome = self.batch.outcomes.get(key)
        if outcome and outcome.history is not None:
            return outcome.history
        y = self.batch.data[key]
        return y if len(y) <= HISTORY_KEPT else y.iloc[-HISTORY_KEPT:]

    def future(self, key: str) -> pd.DataFrame | None:
        outcome = self.batch.outcomes.get(key)
        if outcome is None or outcome.reason:
            return None
        return pd.DataFrame(outcome.numbers, outcome.dates, NUMBERS)

    @lazy_property
    def pages(self) -> list[list[str]]:
        keys = list(self.batch.data)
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
