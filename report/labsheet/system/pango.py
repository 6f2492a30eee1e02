"""The Pango library, with which WeasyPrint sets text: the machine's, or else conda-forge's."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from .programs import is_installed, prefix_with

PACKAGE = "pango>=1.56,<2"
FOLDER = "LABSHEET_PANGO"  # The variable that tells a worker where conda-forge's is.

_NEEDED = ("libpangoft2-1.0.so.0", "libharfbuzz-subset.so.0")


@cache
def environment() -> dict[str, str]:
    """What a worker needs in order to print. Only Linux has a Pango that Python finds unaided."""
    if _is_native():
        return {}
    prefix = prefix_with("Pango", PACKAGE)
    return {FOLDER: str(prefix / ("Library/bin" if sys.platform == "win32" else "lib"))}


def is_at_hand() -> bool:
    """Whether `environment` would fetch nothing."""
    return _is_native() or is_installed(PACKAGE)


def load_first() -> None:
    """Before NumPy brings in the machine's C++ library, which may be too old for conda-forge's."""
    for path in Path(os.environ[FOLDER]).glob("libstdc++.so.6") if FOLDER in os.environ else ():
        ctypes.CDLL(str(path))


@contextmanager
def within_reach() -> Iterator[None]:
    """For importing WeasyPrint, which asks for each library by a bare name."""
    if not (found := os.environ.get(FOLDER) or environment().get(FOLDER)):
        yield
        return
    from cffi import FFI

    folder, dlopen = Path(found), FFI.dlopen
    os.environ["WEASYPRINT_DLL_DIRECTORIES"] = str(folder)

    def from_folder(ffi: Any, name: str, flags: int = 0) -> Any:
        # The same name, with whatever prefix and ending this system gives a library.
        pattern = re.compile(rf"(lib)?{re.escape(name)}(\.so\.\d+|(\.\d+)?\.dylib|(-\d+)?\.dll)?")
        for path in sorted(folder.iterdir()):
            if pattern.fullmatch(path.name):
                return dlopen(ffi, str(path), flags)
        raise OSError(f"{folder} has no library {name}")

    FFI.dlopen = from_folder
    try:
        yield
    finally:
        FFI.dlopen = dlopen


@cache
def _is_native() -> bool:
    return sys.platform == "linux" and all(map(_loads, _NEEDED))


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True
