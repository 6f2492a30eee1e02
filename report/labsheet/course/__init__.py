"""A course as its author wrote it: settings, layout, release, and each lab's sources."""
