# R's side of bench/kernels.py: prints each job's name and its elapsed seconds, one job a line.
# Usage: Rscript kernels.R WEEKLY_CSV CREDIT_CSV, both already coded by kernels.py.
suppressPackageStartupMessages({
  library(bestglm)
  library(boot)
})
paths <- commandArgs(trailingOnly = TRUE)
weekly <- read.csv(paths[1])
credit <- read.csv(paths[2])
categories <- c("SEX", "EDUCATION", "MARRIAGE")
credit[categories] <- lapply(credit[categories], factor)
ten <- credit[c("LIMIT_BAL", "AGE", "PAY_0", paste0("PAY_", 2:6), "BILL_AMT1", "BILL_AMT2", "default")]

report <- function(name, job) {
  gc()
  started <- Sys.time()
  suppressWarnings(suppressMessages(job))
  cat(name, as.numeric(Sys.time() - started, units = "secs"), "\n")
}

set.seed(5)
fold <- sample(10, nrow(weekly), replace = TRUE)
report("weekly_subsets", lapply(1:10, function(k) {
  bestglm(weekly[fold != k, ], family = binomial, IC = "AIC")
}))
report("credit_subsets", bestglm(ten, family = binomial, IC = "AIC"))
report("ten_fold", cv.glm(credit, glm(default ~ ., binomial, credit), K = 10))
report("leave_one_out", cv.glm(weekly, glm(Direction ~ ., binomial, weekly), K = nrow(weekly)))
