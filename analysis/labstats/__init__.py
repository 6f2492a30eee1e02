"""Statistics for teaching, with R's conventions and R's digits."""
