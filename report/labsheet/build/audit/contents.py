"""Opening a published file, to see what a reader of it would."""

import gzip
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Iterator
from typing import Any


def pdf_text(document: Any) -> str:
    pages = (page.get_textpage().get_text_range() for page in document)
    return re.sub("[\x02\ufffe]|‐\r\n", "", "\n".join(pages))  # Words hyphenated at a line's end.


def members_of(data: bytes) -> list[tuple[str, bytes]] | None:
    """What an archive holds, or None for any other file."""
    try:
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as zipped:
                return [(name, zipped.read(name)) for name in zipped.namelist()]
        if data.startswith(b"\x1f\x8b"):
            return [("", gzip.decompress(data))]
        if data.startswith((b"BZh", b"\xfd7zXZ")):
            with tarfile.open(fileobj=io.BytesIO(data)) as tar:
                return [(m.name, file.read()) for m in tar if (file := tar.extractfile(m))]
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError):
        pass  # Damaged or locked with a password: searched as it stands.
    return None


def readable(data: bytes) -> str:
    """Text, with JSON's escapes undone so that notebooks and indexes read as they display."""
    text = data.decode(errors="replace").replace("\0", "")  # Without them, UTF-16 reads too.
    try:
        return "\n".join(_strings(json.loads(text))) if text.lstrip()[:1] in "[{" else text
    except ValueError:
        return text


def _strings(tree: Any) -> Iterator[str]:
    if isinstance(tree, dict | list):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from _strings(item)
    else:
        yield str(tree)
