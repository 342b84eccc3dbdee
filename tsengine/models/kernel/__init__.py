"""The exact Gaussian ARMA likelihood, its optimiser and the search over orders, in numba.

- `shape` is (p, q, P, Q, period), and `coefficients` lists ar, ma, sar, sma in that order.
- `free` are unbounded values whose tanh are the partial autocorrelations of those four parts.
- `columns` has the differenced series in row 0 and orthonormal regressors below it.
- `gaps` is (status of each step, differencing polynomial, effect of each gap among the values
  that differencing used up). Gaps hold any filler. An empty status means that there are none.
- Variances are in units of σ².
- `work` is scratch memory from `workspace`. On short series, allocation would cost more than
  the arithmetic.
"""
