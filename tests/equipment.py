"""The programs that the tests use. `make test` runs this file first, to fetch what is missing."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from labsheet.formats.pdf.fonts import further_fonts
from labsheet.system import pango, programs

AXE = "axe-core@4.11.0"
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def chromium():
    """The installed Chromium, or None for Playwright's own."""
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)


def launch_browser(playwright):
    return playwright.chromium.launch(executable_path=chromium(), args=QUIET_CHROMIUM)


def firefox():
    return programs.prefix_with("Firefox and its WebDriver", "firefox", "geckodriver")


def run_from(prefix, program, *arguments, **options):
    """Run a program of a conda-forge prefix, with its own Java or Node first on the path."""
    environment = {**os.environ, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("JAVA_HOME", None)
    command = [prefix / "bin" / program, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, **options)


def verapdf():
    return programs.prefix_with("veraPDF", "verapdf")


def pdf_ua_verdicts(*pdfs):
    """PASS or FAIL for each, and a further FAIL with its clause for each rule that it breaks."""
    said = run_from(verapdf(), "verapdf", "-f", "ua1", "--format", "text", "-v", *pdfs).stdout
    return [
        line.strip() if "FAIL" in line else line.split()[0] for line in said.splitlines() if line
    ]


def axe():
    node = programs.prefix_with("Node.js, to fetch axe-core", "nodejs")
    archive = node / f"{AXE.replace('@', '-')}.tgz"
    if not archive.exists():
        run_from(node, "npm", "pack", AXE, cwd=node, check=True)
    with tarfile.open(archive) as package:
        return package.extractfile("package/axe.min.js").read().decode()


def oldest_quarto():
    """The environment in which labsheet finds the oldest Quarto that it accepts on the PATH."""
    prefix = programs.prefix_with("Quarto 1.8", "quarto==1.8.27")
    tools = {"DENO": "deno", "PANDOC": "pandoc", "ESBUILD": "esbuild", "DART_SASS": "sass"}
    # As conda's activation would set them.
    own = {f"QUARTO_{key}": str(prefix / "bin" / name) for key, name in tools.items()}
    own["QUARTO_SHARE_PATH"] = str(prefix / "share" / "quarto")
    own["QUARTO_DENO_DOM"] = str(next((prefix / "lib").glob("*deno_dom*")))
    return {**os.environ, **own, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def git():
    if not shutil.which("git"):
        sys.exit("The tests of publishing need git. Install it and run them again.")


def _install_system_packages():
    """Chromium brings Pango along, which WeasyPrint needs, and the libraries that Firefox does."""
    if chromium() and shutil.which("chromedriver"):
        return
    if shutil.which("apt-get") and os.geteuid() == 0 and Path("/etc/debian_version").exists():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        packages = ["chromium", "chromium-driver", "libpangoft2-1.0-0", "libharfbuzz-subset0"]
        subprocess.run(["apt-get", "install", "-qqy", *packages], stdout=subprocess.DEVNULL)
    if not chromium():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    git()
    _install_system_packages()
    programs.quarto()
    programs.assets()
    oldest_quarto()
    further_fonts("स🎲", "en")
    programs.prefix_with("Pango", pango.PACKAGE)
    verapdf()
    firefox()
    axe()
