"""The impulse responses of a VAR, and its forecast error variance decomposition.

Shocks are orthogonalised in the order of the series, by a Cholesky factor, and the bands are
asymptotic. See Lütkepohl (2005), New Introduction to Multiple Time Series Analysis.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tsengine.wording import counted, number, quoted_listing


@dataclass(frozen=True, eq=False)
class ImpulseResponses:
    names: list[str]
    table: pd.DataFrame  # by shock, series and step from 0: response, lower and upper (95%)
    shares: pd.DataFrame  # by series and steps ahead: the per cent of its variance from each shock

    @property
    def ordering(self) -> str:
        return (
            f"The series are in the order {quoted_listing(self.names, 8)}. A shock is assumed to "
            "affect the later series at once, and the earlier ones only from the next period."
        )

    @property
    def finding(self) -> str:
        shocks, series = (self.table.index.get_level_values(level) for level in (0, 1))
        across = self.table[(shocks != series) & (self.table["upper"] > self.table["lower"])]
        scores = ndtri(0.975) * across["response"].abs() / (across["upper"] - across["response"])
        # Among this many responses, some bands would miss zero by chance (Bonferroni).
        significant = across[scores > -ndtri(0.025 / len(across))]
        if significant.empty:
            return "No series responds significantly to a shock in another series."
        shock, target, _ = scores.idxmax()
        step = significant.loc[(shock, target), "response"].abs().idxmax()
        response, lower, upper = map(number, significant.loc[(shock, target, step)], (3, 3, 3))
        when = f"{counted(step, 'period')} later" if step else "in the same period"
        finding = (
            f"A shock of one standard deviation to “{shock}” moves “{target}” by {response} {when} "
            f"(95% interval {lower} to {upper})."
        )
        if step == 0:
            finding += " Which series moves first is an assumption, set by their order."
        return finding

    @property
    def last_shares(self) -> pd.DataFrame:
        """The variance decomposition at the longest horizon, by series (rows) and shock."""
        return self.shares.xs(self.shares.index[-1][1], level="steps ahead")

    @property
    def shares_finding(self) -> str:
        across = self.last_shares.mask(np.eye(len(self.names), dtype=bool)).stack()
        target, shock = across.idxmax()
        return (
            f"Shocks to “{shock}” explain {across.max():.0f}% of the forecast error variance of "
            f"“{target}”, {counted(self.shares.index[-1][1], 'period')} ahead. That is the largest "
            "share that one series explains of another."
        )


def impulse_responses(
    result: Any, names: list[str], std: np.ndarray, steps: int
) -> ImpulseResponses:
    """Compute the responses in the series' units, from statsmodels' fit to the series / `std`."""
    analysis = result.irf(steps)
    # statsmodels orders the axes as step, series, shock.
    centre = (analysis.orth_irfs * std[:, None]).T.ravel()
    margin = ndtri(0.975) * (analysis.stderr(orth=True) * std[:, None]).T.ravel()
    levels = [names, names, range(steps + 1)]
    rows = pd.MultiIndex.from_product(levels, names=["shock", "series", "step"])
    columns = {"response": centre, "lower": centre - margin, "upper": centre + margin}
    ahead = pd.MultiIndex.from_product(
        [names, range(1, steps + 1)], names=["series", "steps ahead"]
    )
    shares = pd.DataFrame(100 * result.fevd(steps).decomp.reshape(len(ahead), -1), ahead, names)
    return ImpulseResponses(names, pd.DataFrame(columns, rows).sort_index(), shares)
