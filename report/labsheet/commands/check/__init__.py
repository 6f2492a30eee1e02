"""The record of a course that `labsheet check` compares it with."""
