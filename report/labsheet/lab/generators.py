"""Random generators: their states, and the code that puts one back into a state."""

import json
import random
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .results import GLOBAL_NUMPY, GLOBAL_PYTHON

# `STATE` stands for the state, as JSON gives it.
_RESTORE = {
    np.random.Generator: "{}.bit_generator.state = STATE",
    np.random.RandomState: "{}.set_state(STATE)",
    random.Random: "{}.setstate((3, tuple(STATE[1]), None))",
}


def seed_globals(entropy: int) -> None:
    """A forked process would otherwise repeat its siblings, and an unseeded lab pass for seeded."""
    np.random.seed(entropy)
    random.seed(entropy)


def states(variables: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Of the global generators, and of those among `names`."""
    found = {
        GLOBAL_NUMPY: _plain(np.random.get_state(legacy=False)),
        GLOBAL_PYTHON: random.getstate(),
    }
    for name in names:
        match variables.get(name):
            case np.random.Generator() as generator:
                found[name] = _plain(generator.bit_generator.state)
            case np.random.RandomState() as generator:
                found[name] = _plain(generator.get_state(legacy=False))
            case random.Random() as generator if type(generator) is random.Random:
                found[name] = generator.getstate()
    return found


def restoring(variables: Mapping[str, Any], name: str, state: Any) -> tuple[str, str]:
    """The code, and the JSON that it needs."""
    if name == GLOBAL_NUMPY:
        code = "import numpy\n" + _RESTORE[np.random.RandomState].format("numpy.random")
    elif name == GLOBAL_PYTHON:  # The lab may use the name `random` for something else.
        code = _RESTORE[random.Random].format('__import__("random")')
    else:
        code = next(c for kind, c in _RESTORE.items() if isinstance(variables[name], kind)).format(
            name
        )
    return code, json.dumps(state)


def _plain(state: Any) -> Any:
    if isinstance(state, dict):
        return {key: _plain(part) for key, part in state.items()}
    return state.tolist() if isinstance(state, np.ndarray) else state
