"""The calendar model, which is the default for weekly, daily and finer series.

`fit.fit_calendar` lays the series out by day (`grid`) and takes these steps:

1. It chooses the values, their square roots or their logs, whichever makes the week-on-week
   changes likeliest.
2. It compares each day with its weekday and a running median. Holiday calendars are then chosen
   by Bayes factors, and other recurring days by their normal scores (`holiday_search`).
3. One regression with autocorrelated errors estimates all the effects, and shrinks them in groups
   (`design`, `regression`). It is fitted again for each moving feast that its residuals show.
   Closures are left out, and the yearly season is shrunk by how well its repeats agree. Finer
   data use their daily means, and a second regression gives the intraday profile (`profiles`).
4. A single jump in the residuals is an additive outlier, and a longer one at the end is a level
   shift that may stay (`outliers`). An autoregression forecasts the rest, with a drift and any
   clear cycle of another length, such as the tide's (`residual_autoregression`).
5. The bands are the quantiles of past errors at each lead, scaled by local volatility, the
   weekday and the hour (`bands`). They add the uncertainty of the effects and the drift, and the
   chance that a shift is undone. Sample paths share all this, so that they can be summed to totals.

Gaps are interpolated, and do not count towards the bands.
"""
