"""A font for every letter on the paper, and none of them the machine's."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from fontTools.ttLib import TTFont
from fontTools.unicodedata import script, script_name

from labsheet.errors import CourseError
from labsheet.system import programs

# Each is fetched when a page first needs it.
_SCRIPTS = ("fonts for other scripts", "font-ttf-noto==20201206")
_EAST_ASIAN = ("Chinese, Japanese and Korean fonts", "font-ttf-noto-cjk==2.004")
_EMOJI = ("a font of emoji", "font-ttf-noto-emoji==2.034")

EMOJI = "NotoColorEmoji.ttf"
_REGIONS = {"ja": "jp", "ko": "kr", "zh-tw": "tc", "zh-hant": "tc", "zh-hk": "hk"}


def further_fonts(text: str, language: str) -> tuple[dict[Path, set[str]], list[str]]:
    """The fonts that `text` needs beyond our usual ones, and for what; and what no font has."""
    wanted = set(filter(_is_unusual, set(text)))
    for name in ("SourceSerifPro-Regular.ttf", "DejaVuSans.ttf"):
        wanted -= _letters_of(programs.fonts()[name]) if wanted else set()
    fonts, tried = {}, set()
    for letter in sorted(wanted):
        for candidate in _candidates(letter, language):
            if letter in wanted and candidate not in tried:
                tried.add(candidate)
                for path in _fetched(*candidate):
                    if found := wanted & _letters_of(path):
                        fonts[path], wanted = found, wanted - found
    return fonts, sorted(wanted)


def font_faces(paths: Iterable[Path]) -> str:
    rule = '@font-face {{ font-family: "Labsheet {0.stem}"; src: url({0.name}); }}\n'
    return "".join(map(rule.format, paths))


def font_configuration(own_style: str) -> Any:
    """A course whose own style sheet chooses a typeface may mean one of the machine's."""
    from weasyprint.text.fonts import FontConfiguration

    saved = dict(os.environ)
    if "font-family" not in own_style and "font:" not in own_style:
        os.environ["FONTCONFIG_FILE"] = str(Path(__file__).with_name("fonts.conf"))
    try:
        return FontConfiguration()
    finally:
        os.environ.clear()
        os.environ.update(saved)


def _is_unusual(letter: str) -> bool:
    """Beyond Latin-1, which all our fonts have, and not one of those that need no glyph."""
    if letter < "\x7f" or "\xa0" <= letter <= "\xff":
        return False
    chooses_a_form = "\ufe00" <= letter <= "\ufe0f"
    return not (chooses_a_form or unicodedata.category(letter) in ("Cf", "Zs", "Zl", "Zp"))


def _candidates(letter: str, language: str) -> Iterator[tuple[tuple[str, str], str]]:
    code, kind = script(letter), unicodedata.category(letter)
    if kind in ("Co", "Cc"):  # For private use, or a control: no font can know what is meant.
        return
    if code not in ("Zyyy", "Zinh", "Zzzz", "Hani", "Hira", "Kana", "Hang", "Bopo"):
        name = "" if code in ("Latn", "Grek", "Cyrl") else script_name(code).replace(" ", "")
        yield _SCRIPTS, f"NotoS*[sf]{name}-VF.ttf"
        return
    if kind in ("So", "Sk", "Me", "Cn"):
        yield _EMOJI, EMOJI
    if (unicodedata.east_asian_width(letter) in "WFH" and letter < "\U0001f000") or code == "Hani":
        tag = language.lower()
        region = next((region for start, region in _REGIONS.items() if tag.startswith(start)), "sc")
        yield _EAST_ASIAN, f"NotoSansCJK{region}-VF.ttf"
    for name in ("", "Math", "Symbols", "Symbols2"):
        yield _SCRIPTS, f"NotoSans{name}-VF.ttf"


def _fetched(package: tuple[str, str], pattern: str) -> list[Path]:
    try:
        return sorted((programs.prefix_with(*package) / "fonts").glob(pattern), reverse=True)
    except CourseError:  # Without the network the letters are reported, and the rest is printed.
        return []


@cache
def _letters_of(font: Path) -> frozenset[str]:
    with TTFont(font, lazy=True) as opened:
        return frozenset(map(chr, opened.getBestCmap()))
