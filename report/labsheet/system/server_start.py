"""Imported first by the workers' server; `server_ready` is imported last."""

import gc

gc.disable()  # Imports make next to no garbage, and looking for it is a fifth of their time.
