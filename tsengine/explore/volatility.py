"""The ARCH test for volatility clustering."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from tsengine.data.series import is_constant
from tsengine.explore.nested_regressions import nested_rss, r_factor
from tsengine.explore.unitroots import Test
from tsengine.wording import p_value

FEWEST_VALUES = 30
MOST_LAGS = 12
CLUSTERING_LEVEL = 0.01  # a smaller p-value is worth a sentence


def arch_test(residuals: pd.Series) -> Test | None:
    """Run the LM test of Engle (1982), skipping any gaps. Return None if it cannot be run.

    Every model's checks run it, and statsmodels' `het_arch` takes several times as long.
    """
    values = residuals.dropna().to_numpy()
    if len(values) < FEWEST_VALUES or is_constant(values):
        return None
    lags = min(MOST_LAGS, len(values) // 10)
    squares = ((values - values.mean()) / values.std()) ** 2
    if is_constant(squares[lags:]):
        return None
    count = len(squares) - lags
    lags_then_response = [squares[start : start + count] for start in range(lags + 1)]
    rss = nested_rss(r_factor([np.ones(count), *lags_then_response]))
    statistic = float(count * (1 - rss[-1] / rss[1]))
    p = float(chdtrc(lags, statistic))
    null = "The variance does not depend on earlier residuals"
    return Test("ARCH", null, statistic, p, p_value(p), lags, {})
