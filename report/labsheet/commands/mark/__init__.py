"""`labsheet mark`: from the notebooks that come back to marks, feedback and a gradebook."""
