# R's answers for lda, qda, knn, roc, histogram, density and summarise.
#
#   Rscript tests/reference/classifiers.R                  # rewrites classifiers.json.gz
#   Rscript tests/reference/classifiers.R 600 wide.json.gz # many more tables, for
#   CLASSIFIERS_REFERENCE=wide.json.gz pytest tests/stats -k against_r
suppressMessages({library(MASS); library(class); library(ROCR); library(jsonlite)})
arguments <- commandArgs(TRUE)
wide <- length(arguments) > 0
count <- if (wide) as.integer(arguments[1]) else 18
output <- if (wide) arguments[2] else "tests/reference/classifiers.json.gz"
set.seed(2024)

# Six kinds of table in turn, with 2 to 5 classes.
simulate <- function(number) {
  kind <- c("plain", "correlated", "badly scaled", "categories", "rare class", "small")[number %% 6 + 1]
  classes <- sample(c(2, 2, 3, 4, 5), 1)
  p <- sample(if (wide) 8 else 4, 1)
  n <- if (kind == "small") classes * (p + 3) else sample(if (wide) 60:600 else 50:80, 1)
  shares <- if (kind == "rare class") c(0.02, rep(1, classes - 1)) else runif(classes, 1, 2)
  y <- sample(c(rep(1:classes, 3), sample(classes, n - 3 * classes, TRUE, shares)))
  x <- matrix(rnorm(n * p), n) + matrix(rnorm(classes * p, sd = 0.7), classes)[y, , drop = FALSE]
  if (kind == "correlated") x <- 0.05 * x + rnorm(n)
  if (kind == "badly scaled") x <- sweep(x + 100, 2, 10^sample(-3:7, p, TRUE), "*")
  table <- data.frame(x = signif(x, if (kind == "plain") 2 else 7))
  if (kind == "categories") {
    table$site <- factor(sample(c("east", "north", "south", "west"), n, TRUE))
    table$sex <- factor(sample(c("F", "M"), n, TRUE))
  }
  table$y <- factor(letters[y])
  list(name = paste(kind, number), formula = "y ~ .", table = table)
}

real <- function(name, formula, table) list(name = name, formula = formula, table = na.omit(table))
tables <- c(lapply(seq_len(count), simulate), list(
  real("iris", "Species ~ .", iris),
  real("mtcars", "cyl ~ mpg * wt + log(hp)", transform(mtcars, cyl = factor(cyl))),
  real("warpbreaks", "tension ~ .", warpbreaks)
))
if (wide) tables <- c(tables, list(
  real("fgl", "type ~ .", fgl), real("Pima", "type ~ .", Pima.te),
  real("crabs", "sp ~ . - index", crabs), real("biopsy", "class ~ .", biopsy[-1]),
  real("cats", "Sex ~ .", cats), real("Cushings", "Type ~ .", Cushings),
  real("painters", "School ~ .", painters), real("survey", "Exer ~ .", survey),
  real("birthwt", "low ~ age + lwt + factor(race) + smoke", transform(birthwt, low = factor(low))),
  real("Cars93", "Type ~ Price + Weight + Origin + Horsepower", Cars93),
  real("synth", "yc ~ .", transform(synth.te, yc = factor(yc))),
  real("infert", "education ~ age + parity + induced", infert),
  real("Boston", "chas ~ .", transform(Boston, chas = factor(chas))),
  real("airquality", "Month ~ .", transform(airquality, Month = factor(Month)))
))

classify <- function(case) {
  table <- droplevels(case$table)
  rownames(table) <- NULL
  formula <- as.formula(case$formula)
  y <- model.response(model.frame(formula, table))
  x <- model.matrix(formula, table)[, -1, drop = FALSE]
  shown <- if (wide) seq_len(nrow(table)) else 1:8
  linear <- function(...) {
    fit <- lda(formula, table, ...)
    answer <- predict(fit, table)
    list(prior = fit$prior, means = fit$means, scaling = fit$scaling, svd = I(fit$svd),
         posterior = answer$posterior[shown, ], scores = answer$x[shown, , drop = FALSE],
         counts = unclass(table(y, answer$class)))
  }
  quadratic <- tryCatch({
    fit <- qda(formula, table)
    list(scaling = aperm(fit$scaling, c(3, 1, 2)), posterior = predict(fit, table)$posterior[shown, ])
  }, error = function(e) NULL)

  # One stream through every call, so that a single extra draw shows in all that follows.
  train <- !duplicated(y) | seq_along(y) %% 2 == 1
  set.seed(1)
  neighbours <- lapply(c(1, 2, 3, 4, 7), function(k) {
    k <- min(k, sum(train))
    answer <- knn(x[train, , drop = FALSE], x[!train, , drop = FALSE], y[train], k, prob = TRUE)
    list(k = k, class = as.integer(answer), share = attr(answer, "prob"))
  })
  after <- runif(1)
  standard <- scale(x, colMeans(x[train, , drop = FALSE]), apply(x[train, , drop = FALSE], 2, sd))
  set.seed(2)
  standardised <- if (all(is.finite(standard))) as.integer(
    knn(standard[train, , drop = FALSE], standard[!train, , drop = FALSE], y[train], 3))

  curve <- prediction(x[, 1], y == levels(y)[1])
  rates <- performance(curve, "tpr", "fpr")
  list(name = case$name, formula = case$formula, table = table,
       levels = lapply(Filter(is.factor, table), levels), columns = I(colnames(x)),
       lda = linear(), lda_equal_priors = linear(prior = rep(1, nlevels(y)) / nlevels(y)),
       qda = quadratic, train = train, knn = neighbours, next_uniform = after,
       knn_standardised = standardised,
       roc = list(event = y == levels(y)[1], score = x[, 1], fpr = rates@x.values[[1]],
                  tpr = rates@y.values[[1]], auc = performance(curve, "auc")@y.values[[1]]))
}

# Distances that differ by about the 1.0001 that counts as a tie, some of them equal.
near_ties <- function(number) {
  x <- 1 + sample(if (number %% 2) 40 else 4000, 40, TRUE) / if (number %% 2) 1e5 else 1e7
  k <- number %% 4 + 1
  answer <- knn(matrix(x), matrix(0), factor(seq_along(x)), k, prob = TRUE)
  list(x = x, k = k, voters = round(1 / attr(answer, "prob")))
}

describe <- function(number) {
  n <- sample(c(2, 3, 7, 30, if (wide) 500 else 60), 1)
  x <- switch(number %% 6 + 1, rnorm(n), round(rnorm(n), 1), rexp(n)^2, rpois(n, 0.3),
              rep(sample(c(0, -3, 0.02, 57, 1e4), 1), n), 2000 + sample(20, n, TRUE))
  x <- signif(x * 10^sample(c(0, 0, -7:5, 12), 1), 7)
  bins <- function(breaks, right) {
    answer <- hist(x, breaks, right = right, plot = FALSE)
    list(asked = breaks, right = right, breaks = answer$breaks, counts = I(answer$counts),
         mids = I(answer$mids), density = I(answer$density))
  }
  smooth <- density(x)
  at <- seq(1, 512, by = 73)
  list(x = x, summary = as.vector(summary(x)), bandwidth = smooth$bw,
       density = list(x = smooth$x[at], y = smooth$y[at]),
       histograms = list(bins("sturges", TRUE), bins("scott", FALSE), bins("fd", TRUE),
                         bins(sample(3, 1), TRUE), bins(sample(4:40, 1), number %% 2 == 0)))
}

# Setosa is a level of the factor but has no rows, and still uses up draws.
unused_level <- function() {
  set.seed(1)
  odd <- seq(51, 150, by = 2)
  as.character(knn(iris[odd, 1:2], iris[odd + 1, 1:2], iris$Species[odd], 2))
}

answers <- list(samples = lapply(seq_len(count * 2), describe),
                near_ties = lapply(seq_len(count), near_ties), tables = lapply(tables, classify),
                unused_level = unused_level())
file <- gzfile(output, "w")
writeLines(toJSON(answers, digits = I(17), auto_unbox = TRUE, dataframe = "columns", null = "null"), file)
close(file)
