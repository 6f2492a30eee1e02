"""The style sheets, script and fonts of a course: the package's, then the course's own."""

from pathlib import Path

from labsheet.course.layout import TEMPLATES, read_source
from labsheet.course.settings import Settings
from labsheet.system import programs
from labsheet.system.cache import Files
from labsheet.system.fingerprints import PACKAGE

from . import logo

ASSETS = "site_libs/labsheet"
_SCRIPTS = (
    *(PACKAGE / "formats/theme" / name for name in ("site.js", "checks.js", "search.js")),
    PACKAGE / "quarto/theme/frame.js",
)


def logo_address(name: str) -> str:
    return f"{ASSETS}/logo.{name.rpartition('.')[2].lower()}" if name else ""


def own_files(settings: Settings, *sheets: str) -> list[str]:
    """The course's files that a look depends on."""
    return [*(f"{TEMPLATES}/{sheet}" for sheet in sheets), *filter(None, [settings.logo])]


def shades_of(settings: Settings) -> dict[str, list[int]]:
    colour = _channels(settings.colour)
    accent = _readable(colour, towards=0, on=_mix(colour, 255, 0.93))
    return {
        "accent": accent,
        "accent-on-dark": _readable(colour, towards=255, on=[52, 58, 66]),
        "tint": _mix(accent, 255, 0.94),
        "rule": _mix(accent, 255, 0.7),
    }


def style_sheet(root: Path, settings: Settings, name: str) -> str:
    shades, pale = shades_of(settings), bool(settings.logo) and logo.is_pale(root, settings.logo)
    shades["logo-ground"] = shades["accent"] if pale else [255, 255, 255]
    variables = "".join(f"--{key}: #{bytes(shade).hex()}; " for key, shade in shades.items())
    parts = [
        (PACKAGE / "formats/theme" / part).read_text(encoding="utf-8")
        for part in ("common.css", name)
    ]
    parts += [f":root {{ {variables}--logo-edge: {4 * pale}pt; }}"]
    if name == "screen.css":
        more = ("formats/theme/controls.css", "quarto/theme/frame.css")
        parts += [(PACKAGE / part).read_text(encoding="utf-8") for part in more]
    else:
        parts += [f"@page {{ size: {settings.paper}; }}"]
    if (root / TEMPLATES / name).is_file():
        parts += [read_source(root, f"{TEMPLATES}/{name}")]
    return "\n".join(parts)


def site_assets(root: Path, settings: Settings) -> Files:
    files = {
        name: path.read_bytes() for name, path in programs.fonts().items() if "DejaVu" not in name
    }
    files["font-licences.txt"] = programs.font_licences()
    files["screen.css"] = style_sheet(root, settings, "screen.css").encode()
    scripts = (path.read_text(encoding="utf-8") for path in _SCRIPTS)
    files["site.js"] = "\n".join(['(() => {\n"use strict";', *scripts, "})();\n"]).encode()
    assets = {f"{ASSETS}/{name}": data for name, data in files.items()}
    if settings.logo:
        assets[logo_address(settings.logo)] = (root / settings.logo).read_bytes()
    return assets


def _channels(colour: str) -> list[int]:
    digits = colour[1:] if len(colour) == 7 else "".join(digit * 2 for digit in colour[1:])
    return list(bytes.fromhex(digits))


def _mix(colour: list[int], grey: int, share: float) -> list[int]:
    return [round(channel + (grey - channel) * share) for channel in colour]


def _readable(colour: list[int], towards: int, on: list[int]) -> list[int]:
    """The nearest shade of the course's colour with more than WCAG's contrast of 4.5 to 1."""
    shades = (_mix(colour, towards, step / 50) for step in range(51))
    return next(shade for shade in shades if _contrast(shade, on) >= 5.2)


def _contrast(*colours: list[int]) -> float:
    def linear(channel: int) -> float:
        share = channel / 255
        return share / 12.92 if share <= 0.04045 else float(((share + 0.055) / 1.055) ** 2.4)

    weights = (0.2126, 0.7152, 0.0722)
    lights = [
        sum(w * linear(c) for w, c in zip(weights, colour, strict=True)) for colour in colours
    ]
    return (max(lights) + 0.05) / (min(lights) + 0.05)
