"""Running a lab script and keeping what it produced."""
