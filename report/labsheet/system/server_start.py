"""Imported first by the workers' server; `server_ready` is imported last."""

import gc

from .pango import load_first

load_first()
gc.disable()  # Imports make next to no garbage, and looking for it is a fifth of their time.
