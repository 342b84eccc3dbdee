"""What runs in numba: the exact ARMA likelihood, its optimiser and search, smoothing, and STL.

The modules share these names:

- `shape` is (p, q, P, Q, period), and `coefficients` lists ar, ma, sar and sma in that order.
- `free` holds one unbounded value for each coefficient. Their tanh are the partial
  autocorrelations of those four parts.
- `columns` has the differenced series in row 0, and orthonormal regressors in the rows below.
- `gaps` is the status of each step, the differencing polynomial, and the effect of each gap among
  the values that differencing used up. An empty status means that there are no gaps. In
  `columns`, a gap may hold any filler.
- `work` is scratch memory from `workspace`. On short series, allocation would cost more than the
  arithmetic.
- `stop` is the flag of the job that is running. Once it is set, long loops end early, and leave
  results that mean nothing.

Variances are in units of σ². An index is cast to `np.uint64` where a loop is hot: that spares
numba's test for a negative index, which keeps a loop from being vectorised.
"""
