"""Class sets: a version of a lab for each student."""
