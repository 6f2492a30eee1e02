"""Deciding what goes into a notebook and its pack: `cells`, then `files`."""
