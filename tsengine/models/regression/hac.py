"""Standard errors that allow for autocorrelated errors of changing size.

Newey and West (1987), A simple, positive semi-definite, heteroskedasticity and autocorrelation
consistent covariance matrix, Econometrica 55.
"""

import numpy as np

from tsengine.models.likelihood import Parameters
from tsengine.models.ols import Ols
from tsengine.models.regressors import require_columns
from tsengine.wording import counted, number

PERSISTENT = 0.6  # a Durbin–Watson below this is a lag-1 autocorrelation above 0.7


def usual_lags(observations: int) -> int:
    """The rule of Newey and West (1994), which is also statsmodels' default."""
    return int(4 * (observations / 100) ** (2 / 9))


def with_hac(model: Ols, lags: int) -> Parameters:
    """Bartlett's weights, and n / (n − k) for a small sample. A gap keeps its neighbours apart."""
    from statsmodels.stats.sandwich_covariance import S_hac_simple

    require_columns(2 * len(model.names), len(model.errors))
    scores = np.zeros((len(model.errors), len(model.names)))
    scores[model.is_complete] = model.basis
    scores *= np.nan_to_num(model.errors)[:, None]
    spread = S_hac_simple(scores, lags) * model.observations / model.degrees
    covariance = model.root @ spread @ model.root.T
    return Parameters(model.names, model.estimates, covariance, model.degrees)


def hac_finding(model: Ols, lags: int) -> str:
    ratios = with_hac(model, lags).std_errors / model.std_errors
    largest = int(np.argmax(ratios))
    finding = (
        f"The standard errors are HAC (Newey–West, {counted(lags, 'lag')}), which allow for "
        f"autocorrelation and a changing variance. That of “{model.names[largest]}” is "
        f"{number(ratios[largest], 3)} times the ordinary one."
    )
    if model.durbin_watson < PERSISTENT:
        finding += (
            " With residuals as persistent as these, even they are too small: use ARIMA errors."
        )
    return finding
