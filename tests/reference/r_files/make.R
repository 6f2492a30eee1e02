# Files as R writes them, for the tests of read_table. Run in this folder: Rscript make.R
people <- data.frame(
  name = c("Zoë", "None", NA),
  age = c(31L, NA, 45L),
  visits = 1:3,
  height = c(1.625, 0.1 + 0.2, NA),
  smoker = c(TRUE, NA, FALSE),
  size = factor(c("small", NA, "large"), c("small", "medium", "large"), ordered = TRUE),
  seen = as.Date(c("2024-03-15", NA, "1969-12-31")),
  at = as.POSIXct(c("2024-03-15 09:30", "2024-07-01 12:00", NA), tz = "Europe/Paris")
)
cars <- head(mtcars[c("mpg", "cyl", "wt")], 4)
saveRDS(people, "people.rds")
saveRDS(structure(people, class = c("tbl_df", "tbl", "data.frame")), "tibble.rds", compress = "xz")
saveRDS(1:3, "vector.rds")
note <- "not a table"
save(cars, note, file = "cars.rda", version = 2, compress = "bzip2")
save(cars, people, file = "both.RData")
write.csv(cars, "write_csv.csv")
write.csv2(cars, "write_csv2.csv")
write.table(cars, "write_table.txt")
write.table(cars, "write_table.tsv", sep = "\t", quote = FALSE)
