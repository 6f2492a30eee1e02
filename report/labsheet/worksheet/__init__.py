"""Filling a template with results, to give a `Worksheet`."""
