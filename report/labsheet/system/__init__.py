"""Plumbing: the cache, fingerprints, worker processes and fetched programs."""
