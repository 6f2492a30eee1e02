"""Writing a course's first files: `labsheet new` and `labsheet add`."""
