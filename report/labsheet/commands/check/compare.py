"""The differences between two snapshots that are more than noise between machines."""

import difflib
import io
import json
import math
import re
import statistics
from collections.abc import Iterator
from itertools import product
from typing import Any

from PIL import Image, ImageChops, ImageFilter

from labsheet.lab.values import ABSOLUTE, RELATIVE, Outline

from .record import OUTLINE

BLUR, VISIBLE = 1.5, 40  # Pixels, and levels out of 255: anti-aliasing stays below this.

_DECIMAL = re.compile(r"(\d+\.\d+(?:e[-+]?\d+)?)")


def value_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for path in dict.fromkeys([*new, *old]):
        before, after = old.get(path), new.get(path)
        if path.endswith(OUTLINE):
            if change := _outline_change(before and Outline(*before), after and Outline(*after)):
                yield f"{path.removesuffix(OUTLINE)}{change}"
        elif path not in old:
            yield f"{path} is new: {_brief(after)}"
        elif path not in new:
            yield f"{path} is gone; it was {_brief(before)}"
        elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after) > 8:
            if moved := [
                i for i, pair in enumerate(zip(before, after, strict=True)) if not _same(*pair)
            ]:
                more = f" (and {len(moved) - 1} more of its {len(after)})" if len(moved) > 1 else ""
                old_item, new_item = _brief(before[moved[0]]), _brief(after[moved[0]])
                yield f"{path}[{moved[0]}]: {old_item} → {new_item}{more}"
        elif not _same(before, after):
            yield f"{path}: {_brief(before)} → {_brief(after)}"


def _outline_change(old: Outline | None, new: Outline | None) -> str:
    if not old or not new:
        return " is new, and large" if new else " was large, and is gone or small"
    if (old.digest, old.decimals) != (new.digest, new.decimals):
        return ": its shape, a key, or an item that is not a decimal has changed"
    if not new.decimals:
        return ""
    moves = [abs(a - b) for a, b in zip(old.sums, new.sums, strict=True)]
    # Noise in every item moves all the sums about alike. A change to a few items stands out.
    usual, noise = statistics.median(moves), RELATIVE * math.sqrt(new.decimals / len(moves))
    if usual > 2 * noise or max(moves) > max(2 * RELATIVE, 12 * usual):
        return f": one or more of its {new.decimals:,} decimals have changed"
    return ""


def text_changes(old: str, new: str) -> Iterator[str]:
    before, after = old.splitlines(), new.splitlines()
    for kind, i, i_end, j, j_end in difflib.SequenceMatcher(
        None, before, after, False
    ).get_opcodes():
        removed, added = before[i:i_end], after[j:j_end]
        if kind != "equal" and len(removed) == len(added):
            for line, pair in enumerate(zip(removed, added, strict=True), j + 1):
                if not _same_line(*pair):
                    yield f"line {line}:\n    - {pair[0].strip()}\n    + {pair[1].strip()}"
        elif kind != "equal":
            lines = [
                *(f"- {text.strip()}" for text in removed),
                *(f"+ {text.strip()}" for text in added),
            ]
            yield "\n    ".join([f"line {j + 1}:", *lines])


def picture_change(old: bytes, new: bytes) -> bytes | None:
    """A picture of before, after and their difference, if the eye could tell them apart."""
    if old == new:
        return None
    before, after = (Image.open(io.BytesIO(data)).convert("RGB") for data in (old, new))
    size = (max(before.width, after.width), max(before.height, after.height))
    # A faint edge can move the crop by a pixel or two.
    slack = [
        range(-2, 3) if 0 < abs(a - b) <= 4 else [0]
        for a, b in zip(before.size, after.size, strict=True)
    ]
    soft = _on_page(before, size).filter(ImageFilter.GaussianBlur(BLUR))
    for shift in product(*slack):
        moved = _on_page(after, size, (shift[0], shift[1])).filter(ImageFilter.GaussianBlur(BLUR))
        if max(ImageChops.difference(soft, moved).tobytes()) <= VISIBLE:
            return None
    panels = [_on_page(before, size), _on_page(after, size)]
    panels.append(ImageChops.invert(ImageChops.difference(*panels)))
    sheet = Image.new("RGB", (3 * size[0] + 40, size[1]), "grey")
    for position, panel in enumerate(panels):
        sheet.paste(panel, (position * (size[0] + 20), 0))
    sheet.save(made := io.BytesIO(), "png")
    return made.getvalue()


def _on_page(
    image: Image.Image, size: tuple[int, int], at: tuple[int, int] = (0, 0)
) -> Image.Image:
    page = Image.new("RGB", size, "white")
    page.paste(image, at)
    return page


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return bool(old == new)


def _same_line(old: str, new: str) -> bool:
    before, after = _DECIMAL.split(old), _DECIMAL.split(new)
    return before[::2] == after[::2] and all(map(_same_printed, before[1::2], after[1::2]))


def _same_printed(old: str, new: str) -> bool:
    """Equal within the tolerance, or one apart in the last of six or more digits."""
    digits, _, power = old.partition("e")
    unit = 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))
    long = len(digits.replace(".", "").lstrip("0")) >= 6
    return _same(float(old), float(new)) or (long and abs(float(old) - float(new)) < 1.5 * unit)


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 120 else f"{text[:117]}…"
