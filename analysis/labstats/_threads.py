"""Keeping linear algebra on one thread.

The models multiply many small matrices. A second thread gains little on an idle machine, and on a
busy one the threads wait for each other, which makes a fit up to ten times slower.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def on_one_thread(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with _blas().limit(limits=1):
            return function(*args, **kwargs)

    return limited
