"""`labsheet add`: a small lab to start from, or a finished one on a table."""
