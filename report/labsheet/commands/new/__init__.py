"""`labsheet new`: a course folder."""
