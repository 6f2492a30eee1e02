"""Filling a template with results, to give one edition of a worksheet."""
