"""Writing files and settings into a course, for the commands that do."""
