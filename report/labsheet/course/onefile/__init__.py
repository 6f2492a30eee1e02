"""A lab in one file, a notebook, a `.qmd` or a percent script, read as steps and a template."""
