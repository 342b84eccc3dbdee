"""What both families of regression share: terms, effects and forecasts."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.data.timeaxis import future_index
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import Transform
from tsengine.models.base import require_horizon
from tsengine.models.likelihood import LikelihoodFit
from tsengine.models.regression.cumulative import CumulativeEffect, cumulative_effect
from tsengine.models.regression.decay import Rates
from tsengine.models.regression.design import RegressionDesign, columns_of
from tsengine.models.regression.effects import Effect, effect_of
from tsengine.models.regression.future import Scenario, Supply, supplies
from tsengine.models.regression.joint import FTest, joint_finding, wald_test
from tsengine.models.regressors import Columns, Exog
from tsengine.models.terms.basic import Term
from tsengine.models.terms.regressor import Regressor
from tsengine.results.distributions import Distribution, StudentT
from tsengine.results.forecast import Forecast
from tsengine.wording import listing


@dataclass(frozen=True, eq=False)
class Outlook:
    """A forecast, and the future values of other series that it rests on."""

    forecast: Forecast
    values: pd.DataFrame  # by date and key, in each series' own units
    origins: pd.DataFrame  # a key of `future.SOURCES`, or "" if the value is not needed
    finding: str
    columns: Columns  # every term after the last date fitted, as the model sees it
    doubt: np.ndarray  # the standard deviation that the unknown values add to the forecast


@dataclass(frozen=True, eq=False, repr=False)
class RegressionFit(LikelihoodFit):
    design: RegressionDesign
    rates: Rates

    @property
    def terms(self) -> tuple[Term, ...]:
        """Those in the model: `notes` names any that were left out."""
        return self.design.terms

    @property
    def inner_regression(self) -> "RegressionFit":
        return self

    def effects(self, transform: Transform | None = None) -> tuple[Effect, ...]:
        transform = transform or Transform()
        return tuple(
            effect_of(term, self.design, self.parameters, self._carry, transform)
            for term in self.design.interventions
        )

    def cumulative_effects(self, transform: Transform | None = None) -> list[CumulativeEffect]:
        """One for each other series, under each of its transforms."""
        groups: dict[str, list[Regressor]] = {}
        for term in self.design.regressors:
            groups.setdefault(term.transformed_name, []).append(term)
        transform = transform or Transform()
        return [
            cumulative_effect(terms, self.parameters, self._carry, self._settles, transform)
            for terms in groups.values()
        ]

    @property
    def groups(self) -> dict[str, list[str]]:
        """The names of each term's coefficients, by its label. A decay rate is not among them."""
        groups = {}
        for term in self.terms:
            columns = self.design.columns_for(term)
            groups[term.label] = [name for name in columns if name in self.design.columns]
        return {label: names for label, names in groups.items() if names}

    def joint_test(self, tested: Iterable[Term | str]) -> FTest:
        """That these terms, or coefficients by name, are all zero."""
        if isinstance(tested, Term | str):
            tested = [tested]
        groups = {name: [name] for name in self.parameters.names} | self.groups
        labels = [each.label if isinstance(each, Term) else str(each) for each in tested]
        if not labels or any(label not in groups for label in labels):
            offer = listing(groups, 12)
            raise AnalysisError(f"Choose what to test from the terms and coefficients: {offer}.")
        names = dict.fromkeys(name for label in labels for name in groups[label])
        test = wald_test(self.parameters, list(names))
        return replace(test, finding=joint_finding(test, labels))

    @property
    def term_tests(self) -> pd.DataFrame:
        """The joint test of each of `groups`, with the others in the model."""
        rows = {}
        for label, names in self.groups.items():
            test = wald_test(self.parameters, names)
            rows[label] = test.restrictions, test.statistic, test.p
        return pd.DataFrame.from_dict(rows, "index", columns=["Coefficients", "F", "p-value"])

    @property
    def _settles(self) -> bool:
        """Whether a lasting push leads the series to a new level."""
        return True

    def _carry(self, push: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        """What a push from the terms does to the series."""
        return push

    @abstractmethod
    def _given(self, index: pd.Index, columns: Columns) -> StudentT:
        """The forecast if the columns, which run on from the last date fitted, are certain."""

    @abstractmethod
    def _unforeseen(self, push: np.ndarray, horizon: int) -> np.ndarray:
        """The errors of the forecast that come of pushes it does not know of, one in each row.

        They start after the last date fitted, so the series may already show part of them.
        """

    def forecast(self, horizon: int, exog: Exog = None) -> Forecast:
        """From the end of the whole series, even if the fit had to stop before it."""
        if isinstance(exog, pd.Series | np.ndarray):
            if len(self.design.others) != 1:
                raise AnalysisError("Pass future values as a table, with a column for each key.")
            exog = dict.fromkeys(self.design.others, exog)
        return self.outlook(horizon, exog).forecast

    def distribution(self, index: pd.Index, exog: Exog) -> Distribution:
        return self.forecast(len(index), exog).distribution

    def outlook(self, horizon: int, scenario: Scenario = None) -> Outlook:
        """`scenario` maps a key to one number, a list, or values by date."""
        design = self.design
        horizon = require_horizon(horizon)
        future = future_index(design.whole.index, horizon)
        index = design.whole.index.append(future)
        dates, supplied = supplies(design, index, horizon, scenario)
        tracks = {key: supply.track for key, supply in supplied.items()}
        columns = columns_of(self._estimated_terms, index, tracks)
        later = {name: columns[name][design.span.stop :].copy() for name in design.columns}
        certain = self._given(future, later)
        added = np.zeros(horizon)
        for key, supply in supplied.items():
            if supply.draws.size:
                added += self._added_variance(key, supply, horizon)
        finding = " ".join(supply.sentence for supply in supplied.values())
        return Outlook(
            Forecast(self.name, future, replace(certain, scale=np.sqrt(certain.scale**2 + added))),
            pd.DataFrame({key: track[-len(dates) :] for key, track in tracks.items()}, dates),
            pd.DataFrame({key: supply.origins for key, supply in supplied.items()}, dates),
            finding or "Every term follows from the calendar, so no future values are needed.",
            later,
            np.sqrt(added),
        )

    @property
    def _estimated_terms(self) -> list[Term]:
        """With the estimated decay rates written in."""
        estimated: dict[Term, Term] = {
            term: replace(term, decay=rate) for term, rate in self.rates.items()
        }
        return [estimated.get(term, term) for term in self.terms]

    def _added_variance(self, key: str, supply: Supply, horizon: int) -> np.ndarray:
        """From not knowing one series' future, taken as independent of everything else."""
        terms = [t for t in self._estimated_terms if isinstance(t, Regressor) and t.key == key]
        steps = len(self.design.unfitted) + horizon
        longest_lag = max(term.lags[-1] for term in terms)
        tracks = np.tile(supply.track[-(steps + longest_lag + 1) :], (len(supply.draws), 1))
        tracks[:, -supply.draws.shape[1] :] = supply.draws
        sizes = dict(zip(self.parameters.names, self.parameters.estimates, strict=True))
        columns = {name: rows for term in terms for name, rows in term.lagged(tracks).items()}
        push = sum(sizes[name] * rows[:, -steps:] for name, rows in columns.items())
        # From the 95% band, because a forecast with heavy tails may have no variance.
        errors = self._unforeseen(np.asarray(push), horizon)
        low, high = np.quantile(errors, [0.025, 0.975], axis=0)
        return ((high - low) / (2 * 1.96)) ** 2
