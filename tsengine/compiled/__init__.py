"""Numba code: the exact ARMA likelihood, its optimiser and order search, ETS, and STL's loess.

The modules share these names:

- `shape` is (p, q, P, Q, period), and `coefficients` lists ar, ma, sar and sma in that order.
- `free` holds the unconstrained parameters, one for each coefficient. Their tanh are the partial
  autocorrelations of those four polynomials.
- `columns` has the differenced series in row 0, and orthonormal regressors in the rows below.
- `gaps` holds the status of each step (empty if no value is missing), the differencing polynomial,
  and the effect of each missing value among those that differencing used up. In `columns`, a
  missing value may be replaced by any placeholder.
- `work` is scratch memory from `workspace`. On short series, allocation would cost more than the
  arithmetic.
- `stop` is the running job's cancellation flag. Once it is set, long loops end early, and their
  results are meaningless.

Variances are in units of σ². Hot loops cast their indices to `np.uint64`, because numba's test for
a negative index would keep them from being vectorised.
"""
