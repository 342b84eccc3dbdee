"""The combination, with a further member for a season seen only a few times or for a cycle.

That member's weight moves gradually with the evidence, so one more value cannot flip the forecast.
"""

import numpy as np

from tsengine.models.base import Fit, Member
from tsengine.models.combination import Combination, fit_members
from tsengine.models.cycle import CycleFit, fit_cycle
from tsengine.models.family import Family, FitRequest
from tsengine.models.seasonal import SeasonallyAdjustedFit, adjusted
from tsengine.models.shrunk_season import fit_shrunk_season, yearly_period

FADING_YEARS = (2, 4)  # between these, the shrunk season's weight falls from 1 to 0
FEWEST_FOR_CYCLE = 40  # values: with fewer, the backtest finds cycles in noise
SKILLS = (0.05, 0.3)  # between these, a cycle's weight rises from 0 to its most
MOST_CYCLE_WEIGHT = 0.9


def further_member(request: FitRequest) -> Member | None:
    """Fit the member that the series calls for, if any. A period set by hand rules out both."""
    y = request.y
    if request.period is not None:
        return None
    period = yearly_period(y)
    if period and FADING_YEARS[0] < len(y) / period < FADING_YEARS[1]:
        weight = np.interp(len(y) / period, FADING_YEARS, (1, 0))
        return Member(fit_shrunk_season(y), float(weight))
    if y.count() < FEWEST_FOR_CYCLE:
        return None
    fit = adjusted(y, request.seasons, fit_cycle)
    cycle = fit.rest if isinstance(fit, SeasonallyAdjustedFit) else fit
    assert isinstance(cycle, CycleFit)
    weight = np.interp(cycle.skill, SKILLS, (0, MOST_CYCLE_WEIGHT))
    return Member(fit, float(weight)) if weight > 0 else None


class Extended(Combination):
    key = "extended"
    title = "Extended combination"
    is_candidate = False

    def fit(self, request: FitRequest) -> Fit:
        fit = fit_members(request, self.search(request))
        member = request.cache(further_member)(request)
        is_exact = not fit.residuals.any()
        return fit.joined_by(member) if member and not is_exact else fit

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        return Family.python_code(self, fit, request)
