"""Imported last by the workers' server, after the libraries that the workers share."""

import gc

from .fingerprints import libraries

# The versions that are in memory. During a long preview, those on disk may have moved on.
LIBRARIES = libraries()

# Otherwise every worker's collections walk, and so copy, all that was imported.
gc.freeze()
gc.enable()
