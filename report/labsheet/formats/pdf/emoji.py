"""Emoji as small pictures. Their font is one of bitmaps, which PDF/UA does not allow for."""

import io
import re
import unicodedata
from base64 import b64encode
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from labsheet.system.dom import Element, make

_PIXELS = 109  # The one size that the font has.


def draw_emoji(root: Element, letters: set[str], font: Path) -> None:
    """Each of `letters` in the text, along with what joins it or changes its colour."""
    one = f"[{re.escape(''.join(sorted(letters)))}]"
    flag, joined = "[\U0001f1e6-\U0001f1ff]{2}", "\ufe0f|[\U0001f3fb-\U0001f3ff]|\u200d."
    pattern = re.compile(f"({flag}|[#*0-9]\ufe0f?\u20e3|{one}(?:{joined})*)")
    for text in root.xpath(".//text()"):
        first, *rest = pattern.split(text)
        if not rest:
            continue
        holder = text.getparent()
        setattr(holder, "tail" if text.is_tail else "text", first)
        for emoji, after in reversed(list(zip(rest[::2], rest[1::2], strict=True))):
            name = unicodedata.name(emoji[0], emoji).lower()
            image = make("img", "ls-emoji", src=_picture(emoji, font), alt=name)
            if text.is_tail:
                holder.getparent().insert(holder.getparent().index(holder) + 1, image)
            else:
                holder.insert(0, image)
            image.tail = after


@cache
def _picture(emoji: str, path: Path) -> str:
    font = ImageFont.truetype(path, _PIXELS)
    image = Image.new("RGBA", (max(round(font.getlength(emoji)), 1), 128), (255, 255, 255, 0))
    ImageDraw.Draw(image).text((0, 0), emoji, font=font, embedded_color=True)
    image.save(png := io.BytesIO(), "png")
    return f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
