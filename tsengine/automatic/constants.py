"""The tuned constants of the default forecast. Those of a model stand beside it, in models/.

docs/benchmarks.md says how to judge a change to one.
"""

from typing import NamedTuple

# Jumps, in standard deviations of the usual changes
JUMP = 5.0  # normal changes all but never reach this
LARGE_JUMP = 7.0  # a smaller one that is not undone at once is left to the model
UNSETTLED = 2.5  # a temporary change lasts while its changes stay above this
RETURNED = 0.3  # the share of its peak that may remain when a temporary change counts as over
FEWEST_FOR_OUTLIERS = 10  # values: fewer do not show the usual change
VALUES_PER_OUTLIER = 25  # if jumps are more frequent, they are normal for the series
CYCLES_COMPARED = 10  # the seasonal pattern of older cycles may differ
REVERSAL = -0.2  # changes with a lower autocorrelation are noise, so a last jump will be undone
LAST_VALUE_RATIO = 3.0  # a last value this many times the expected one is likelier an error
LOG_OFFSET = 0.05  # of the median: added before the log, so that zero is not infinitely far away
TERM_JUMP = 3.0  # times the usual change in a term's column, for it to explain a jump
RECOVERY = 0.04  # the share of a slump made up in a step, as in air traffic after 2020

# Zeros and old regimes
LAUNCH_CHANCE = 1e-3  # leading zeros that are less likely than this came before the start
STOCK_OUT_RATIO = 0.5  # low values' share of the median, above which a lone zero is a stock-out
LEAST_STOCK_OUT_RATIO = 0.1  # a longer run is surer, and needs less in proportion, down to this
VALUES_PER_PAUSE = 20  # if pauses are more frequent, they will go on
LONGEST_CLOSURE = 5  # days: a shorter run of zeros may be a holiday
LARGEST_SMALL_COUNT = 20  # a median: above it, rounding to whole numbers changes little
REGIME_VOLATILITY_RATIO = 10.0  # changes this much larger than recent ones would swamp a fit

# Growth and decline
MOST_TIMES_THE_PEAK = 100.0  # one model stops compounding here, long before it could overflow
STEADY_CYCLES = 40  # exponential growth is judged over these, since older growth may differ
STEADINESS = 0.25  # logs this close to a line, in one cycle's growth, go on compounding
SOFT_FLOOR = 0.9  # below this share of its recent low, an amount slows rather than reach zero
RATE_MARGIN = 3.0  # how far a rate may pass its low, in distances from that to its lower quartile
MOST_RATE_MARGIN = 25.0  # percentage points: deeper falls than that are all but unknown

# Band width
ERROR_DECAY = 0.8  # the weight of each error in recent volatility, relative to the next one
JUMP_DECAY = 0.6  # the same for jumps, which are forgotten sooner
JUMP_PERSISTENCE = 0.7  # how much of the recent jumps' size is expected to go on
LARGEST_JUMP = 30.0  # a cap on a jump's size, so that a typing error cannot swamp the band
FEWEST_DEGREES = 2.25  # at 2, the variance would be infinite
LONG_HISTORY = 125  # about the longest that the calibration was fitted on: tails thin no further


class Constants(NamedTuple):
    """The constants of the calibration, as fitted by tests/benchmarks/refit.py."""

    usual: float = 0.76  # weight of the mean size of all errors
    recent: float = 0.36  # weight of the size of recent errors
    horizon: float = 0.93  # growth of the variance with h/n
    disagreement: float = 0.22  # weight of the variance between members
    short: float = 1.71  # tail weight, 1/degrees, for each 1/√n
    clustering: float = 0.54  # tail weight for each unit of autocorrelation in the errors' sizes
    alone: float = 1.18  # a single model's variance, relative to a combination's


FITTED = Constants()
