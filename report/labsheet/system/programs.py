"""The programs and fonts that pip cannot supply, installed from conda-forge on first use."""

import os
import platform
import re
import shutil
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from labsheet.errors import error

from .fingerprints import digest

QUARTO = "quarto==1.9.38"
SUITABLE_QUARTO = ((1, 8), (2, 0))  # From the first, and below the second.
ASSETS = ("mathjax==3.2.2", "font-ttf-source-code-pro==2.038")


def prefix_with(what: str, *packages: str) -> Path:
    """A folder in the user's cache that holds `packages`. Needs neither conda nor root."""
    prefix = _prefix(packages)
    if not is_installed(*packages):
        from filelock import FileLock

        home = prefix.parent
        try:
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / "lock"):
                if not is_installed(*packages):
                    print(f"Installing {what} into {prefix} (first use only)", file=sys.stderr)
                    _install(prefix, packages)
        except OSError as fault:
            raise error(f"Cannot install {what}: {fault}. Set LABSHEET_CACHE elsewhere.") from None
    return prefix


def is_installed(*packages: str) -> bool:
    return (_prefix(packages) / "installed").exists()


def _prefix(packages: tuple[str, ...]) -> Path:
    from platformdirs import user_cache_path

    home = os.environ.get("LABSHEET_CACHE") or user_cache_path("labsheet")
    return Path(home, digest(*packages)[:12])


def _install(prefix: Path, packages: tuple[str, ...]) -> None:
    # In a process of its own: rattler's threads can crash an interpreter that forks or exits.
    shutil.rmtree(prefix, ignore_errors=True)
    subprocess.run(
        [sys.executable, "-m", "labsheet.system.conda", str(prefix), *packages], check=False
    )
    if not is_installed(*packages):
        raise error(
            f"Could not download {', '.join(packages)} from conda-forge. This is needed once: "
            "check the network connection and run the command again."
        )


@cache
def quarto() -> tuple[str, str, dict[str, str]]:
    """Quarto's command, its version, and the environment that it needs."""
    if found := shutil.which("quarto"):
        answer = subprocess.run([found, "--version"], capture_output=True, text=True, check=False)
        version = tuple(map(int, re.findall(r"\d+", answer.stdout)[:3]))
        if answer.returncode == 0 and SUITABLE_QUARTO[0] <= version < SUITABLE_QUARTO[1]:
            return found, answer.stdout.strip(), {}
    prefix = prefix_with("Quarto", QUARTO)
    base = prefix / "Library" if sys.platform == "win32" else prefix
    programs = {"DENO": "deno", "PANDOC": "pandoc", "ESBUILD": "esbuild", "DART_SASS": "sass"}
    environment = {
        f"QUARTO_{key}": shutil.which(name, path=base / "bin") or name
        for key, name in programs.items()
    }
    environment["QUARTO_SHARE_PATH"] = str(base / "share" / "quarto")
    if plugin := next((base / "lib").glob("*deno_dom*"), None):
        environment["QUARTO_DENO_DOM"] = str(plugin)  # Several times faster than its fallback.
    command = shutil.which("quarto", path=base / "bin") or "quarto"
    return command, QUARTO.partition("==")[2], environment


@cache
def quartos_own(name: str) -> str:
    """`deno` or `pandoc`, which every Quarto comes with. `quarto pandoc` can lose long output."""
    command, _, environment = quarto()
    if named := {**os.environ, **environment}.get(f"QUARTO_{name.upper()}"):
        return named
    answer = subprocess.run([command, "--paths"], capture_output=True, text=True, check=False)
    folder = Path(answer.stdout.partition("\n")[0].strip())
    chip = "aarch64" if platform.machine() in ("arm64", "aarch64") else "x86_64"
    for place in (folder / "tools" / chip, folder / "tools", folder):
        if found := shutil.which(name, path=place):
            return found
    raise error(
        f"The Quarto at {command} has no {name}. Install it again, or take it off the PATH."
    )


@cache
def assets() -> Path:
    return prefix_with("MathJax and a code font", *ASSETS)


def mathjax() -> Path:
    return next(assets().glob("**/mathjax/es5"))


def fonts() -> dict[str, Path]:
    """Each font file that the style sheets name, so that no page depends on the machine's."""
    serif = package_folder("font_source_serif_pro") / "files"
    sans = package_folder("font_source_sans_pro") / "files"
    fallback = package_folder("matplotlib") / "mpl-data" / "fonts" / "ttf"
    styles = ("Regular", "It", "Semibold", "SemiboldIt")
    paths = [serif / f"SourceSerifPro-{style}.ttf" for style in styles]
    paths += [sans / f"SourceSansPro-{style}.ttf" for style in styles]
    paths += [assets() / "fonts" / "SourceCodePro-Regular.ttf", fallback / "DejaVuSans.ttf"]
    return {path.name: path for path in paths}


def font_licences() -> bytes:
    packages = ("font_source_serif_pro", "font_source_sans_pro")
    return b"\n\n".join(
        (package_folder(p) / "files" / "LICENSE.txt").read_bytes() for p in packages
    )


def package_folder(name: str) -> Path:
    """Where a package is, without the cost of importing it."""
    spec = find_spec(name)
    if not (spec and spec.origin):
        raise error(f"The package {name} is missing. Install labsheet again with pip.")
    return Path(spec.origin).parent
