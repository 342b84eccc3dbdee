"""The calendar model's tuned constants. Those that set its bands are in `bands`.

docs/benchmarks.md says how to judge a change to one.
"""

# The history that each season needs
DAYS_FOR_A_WEEK = 14  # each weekday has then been seen twice
DAYS_FOR_A_MONTH = 90  # three cycles
DAYS_FOR_A_YEAR = 372  # a year, and a week to tell its season from a trend
HARMONIC_BANDS = (range(1, 3), range(3, 7), range(7, 17))  # of the year, each shrunk on its own

# The search for holidays, feasts and other recurring days
TYPICAL_EFFECT = 1.5  # of a holiday that matters, in normal scores
CALENDAR_EVIDENCE = 8.0  # the log of the Bayes factor that the best calendar needs
YEARLY_SCORE = 4.4  # the z score needed by a yearly occasion, of which there are some 900
MONTHLY_SCORE = 3.7  # and by a monthly one, of which there are 36
TWICE_SCORE = 4.0  # about the most that two days can reach
SIZE_MARGIN = 0.7  # by which the effect itself must pass those scores
MOST_OCCASIONS = 16  # bounds the time that the search takes
OPTIONAL_EVIDENCE = 3.0  # the log of the Bayes factor that an optional or regional holiday needs
LARGEST_SCORE = 4.0  # in standard deviations: one day can count for no more
FEAST_SCORE = 5.0  # the z score needed by a window around a feast, of which there are thousands
MOST_FEASTS = 6  # each one costs another fit
LEVEL_DAYS = 10  # the width of the smoother that a feast's days are compared with

# The regression
MEDIAN_DAYS = 15  # the window of the running median that each day is compared with
MEDIAN_WEEKS = 9  # the same, for weekly data
ROUNDS = 3  # of estimating the coefficients and the errors' spectrum in turn
UPDATES = 3  # of the prior variances in each round
LARGEST_PRIOR = 1e3  # keeps the equations solvable for a series without noise
PRIOR_TAIL = 3.0  # the degrees of freedom of a heavy-tailed group's t prior
CHANGE_DAYS = 56  # the years are compared by their changes over so many days
SMOOTH_YEAR = 4  # the harmonics that count as smooth, which is enough for a summer lull
PRIOR_DAYS = 30  # the trust in a yearly season seen once counts for so many days seen twice

# The intraday profile
HALF_LIFE = 90  # days, after which a day counts half as much in the intraday profile
CLEAR_WEEKEND = 0.5  # the share of the variance between days that another weekend must explain
ODD_DAY = 6  # a day counts less once its squared errors are so many times the usual
WEEKDAY_PENALTY = 0.1  # in days: a weekday that has not been seen is then like the others

# Outliers and level shifts
OUTLIER_LIMIT = 3.0  # standard deviations, beyond which a value is clipped for the regression
RESIDUAL_OUTLIER_LIMIT = 3.5  # the same, for the residual autoregression
RECENT_VALUES = 7  # a jump is measured against the median of so many
ALLOWANCE = 1.5  # an occasion may stand out this much more than it does at other times
CLOSURE_WEEKS = (3, 19)  # a closure shows in a running median of the first, but not of the second
SUDDEN_FALL = 0.8  # the share of its depth by which a closure falls in one week
CLEAR_SHIFT = 6.0  # standard errors
NEAR_BEST = 0.8  # a shift in stages dates from the first that has this share of the best score
LONGEST_SHIFT = 60  # days or weeks: the autoregression follows an older shift by itself
AT_NEW_LEVEL = 0.7  # the share of the values since a shift that must be near the new level
EVEN_ODDS = 3.5  # the days or weeks after which a shift is as likely to stay as to be undone

# The residual autoregression
WHITTLE_ROUNDS = 16  # stopping early keeps a little of each component that has thin evidence
SMOOTH_HARMONICS = 3  # of the day, whose size and timing may wander
DECAY_RATIO = 4.0  # between the decay times of neighbouring components
WALK_LIFE = 30  # the decay time of the near random walk, in lengths of the history
SEASONAL_LIVES = (2, 8, 32, 128)  # the decay times of the seasonal components, in cycles
FEWEST_LAGS = 500  # a slowly moving level needs a long autoregression
MOST_LAGS = 3100  # the time to solve for them grows with their square
CLEAR_CYCLE = 0.5  # the autocorrelation of the differences that a cycle needs
CLEAR_DRIFT = 3.0  # standard errors, at which the drift is shrunk by half
LEVEL_PART = 3  # departures fade towards the median of the last third of the history
LATEST_PART = 8  # the drift is checked on the last eighth of the history
SLOWING = 0.6  # a slope there of this share of the drift may be chance, and leaves it whole
RECENT_ROWS = 14  # days or weeks, whose effects the latest level has absorbed
MOST_TIMES_THE_PEAK = (
    10  # the multiple of the record at which even a steady drift stops compounding
)
WINDOW_ROWS = 1500  # the autoregression is fitted to so many days or weeks
WINDOW_INTRADAY_DAYS = 140  # or to so many days of finer data
LONGEST_WINDOW = 20_000  # values, which bounds the time that a fit takes
