# R's answers for tests/stats/models_in_r.py. Needs bestglm, boot and jsonlite.
#
#   Rscript tests/reference/models.R tests/reference/models.json
#   Rscript tests/reference/models.R wide.json wide    # adds R's own data sets, and more simulations
suppressPackageStartupMessages({
  library(bestglm)
  library(boot)
})
options(warn = -1)
arguments <- commandArgs(trailingOnly = TRUE)
wide <- "wide" %in% arguments

costs <- list(
  squared_error = function(y, p) mean((y - p)^2),
  symmetric = function(y, p) mean((p > 0.5) != y),
  five_to_one = function(y, p) mean(5 * (y == 1 & p <= 1 / 6) + (y == 0 & p > 1 / 6)),
  auc = function(y, p) {
    (sum(rank(p)[y == 1]) - sum(y) * (sum(y) + 1) / 2) / (sum(y) * sum(1 - y))
  }
)

describe_table <- function(data) {
  lapply(data, function(column) {
    if (!is.factor(column)) return(list(values = I(column)))
    list(values = I(as.character(column)), levels = I(levels(column)), ordered = is.ordered(column))
  })
}

describe_fit <- function(formula, data) {
  fit <- glm(as.formula(formula), binomial, data)
  table <- coef(summary(fit))
  first <- head(data[rownames(fit$model), , drop = FALSE], 5)
  list(
    formula = formula, terms = I(names(coef(fit))), aliased = I(names(which(is.na(coef(fit))))),
    estimate = I(table[, 1]), std_error = I(table[, 2]), p = I(table[, 4]),
    deviance = deviance(fit), null_deviance = fit$null.deviance, aic = AIC(fit), bic = BIC(fit),
    df_null = fit$df.null, df_residual = fit$df.residual, iterations = fit$iter,
    converged = fit$converged, deviance_residual_quartiles = I(quantile(residuals(fit))),
    first_rows = I(match(rownames(first), rownames(data)) - 1),
    first_probabilities = I(predict(fit, first, type = "response"))
  )
}

describe_cv <- function(k, seed, data, which = names(costs)) {
  fit <- glm(y ~ ., binomial, data)
  deltas <- lapply(costs[which], function(cost) {
    set.seed(seed)
    tryCatch(I(cv.glm(data, fit, cost, k)$delta), error = function(error) conditionMessage(error))
  })
  list(k = k, seed = seed, deltas = deltas)
}

fit_terms <- function(terms, data) glm(reformulate(c("1", terms), "y"), binomial, data)

bestglm_subsets <- function(data, criterion) {
  predictors <- setdiff(names(data), "y")
  table <- suppressMessages(bestglm(data[c(predictors, "y")], binomial, IC = criterion))$Subsets
  list(
    predictors = lapply(seq_len(nrow(table)), function(i) I(predictors[unlist(table[i, predictors])])),
    loglik = I(table$logLikelihood), criterion = I(table[[criterion]])
  )
}

# The whole path of single additions or deletions; step() itself stops at the first minimum.
greedy_subsets <- function(data, forward) {
  all <- setdiff(names(data), "y")
  path <- list(if (forward) character() else all)
  for (i in seq_along(all)) {
    now <- path[[i]]
    options <- if (forward) {
      lapply(setdiff(all, now), function(term) intersect(all, c(now, term)))
    } else {
      lapply(now, function(term) setdiff(now, term))
    }
    path[[i + 1]] <- options[[which.min(sapply(options, function(terms) AIC(fit_terms(terms, data))))]]
  }
  if (!forward) path <- rev(path)
  list(
    predictors = lapply(path, I),
    loglik = I(sapply(path, function(terms) as.numeric(logLik(fit_terms(terms, data)))))
  )
}

selection_in_folds <- function(data) {
  set.seed(3)
  fold <- sample(4, nrow(data), replace = TRUE)
  by_fold <- sapply(1:4, function(k) {
    train <- data[fold != k, ]
    test <- data[fold == k, ]
    sapply(bestglm_subsets(train, "AIC")$predictors, function(terms) {
      sum((test$y - predict(fit_terms(terms, train), test, type = "response"))^2)
    })
  })
  I(rowSums(by_fold) / nrow(data))
}

compare <- function(data, formulas = "y ~ .") {
  case <- list(table = describe_table(data), fits = lapply(formulas, describe_fit, data))
  data <- droplevels(na.omit(data))
  n <- nrow(data)
  case$cv <- list(describe_cv(5, 1, data), describe_cv(min(n - 1, 13), 42, data))
  if (n <= 200) case$cv[[3]] <- describe_cv(n, 1, data, c("squared_error", "five_to_one"))
  if (anyNA(coef(glm(y ~ ., binomial, data))) || ncol(data) < 3) return(case)
  case$forward <- greedy_subsets(data, TRUE)
  case$backward <- greedy_subsets(data, FALSE)
  if (ncol(data) <= 11) {
    case$aic <- bestglm_subsets(data, "AIC")
    case$bic <- bestglm_subsets(data, "BIC")
  }
  if (ncol(data) <= 7) case$cv_subsets <- tryCatch(selection_in_folds(data), error = function(e) NULL)
  case
}

simulate <- function(seed, n, p, rho = 0, base = 0, signal = 0.8, levels = c(), units = 1,
                     draw = rnorm) {
  set.seed(seed)
  x <- round(sqrt(1 - rho) * matrix(draw(n * p), n) + sqrt(rho) * rnorm(n), 3)
  log_odds <- base + drop(x %*% (rnorm(p) * signal * rbinom(p, 1, 0.6)))
  data <- setNames(data.frame(signif(sweep(x, 2, rep_len(units, p), "*"), 9)), paste0("x", 1:p))
  for (i in seq_along(levels)) {
    group <- sample(levels[i], n, replace = TRUE, prob = 1 + runif(levels[i]))
    log_odds <- log_odds + rnorm(levels[i], sd = signal / 2)[group]
    data[[paste0("g", i)]] <- factor(letters[group], sample(letters[seq_len(levels[i])]))
  }
  data$y <- rbinom(n, 1, plogis(log_odds))
  data
}

with_extras <- function(data) {
  n <- nrow(data)
  within(data, {
    size <- round(exp(x1), 3)
    count <- rpois(n, 1) %% 3
    flag <- runif(n) < 0.4
    text <- sample(c("b", "B", "a c", "Ab", "\u00e9t\u00e9", "10", "9"), n, replace = TRUE)
    grade <- ordered(sample(5, n, replace = TRUE), labels = c("E", "D", "C", "B", "A"))
  })
}

formulas <- c(
  "y ~ 1", "y ~ .", "y ~ . - x2 - text", "y ~ x1 * x2", "y ~ (x1 + x2 + g1)^2", "y ~ g1 * g2",
  "y ~ x2:x1 + x1 + g2:x2", "y ~ g1:x1", "y ~ g1 / x1", "y ~ g1 + g1:g2", "y ~ g1:g2",
  "y ~ x1 * g1 * flag - x1:g1:flag", "y ~ 0 + g1 + x1 + g2", "y ~ x1 - 1", "y ~ g1:g2 - 1",
  "y ~ x1 + x2 %in% g1", "y ~ log(size) + sqrt(size) + I(x2^2)", "y ~ I(size^(1/3)) + I(-x2^2+x1*2)",
  "y ~ log(size+1, 2) + exp(-x2/10) + abs(x1)", "y ~ poly(x1, 3) + poly(x2, 1)",
  "y ~ poly(size, 2, raw = TRUE) * g2", "y ~ factor(count) + as.factor(flag)", "y ~ scale(x1):x2",
  "y ~ relevel(g1, ref = \"b\") + I(x1 > 0)", "y ~ ifelse(x1 > 0, x1, 0) + I(count == 1)",
  "y ~ I(x1 > 0 & x2 < 0.5) + I(!flag | count %in% c(0, 2))", "y ~ factor(count, levels = c(2, 0, 1))",
  "I(x1 > 0) ~ x2 + y", "factor(y) ~ grade * x1", "y ~ x1 + I(2 * x1) + x2"
)

gappy <- simulate(8, 90, 3, levels = 3)
gappy$x2[c(1, 7, 30)] <- NA
gappy$g1[c(7, 55)] <- NA
years <- transform(simulate(9, 120, 2), year = rep(1990:2009, 6))
years <- transform(years, squared = year^2, cubed = year^3)
rare_level <- simulate(10, 100, 2, levels = 4)
rare_level$y[rare_level$g1 == "a"] <- 0

cases <- list(
  formulas = list(table = describe_table(d <- with_extras(simulate(1, 240, 2, levels = 3:2))),
                  fits = lapply(formulas, describe_fit, d)),
  categories = compare(simulate(2, 150, 3, levels = c(2, 4, 6))),
  rare_class = compare(simulate(3, 300, 3, base = -3, signal = 0.5)),
  small = compare(simulate(4, 27, 2, signal = 0.5)),
  correlated = compare(simulate(5, 100, 9, rho = 0.97)),
  badly_scaled = compare(simulate(6, 80, 5, units = c(1e-7, 1, 1e8, 1e3, 1e-3))),
  heavy_tails = compare(simulate(7, 120, 4, signal = 0.3, draw = function(n) rt(n, 2))),
  missing = compare(gappy, c("y ~ .", "y ~ . - x2", "y ~ x1", "y ~ scale(x2) + x1")),
  nearly_collinear = compare(years),
  quasi_separated = compare(rare_level),
  aliased = compare(transform(simulate(11, 60, 3), one = 1, sum = x1 + x2))
)

if (wide) {
  real <- function(name, package, event, drop = c()) {
    found <- new.env()
    data(list = name, package = package, envir = found)
    table <- as.data.frame(found[[name]])
    event <- substitute(event)
    y <- as.integer(eval(event, table))
    table <- table[setdiff(names(table), c(all.vars(event), drop))]
    names(table) <- make.names(sub("^y$", "y0", names(table)))
    compare(cbind(table, y = y))
  }
  cases <- c(cases, list(
    birthwt = real("birthwt", "MASS", low, "bwt"), pima = real("Pima.tr2", "MASS", type == "Yes"),
    biopsy = real("biopsy", "MASS", class == "malignant", "ID"),
    crabs = real("crabs", "MASS", sex == "M", "index"), cats = real("cats", "MASS", Sex == "M"),
    boston = real("Boston", "MASS", medv > 25), survey = real("survey", "MASS", Sex == "Male"),
    melanoma = real("Melanoma", "MASS", status == 1), quine = real("quine", "MASS", Days > 10),
    bacteria = real("bacteria", "MASS", y == "y", c("ID", "ap", "hilo")),
    glass = real("fgl", "MASS", type == "WinF"), crime = real("UScrime", "MASS", So),
    aids = real("Aids2", "MASS", status == "D", "death"), nodal = real("nodal", "boot", r),
    urine = real("urine", "boot", r), remission = real("remission", "boot", r),
    heart = real("SAheart", "bestglm", chd), prostate = real("zprostate", "bestglm", svi > 0),
    mtcars = real("mtcars", "datasets", am), iris = real("iris", "datasets", Species == "virginica"),
    infert = real("infert", "datasets", case), esoph = real("esoph", "datasets", ncases > 0),
    quakes = real("quakes", "datasets", mag > 5), swiss = real("swiss", "datasets", Catholic > 50),
    air = real("airquality", "datasets", Ozone > 60), longley = real("longley", "datasets", Armed.Forces > 260)
  ))
  for (seed in 101:220) {
    set.seed(seed)
    cases[[paste0("simulated_", seed)]] <- tryCatch(compare(simulate(
      seed, n = sample(c(30, 60, 150, 400, 1500), 1), p = sample(2:7, 1),
      rho = sample(c(0, 0.5, 0.95, 0.999), 1), base = sample(c(0, 0, -1.5, -3), 1),
      signal = sample(c(0, 0.3, 1, 2), 1), levels = sample(2:7, sample(0:2, 1)),
      units = 10^sample(-6:6, 7), draw = sample(c(rnorm, rexp, function(n) rt(n, 2)), 1)[[1]]
    )), error = function(error) NULL)
  }
}

draws <- function(seed) {
  set.seed(seed)
  list(
    seed = seed, uniform = runif(3), dice = sample(6, 8, TRUE), shuffle = sample(17),
    normal = rnorm(3, 10, 2), one = I(sample(1, 2, TRUE)), few = sample(70000, 4),
    last_of_many = tail(sample(66000), 3), items = sample(c("a", "b", "c"), 2),
    huge = sample(2e7, 3), huger = sample(2^40, 2, TRUE), after = runif(2, -1, 1)
  )
}

answers <- list(r = R.version.string, draws = lapply(c(0, 1, -7, 2147483647), draws), cases = cases)
jsonlite::write_json(answers, arguments[1], auto_unbox = TRUE, digits = I(15), na = "null")
