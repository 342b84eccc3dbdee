"""The base class of both regression fits: their effects, joint tests and forecasts."""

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
from tsengine.models.regression.decay import Rates
from tsengine.models.regression.design import RegressionDesign, columns_of
from tsengine.models.regression.effects import (
    CumulativeEffect,
    Effect,
    cumulative_effect,
    intervention_effect,
)
from tsengine.models.regression.future import FutureValues, Scenario, future_values
from tsengine.models.regression.inference import FTest, wald_test
from tsengine.models.regressors import Columns, Exog
from tsengine.models.terms import Regressor, Term
from tsengine.results.distributions import Distribution, StudentT
from tsengine.results.forecast import Forecast
from tsengine.wording import listing, quoted_listing


@dataclass(frozen=True, eq=False)
class Outlook:
    """A forecast, and the future values of other series that it rests on."""

    forecast: Forecast
    values: pd.DataFrame  # by date and key, in each series' own units
    origins: pd.DataFrame  # a key of `future.SOURCES`, or "" if the value is not needed
    finding: str
    columns: Columns  # every term after the last date fitted, as the model sees it
    added_standard_error: np.ndarray  # the part that is due to unknown regressor values


@dataclass(frozen=True, eq=False, repr=False)
class RegressionFit(LikelihoodFit):
    design: RegressionDesign
    rates: Rates

    @property
    def terms(self) -> tuple[Term, ...]:
        """The terms in the model. `notes` names any that were left out."""
        return self.design.terms

    def effects(self, transform: Transform | None = None) -> tuple[Effect, ...]:
        transform = transform or Transform()
        return tuple(
            intervention_effect(term, self.design, self.parameters, self._lag_filter, transform)
            for term in self.design.interventions
        )

    def cumulative_effects(self, transform: Transform | None = None) -> list[CumulativeEffect]:
        """Compute each regressor's cumulative multipliers. One with a square has no fixed ones."""
        transform = transform or Transform()
        return [
            cumulative_effect(terms, self.parameters, self._lag_filter, self._is_stable, transform)
            for terms in self.design.regressor_groups.values()
            if not any(term.squared for term in terms)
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
        """Test whether these terms, or coefficients given by name, are all zero (Wald test)."""
        if isinstance(tested, Term | str):
            tested = [tested]
        groups = {name: [name] for name in self.parameters.names} | self.groups
        labels = [each.label if isinstance(each, Term) else str(each) for each in tested]
        if not labels or any(label not in groups for label in labels):
            offer = listing(groups, 12)
            raise AnalysisError(f"Choose what to test from the terms and coefficients: {offer}.")
        names = dict.fromkeys(name for label in labels for name in groups[label])
        test = wald_test(self.parameters, list(names))
        subject = quoted_listing(labels)
        if len(labels) > 1:
            subject += " together"
        evidence = "evidence" if test.rejects else "no evidence"
        claim = f"There is {evidence} that the model needs {subject}"
        return replace(test, finding=f"{claim} ({test.in_figures}).")

    @property
    def term_tests(self) -> pd.DataFrame:
        """A table with the F test of each term, given the other terms."""
        rows = {}
        for label, names in self.groups.items():
            test = wald_test(self.parameters, names)
            rows[label] = test.restrictions, test.statistic, test.p
        return pd.DataFrame.from_dict(rows, "index", columns=["Coefficients", "F", "p-value"])

    @property
    def _is_stable(self) -> bool:
        """Whether the model is stable, so that a lasting change has a finite long-run effect."""
        return True

    def _lag_filter(self, direct_effect: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        """Pass the terms' direct effect through the series' own lags, if the model has any."""
        return direct_effect

    @abstractmethod
    def _conditional_forecast(self, index: pd.Index, columns: Columns) -> StudentT:
        """Forecast as if `columns`, which start after the last date fitted, were known."""

    @abstractmethod
    def _forecast_errors(self, direct_effect: np.ndarray, horizon: int) -> np.ndarray:
        """Return the forecast errors that each row of unknown direct effects would cause.

        The rows start after the last date fitted, so the series may already show part of them.
        """

    def forecast(self, horizon: int, exog: Exog = None) -> Forecast:
        """Forecast from the end of the whole series, even if the fit had to stop before it."""
        if isinstance(exog, pd.Series | np.ndarray):
            if len(self.design.others) != 1:
                raise AnalysisError("Pass future values as a table, with a column for each key.")
            exog = dict.fromkeys(self.design.others, exog)
        return self.outlook(horizon, exog).forecast

    def distribution(self, index: pd.Index, exog: Exog) -> Distribution:
        return self.forecast(len(index), exog).distribution

    def outlook(self, horizon: int, scenario: Scenario = None) -> Outlook:
        """Forecast under a scenario, which maps a key to a number, a list or values by date."""
        design = self.design
        horizon = require_horizon(horizon)
        future = future_index(design.whole.index, horizon)
        index = design.whole.index.append(future)
        dates, completed = future_values(design, index, horizon, scenario)
        aligned = {key: regressor.aligned for key, regressor in completed.items()}
        columns = columns_of(self._estimated_terms, index, aligned)
        later = {name: columns[name][design.span.stop :].copy() for name in design.columns}
        conditional = self._conditional_forecast(future, later)
        added = np.zeros(horizon)
        for key, regressor in completed.items():
            if regressor.draws.size:
                added += self._added_variance(key, regressor, horizon)
        finding = " ".join(regressor.sentence for regressor in completed.values())
        widened = replace(conditional, scale=np.sqrt(conditional.scale**2 + added))
        return Outlook(
            Forecast(self.name, future, widened),
            pd.DataFrame({key: x[-len(dates) :] for key, x in aligned.items()}, dates),
            pd.DataFrame({key: regressor.origins for key, regressor in completed.items()}, dates),
            finding or "Every term depends only on the date, so no future values are needed.",
            later,
            np.sqrt(added),
        )

    @property
    def _estimated_terms(self) -> list[Term]:
        """The terms, with their decay rates fixed at the estimates."""
        fixed: dict = {term: replace(term, decay=rate) for term, rate in self.rates.items()}
        return [fixed.get(term, term) for term in self.terms]

    def _added_variance(self, key: str, regressor: FutureValues, horizon: int) -> np.ndarray:
        """Estimate the forecast variance due to one regressor, taken as independent of the rest."""
        terms = [t for t in self._estimated_terms if isinstance(t, Regressor) and t.key == key]
        steps = len(self.design.unfitted) + horizon
        longest_lag = max(term.lags[-1] for term in terms)
        paths = np.tile(regressor.aligned[-(steps + longest_lag + 1) :], (len(regressor.draws), 1))
        paths[:, -regressor.draws.shape[1] :] = regressor.draws
        coefficients = self.parameters.by_name
        columns = {name: rows for term in terms for name, rows in term.lagged(paths).items()}
        direct_effect = sum(coefficients[name] * rows[:, -steps:] for name, rows in columns.items())
        # Use the 95% interval, because a forecast with heavy tails may have no finite variance.
        errors = self._forecast_errors(np.asarray(direct_effect), horizon)
        low, high = np.quantile(errors, [0.025, 0.975], axis=0)
        return ((high - low) / (2 * 1.96)) ** 2
