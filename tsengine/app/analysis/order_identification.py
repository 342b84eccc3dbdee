"""Identification of ARMA orders from a correlogram, with a sentence that explains them.

The rules are those of Box and Jenkins (1976), Time Series Analysis: a PACF that cuts off
means AR, and an ACF that cuts off means MA.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from tsengine.explore.correlogram import Correlogram
from tsengine.explore.volatility import CLUSTERING_LEVEL, arch_test
from tsengine.models.terms.regressor import lags_in_words

EARLY_LAGS = 8
LONGEST_CUT_OFF = 3  # where both plots reach further, both are taken to tail off
MOST_SEASONAL_TERMS = 2
SLOW_LAGS = 10  # an ACF that stays above the band for this long dies away slowly
# One bar in twenty leaves the band by chance, so a lone one must be this many bands tall.
LONE_BAR = 1.45
LONE_BAR_AT_LAG_2 = 1.15


@dataclass(frozen=True)
class Reading:
    finding: str
    orders: tuple[int, int, int, int]  # p, q, P, Q


def read_correlogram(gram: Correlogram) -> Reading:
    if (gram.y.notna() & gram.y.shift().notna()).sum() < gram.y.count() / 4:
        finding = "Gaps leave too few neighbouring values to read the plots. Try automatic ARIMA."
        return Reading(finding, (0, 0, 0, 0))
    if dies_away_slowly(gram):
        return _not_yet_stationary(gram)
    p, q = _ordinary_orders(gram)
    seasonal_p, seasonal_q = _seasonal_orders(gram)
    sentences = [_ordinary_terms(gram, p, q)]
    if seasonal_p:
        sentences.append(_seasonal_terms(gram, "PACF", "AR", seasonal_p))
    if seasonal_q:
        sentences.append(_seasonal_terms(gram, "ACF", "MA", seasonal_q))
    # In a correlated series, large values follow large ones without any change in volatility.
    if gram.table["ACF"].iloc[1:].abs().max() < max(0.2, LONE_BAR * gram.band):
        test = arch_test(gram.y)
        if test and test.p < CLUSTERING_LEVEL:
            clusters = "But volatility clusters: large swings follow large ones"
            sentences.append(f"{clusters} (ARCH test: {test.p_text}).")
    return Reading(" ".join(sentences), (p, q, seasonal_p, seasonal_q))


def dies_away_slowly(gram: Correlogram) -> bool:
    acf = gram.table["ACF"].loc[1:SLOW_LAGS]
    stays_up = acf.iloc[0] > 0.7 and (acf > gram.band).all()
    return bool(stays_up or acf.iloc[0] > 0.9)


def _not_yet_stationary(gram: Correlogram) -> Reading:
    """Read a slowly decaying ACF, which suggests differencing and says nothing of MA terms."""
    _, pacf = _scaled_correlations(gram, _early_lags(gram))
    p = max(1, _last_significant_lag(pacf[:LONGEST_CUT_OFF]))
    finding = "The ACF dies away slowly, so the series may need a difference first."
    if not any(_is_peak(gram, lag) for lag in _seasonal_lags(gram)[:1]):
        return Reading(f"{finding} Without one, the PACF suggests AR({p}).", (p, 0, 0, 0))
    return Reading(f"{finding} Its peak at lag {gram.period} is seasonal.", (p, 0, 1, 0))


def _early_lags(gram: Correlogram) -> list[int]:
    last = min(EARLY_LAGS, len(gram.table) - 1)
    if gram.period > 1:
        last = min(last, max(3, gram.period - 2))
    return list(range(1, last + 1))


def _seasonal_lags(gram: Correlogram) -> list[int]:
    if gram.period == 1:
        return []
    return list(range(gram.period, len(gram.table), gram.period))[:3]


def _scaled_correlations(gram: Correlogram, lags: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the ACF and PACF at these lags, each divided by its significance bound.

    The ACF's bound follows Bartlett (1946), and is wider where earlier lags are correlated.
    """
    acf = gram.table["ACF"].to_numpy()
    earlier = np.cumsum(acf**2) - acf**2 - 1
    acf_band = gram.band * np.sqrt(1 + 2 * earlier[lags])
    return acf[lags] / acf_band, gram.table["PACF"].to_numpy()[lags] / gram.band


def _ordinary_orders(gram: Correlogram) -> tuple[int, int]:
    acf, pacf = _scaled_correlations(gram, _early_lags(gram))
    later_seasons = gram.table["ACF"].to_numpy()[_seasonal_lags(gram)[1:]]
    widening = np.sqrt(1 + 2 * (later_seasons**2).sum())
    return _orders(acf / widening, pacf / widening)


def _seasonal_orders(gram: Correlogram) -> tuple[int, int]:
    """Choose the seasonal AR and MA orders, which are 0 unless the ACF peaks at such a lag."""
    lags = _seasonal_lags(gram)
    seasonal_p, seasonal_q = _orders(*_scaled_correlations(gram, lags))
    if not any(_is_peak(gram, lag) for lag in lags[: max(seasonal_p, seasonal_q)]):
        return 0, 0
    return min(seasonal_p, MOST_SEASONAL_TERMS), min(seasonal_q, MOST_SEASONAL_TERMS)


def _is_peak(gram: Correlogram, lag: int) -> bool:
    around = gram.table["ACF"].loc[lag - 1 : lag + 1]
    return lag in (around.idxmax(), around.idxmin())


def _orders(acf: np.ndarray, pacf: np.ndarray) -> tuple[int, int]:
    """Choose the AR and MA orders from correlations divided by their significance bounds."""
    p = _last_significant_lag(pacf)
    q = _last_significant_lag(acf)
    if min(p, q) > LONGEST_CUT_OFF:
        return 1, 1
    if p == q:
        pacf_falls_further = p == len(pacf) or abs(pacf[p]) <= abs(acf[q])
        return (p, 0) if pacf_falls_further else (0, q)
    return (p, 0) if q == 0 or 0 < p < q else (0, q)


def _last_significant_lag(values: np.ndarray) -> int:
    last = 0
    for lag, value in enumerate(abs(values), 1):
        if lag == last + 1:
            limit = 1.0
        elif lag == 2:
            limit = LONE_BAR_AT_LAG_2
        else:
            limit = LONE_BAR
        if value > limit:
            last = lag
    return last


def _ordinary_terms(gram: Correlogram, p: int, q: int) -> str:
    if p and q:
        return "Neither the ACF nor the PACF cuts off early, so try ARMA(1,1)."
    if p:
        return _cut_off(gram, "PACF", "AR", p)
    if q:
        return _cut_off(gram, "ACF", "MA", q)
    last = _early_lags(gram)[-1]
    if gram.ljung_box([min(last, 6)])["p-value"].iloc[0] < 0.05:
        return "The early lags show autocorrelation but no clear pattern, so try automatic ARIMA."
    is_outside = (gram.table[["ACF", "PACF"]].loc[1:last].abs() > gram.band).any(axis=1)
    if is_outside.any():
        outside = lags_in_words(list(is_outside.index[is_outside]))
        return (
            f"Up to lag {last}, there are significant spikes only at {outside}. That could be "
            "chance, so non-seasonal AR or MA terms are probably not needed."
        )
    return (
        f"No spike is significant up to lag {last}, so non-seasonal AR or MA terms are not needed."
    )


def _cut_off(gram: Correlogram, kind: str, term: str, order: int) -> str:
    """Say that the plot cuts off, unless more later bars leave the band than chance explains."""
    later = [lag for lag in range(order + 1, gram.lags + 1) if not _is_near_season(gram, lag)]
    outside = [lag for lag in gram.outside(kind).index if lag in later]
    if outside and (outside[0] == order + 1 or bdtrc(len(outside) - 1, len(later), 0.05) < 0.1):
        return (
            f"The {kind} has a significant spike at lag {order}, but also at "
            f"{lags_in_words(outside)}, so {term}({order}) is only a first guess."
        )
    claim = f"{kind} cuts off after lag {order}, so try {term}({order})."
    if any(_is_near_season(gram, lag) for lag in gram.outside(kind).index if lag > order):
        return f"Away from seasonal lags, the {claim}"
    return f"The {claim}"


def _is_near_season(gram: Correlogram, lag: int) -> bool:
    """Tell whether a lag is at or beside a seasonal lag, where seasonal terms raise the bars."""
    if gram.period == 1:
        return False
    distance = min(lag % gram.period, -lag % gram.period)
    return distance == 0 or (distance == 1 and gram.period > 5)


def _seasonal_terms(gram: Correlogram, kind: str, term: str, order: int) -> str:
    lag = gram.period * order
    later = range(lag + gram.period, gram.lags + 1, gram.period)[:2]
    if later and not gram.outside(kind).index.isin(later).any():
        seen = "cuts off after"
    else:
        seen = "has a spike at"
    return f"At seasonal lags, the {kind} {seen} lag {lag}, so add a seasonal {term}({order})."
