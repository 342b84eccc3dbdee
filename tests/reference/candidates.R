# Writes rivals.json: R's simple forecasts, smoothing and Theta on the bundled examples.
# Run from the repository's root: Rscript tests/reference/rivals.R
suppressMessages(library(forecast))
bundled <- function(file, column, frequency = 1) {
  ts(read.csv(file.path("tsengine/data/bundle", file))[[column]], frequency = frequency)
}
births <- bundled("nybirths.csv", "births", 12)
nile <- bundled("nile.csv", "flow")

fan <- function(model, series, future) {
  list(model = model, series = series, mean = c(future$mean), upper = c(future$upper[, 2]))
}
squares <- function(model, series, fit) {
  list(model = model, series = series, squares = sum(residuals(fit)^2))
}

jsonlite::write_json(list(
  version = format(packageVersion("forecast")),
  fans = list(
    fan("naive", "nile", naive(nile, 14)),
    fan("seasonal-naive", "births", snaive(births, 14)),
    fan("drift", "births", rwf(births, 14, drift = TRUE)),
    fan("mean", "nile", meanf(nile, 14)),
    fan("ses", "nile", ses(nile, 14)),
    fan("theta", "nile", thetaf(nile, 14))
  ),
  squares = list(
    squares("ses", "nile", ets(nile, "ANN")),
    squares("holt", "nile", ets(nile, "AAN", damped = FALSE)),
    squares("damped", "nile", ets(nile, "AAN", damped = TRUE)),
    squares("holt-winters", "births", ets(births, "AAA", damped = FALSE))
  )
), "tests/reference/rivals.json", digits = I(8), auto_unbox = TRUE, pretty = TRUE)
