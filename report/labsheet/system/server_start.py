"""Imported first by the workers' server; `server_ready` is imported last."""

import atexit
import gc
import os

from .pango import load_first

# Last of all. Taking its libraries apart would hold up whoever reads the command's output.
atexit.register(os._exit, 0)
load_first()
gc.disable()  # Imports make next to no garbage, and looking for it is a fifth of their time.
