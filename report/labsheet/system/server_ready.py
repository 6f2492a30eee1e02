"""Imported last by the workers' server: the libraries that this course's workers share."""

import gc
import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from .fingerprints import libraries
from .server import WISHES

with suppress(KeyError, OSError):  # Without these, each worker imports what it needs.
    for name in Path(os.environ.pop(WISHES)).read_text(encoding="utf-8").split():
        with suppress(ImportError):
            import_module(name)

# The versions that are in memory. During a long preview, those on disk may have moved on.
LIBRARIES = libraries()

# Otherwise every worker's collections walk, and so copy, all that was imported.
gc.freeze()
gc.enable()
