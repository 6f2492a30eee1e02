"""Imported first by the workers' server; `server_ready` is imported last."""

import atexit
import gc
import os
import signal

from .pango import load_first

# Last of all. Taking its libraries apart would hold up whoever reads the command's output.
atexit.register(os._exit, 0)
signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command, which then ends this.
load_first()
gc.disable()  # Imports make next to no garbage, and looking for it is a fifth of their time.
