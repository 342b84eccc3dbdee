"""Amazon's pretrained Chronos-2 network, where the optional extra is installed."""

import os
import threading
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy.special import ndtri

from tsengine import memory
from tsengine.cancellation import checkpoint
from tsengine.errors import AnalysisError
from tsengine.lazy import lazy_property
from tsengine.models.base import Fit, OwnPastFit
from tsengine.models.ets.estimate import fit_ets
from tsengine.models.ets.form import SIMPLE
from tsengine.models.family import Family, FitRequest
from tsengine.results.distributions import Distribution, Mapped, StudentT, interpolate_quantiles

MODEL_ID = "amazon/chronos-2"
CONTEXT = 2048  # the most values that the network reads
LONGEST_HORIZON = 1024  # what the network gives in one pass
CHECKED_VALUES = 4000  # the most that all the passes behind its residuals may read
MEMORY_TO_LOAD = 830 * memory.MB  # with PyTorch
MEMORY_PER_PASS = 35 * memory.MB
_one_at_a_time = threading.Lock()  # a pass already uses every core


def _pipeline() -> Any:
    with _one_at_a_time:
        return _load(os.environ.get("TSENGINE_CHRONOS") or MODEL_ID)


@cache
def _load(place: str) -> Any:
    if find_spec("chronos") is None:
        raise AnalysisError(
            "Chronos-2 is an optional extra, and is not installed on this server. To add it, run "
            'pip install ".[neural]" in the tsengine folder.'
        )
    memory.require(MEMORY_TO_LOAD, "Loading Chronos-2", "Choose another model")
    from chronos import Chronos2Pipeline

    try:
        return Chronos2Pipeline.from_pretrained(place)
    except (OSError, ValueError) as error:
        raise AnalysisError(
            "Chronos-2 could not be loaded. The server needs to reach the Hugging Face hub once, "
            "or a copy of the model in the folder that TSENGINE_CHRONOS names."
        ) from error


def _predict(histories: list[np.ndarray], horizon: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the network's quantile levels, and its forecasts by history, level and step."""
    histories = [history[-CONTEXT:] for history in histories]
    # The network has 32-bit floats, which would round away small changes at a high level.
    origin = np.nanmean(histories[-1])
    unit = np.nanstd(histories[-1])
    standard = [(history - origin) / (unit or 1.0) for history in histories]
    pipeline = _pipeline()
    with _one_at_a_time:
        checkpoint()  # its visitor may have left while it waited
        memory.require(MEMORY_PER_PASS, "Chronos-2", "Choose another model")
        answers = pipeline.predict(standard, prediction_length=horizon)
    quantiles = np.array([answer[0].numpy() for answer in answers], float)
    return np.array(pipeline.quantiles), origin + unit * np.sort(quantiles, axis=1)


def interpolate(normal: np.ndarray, scores: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Map standard normal values linearly between quantiles, given a row for each normal score."""
    from scipy.interpolate import make_interp_spline

    place_of = make_interp_spline(scores, np.arange(len(scores)), k=1)
    return interpolate_quantiles(quantiles, place_of(normal))


class ChronosFit(OwnPastFit):
    finding_has_sizes = False
    name = "Chronos-2"

    @lazy_property
    def errors(self) -> np.ndarray:
        """The one-step errors of the latest values only, since each costs a pass of the network."""
        values = self.y.to_numpy()
        count = max(3, CHECKED_VALUES // min(len(values), CONTEXT))
        ends = np.arange(max(1, len(values) - count), len(values))
        probabilities, quantiles = _predict([values[:end] for end in ends], 1)
        errors = np.full(len(values), np.nan)
        errors[ends] = values[ends] - quantiles[:, probabilities == 0.5, 0].ravel()
        return errors

    @property
    def description(self) -> str:
        return (
            "Chronos-2 is a neural network that Amazon trained beforehand on many other series. "
            f"Nothing is fitted here: it reads the last {min(len(self.y), CONTEXT):,} values, "
            "without their dates, and predicts quantiles. A well-known series may have been in its "
            "training data, which would make its backtest look too good."
        )

    def ahead(self, steps: np.ndarray) -> Distribution:
        if len(steps) > LONGEST_HORIZON:
            raise AnalysisError(
                f"Chronos-2 forecasts up to {LONGEST_HORIZON:,} steps. Choose a shorter horizon."
            )
        probabilities, (quantiles,) = _predict([self.y.to_numpy()], len(steps))
        # The network gives only marginal quantiles, so simple smoothing supplies the copula.
        response = fit_ets(self.y, SIMPLE).ahead(steps).response
        copula = StudentT(np.zeros(len(steps)), np.ones(len(steps)), response)
        return Mapped(
            copula, partial(interpolate, scores=ndtri(probabilities), quantiles=quantiles)
        )


class Chronos(Family):
    """Chronos-2. Backtests leave it out unless chosen, so no figure depends on the extra."""

    key = "chronos"
    title = "Chronos-2 (pretrained network)"
    is_candidate = False

    def fit(self, request: FitRequest) -> Fit:
        _pipeline()  # so that a missing extra is reported here
        return ChronosFit(request.y)
