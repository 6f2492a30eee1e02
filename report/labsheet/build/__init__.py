"""The pipeline from a course to its site, with the audit and the swap."""
