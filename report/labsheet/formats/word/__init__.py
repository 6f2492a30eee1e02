"""A worksheet as a Word file, for students who need their own type size."""
