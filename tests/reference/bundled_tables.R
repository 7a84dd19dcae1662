# What R's pls and MASS make of the tables that come with scikit-learn. To run it again:
#
#   apt-get install r-base-core r-cran-pls r-cran-mass r-cran-jsonlite
#   tables=$(python -c "import sklearn.datasets as d; print(d.__path__[0])")/data
#   Rscript tests/reference/bundled_tables.R "$tables" > tests/reference/bundled_tables.json

suppressPackageStartupMessages({library(pls); library(MASS)})

read <- function(name, ...) unname(as.matrix(read.table(file.path(commandArgs(TRUE), name), ...)))
labelled <- function(name) {
  cells <- read(name, sep = ",", skip = 1)
  list(X = cells[, -ncol(cells)], y = factor(cells[, ncol(cells)]))
}
amounts <- list(
  diabetes = list(X = read("diabetes_data_raw.csv.gz"), Y = read("diabetes_target.csv.gz"), k = 4),
  linnerud = list(
    X = read("linnerud_exercise.csv", skip = 1), Y = read("linnerud_physiological.csv", skip = 1),
    k = 2
  )
)
classes <- lapply(
  c(iris = "iris.csv", wine = "wine_data.csv", breast_cancer = "breast_cancer.csv"), labelled
)
values <- list(versions = list(
  R = as.character(getRversion()),
  pls = packageDescription("pls")$Version,
  MASS = packageDescription("MASS")$Version
))

# R's scale = TRUE leaves Y alone, and gives coefficients for the scaled X. Here Y is scaled too,
# by the training rows' spreads, and the answers are put back in the units of the table.
regression <- function(X, Y, k, method, scaled) {
  spread <- function(A) if (scaled) apply(A, 2, sd) else rep(1, ncol(A))
  fit <- function(X, Y, ...) {
    Y <- sweep(Y, 2, spread(Y), "/")
    # oscorespls iterates, and by default stops at 8 digits.
    mvr(Y ~ X, ncomp = k, method = method, scale = scaled, tol = 1e-11, maxit = 1000, ...)
  }
  model <- fit(X, Y, validation = "LOO")
  if (scaled && ncol(Y) > 1) {
    squares <- lapply(seq_len(nrow(X)), function(row) {
      held_out <- predict(fit(X[-row, ], Y[-row, ]), X[row, , drop = FALSE])[1, , ]
      (held_out * spread(Y[-row, ]) - Y[row, ])^2
    })
    rmsep <- sqrt(Reduce(`+`, squares) / nrow(X))
  } else {
    rmsep <- matrix(RMSEP(model, "CV", intercept = FALSE)$val, ncol(Y)) * spread(Y)
  }
  list(
    coef = t(matrix(coef(model), ncol(X)) / spread(X)) * spread(Y),
    first_fitted = fitted(model)[1, , k] * spread(Y),
    x_variance_percent = as.vector(explvar(model)),
    loo_rmsep = t(rmsep)
  )
}

for (name in names(amounts)) with(amounts[[name]], {
  for (method in c("kernelpls", "simpls", "svdpc")) for (scaled in c(FALSE, TRUE)) {
    key <- paste(name, method, if (scaled) "scaled" else "unscaled")
    values[[key]] <<- regression(X, Y, k, method, scaled)
    if (method == "kernelpls") {
      nipals <- regression(X, Y, k, "oscorespls", scaled)
      stopifnot(all.equal(nipals, values[[key]], tolerance = 1e-10))
    }
  }
  model <- plsr(Y ~ X, ncomp = k, validation = "LOO", jackknife = TRUE)
  values[[paste(name, "jackknife")]] <<- list(sd = t(matrix(sqrt(var.jack(model)), ncol(X))))
})

for (scaled in c(FALSE, TRUE)) {
  model <- prcomp(classes$wine$X, scale. = scaled, rank. = 3)
  values[[paste("wine prcomp", if (scaled) "scaled" else "unscaled")]] <- list(
    sdev = model$sdev, first_scores = model$x[1:2, ]
  )
}

# No bundled table holds spectra, but the arithmetic is the same for any rows.
values[["wine msc"]] <- with(classes$wine, list(
  last_row = as.vector(predict(msc(X[-nrow(X), ]), X[nrow(X), , drop = FALSE]))
))

# Posteriors near 0 or 1 would agree with almost anything, so keep the most doubtful rows.
doubtful <- function(posterior, y) {
  rows <- order(apply(posterior, 1, max))[1:2]
  wrong <- sum(max.col(posterior, "first") != as.integer(y))
  list(rows = rows - 1, posterior = posterior[rows, ], wrong = wrong)
}

for (name in names(classes)) with(classes[[name]], {
  # CV = TRUE keeps the priors of the whole table, so it equals refitting only if they are fixed.
  equal <- rep(1 / nlevels(y), nlevels(y))
  for (method in c("lda", "qda")) {
    fit <- match.fun(method)
    values[[paste(name, method)]] <<- doubtful(predict(fit(X, y), X)$posterior, y)
    held_out <- fit(X, y, equal, CV = TRUE)$posterior
    # It also gives NaN for a row so far from every class that its densities underflow.
    for (row in which(is.na(held_out[, 1]))) {
      held_out[row, ] <- predict(fit(X[-row, ], y[-row], equal), X[row, , drop = FALSE])$posterior
    }
    values[[paste(name, method, "loo")]] <<- doubtful(held_out, y)
  }
  model <- lda(X, y)
  values[[paste(name, "directions")]] <<- list(
    scaling = model$scaling, svd = model$svd,
    first_scores = predict(model, X)$x[1:2, , drop = FALSE]
  )
})

as_json <- function(entry) jsonlite::toJSON(
  lapply(entry, function(x) if (is.character(x)) jsonlite::unbox(x) else unname(x)), digits = I(12)
)
lines <- sprintf('"%s": %s', names(values), sapply(values, as_json))
cat("{\n", paste(lines, collapse = ",\n"), "\n}\n", sep = "")
