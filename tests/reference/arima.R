# Writes arima.json: what R's forecast package gives on the bundled examples.
# Run from the repository's root: Rscript tests/reference/arima.R
suppressMessages(library(forecast))
bundled <- function(file, column, frequency = 1) {
  ts(read.csv(file.path("tsengine/data/bundle", file))[[column]], frequency = frequency)
}
series <- list(
  airline = bundled("airline.csv", "passengers", 12),
  births = bundled("nybirths.csv", "births", 12),
  huron = bundled("lake_huron.csv", "level"),
  nile = bundled("nile.csv", "flow"),
  presidents = window(bundled("presidents.csv", "approval", 4), start = c(1, 2)),
  seatbelts = bundled("seatbelts.csv", "drivers", 12)
)

fit <- function(name, order, seasonal = c(0, 0, 0), constant = FALSE) {
  model <- Arima(series[[name]], order, seasonal, include.constant = constant,
                 optim.control = list(reltol = 1e-12))
  future <- forecast(model, h = 14, level = 95)
  list(series = name, order = order, seasonal = seasonal, constant = constant,
       estimate = I(unname(coef(model))), std_error = I(unname(sqrt(diag(model$var.coef)))),
       loglik = model$loglik, aic = model$aic, aicc = model$aicc, bic = model$bic,
       residuals = tail(c(residuals(model)), 12), mean = c(future$mean), upper = c(future$upper))
}

describe <- function(y) {
  automatic <- auto.arima(y)
  parts <- if (frequency(y) > 1 && !anyNA(y)) mstl(y)
  list(d = automatic$arma[6], D = automatic$arma[7], aicc = automatic$aicc,
       acf = c(acf(y, 13, plot = FALSE, na.action = na.pass)$acf)[-1],
       pacf = c(pacf(y, 13, plot = FALSE, na.action = na.pass)$acf),
       ljung_box = unname(Box.test(y, 12, "Ljung")$statistic),
       kpss = urca::ur.kpss(y, use.lag = trunc(3 * sqrt(sum(!is.na(y))) / 13))@teststat,
       lambda = BoxCox.lambda(y),
       trend = head(c(parts[, "Trend"]), 14), season = head(c(parts[, 3]), 14))
}

jsonlite::write_json(list(
  version = format(packageVersion("forecast")),
  fits = list(
    fit("airline", c(1, 1, 0), c(0, 1, 1)),
    fit("births", c(1, 0, 1), c(1, 1, 1), TRUE),
    fit("huron", c(2, 0, 0), constant = TRUE),
    fit("nile", c(1, 1, 1), constant = TRUE),
    fit("presidents", c(1, 0, 0), c(1, 0, 0), TRUE),
    fit("presidents", c(1, 1, 0), c(0, 1, 1)),
    fit("seatbelts", c(0, 1, 2), c(2, 0, 0))
  ),
  series = lapply(series, describe)
), "tests/reference/arima.json", digits = I(8), auto_unbox = TRUE, pretty = TRUE, na = "null")
