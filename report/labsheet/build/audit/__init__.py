"""The last guard against a leak: searching the finished site for traces of withheld solutions."""

from .search import leaks
from .traces import RUN, Traces, public_code, secrets_among, traces_of, words_in

__all__ = ["RUN", "Traces", "leaks", "public_code", "secrets_among", "traces_of", "words_in"]
