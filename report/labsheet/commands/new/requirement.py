"""How another machine gets this very copy of labsheet. On PyPI, the name is not ours."""

import base64
import csv
import hashlib
import io
import json
import re
import tomllib
import zipfile
from dataclasses import dataclass
from importlib import metadata
from urllib.parse import urlsplit

from labsheet.system.fingerprints import PACKAGE, files_under
from labsheet.system.programs import package_folder

from .starter import CHECKOUT, PACKAGED, starter_files

# A new release of one of these can move a number or a figure, and so fail `labsheet check`.
_COMPUTING = ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy", "statsmodels")


@dataclass(frozen=True)
class Requirement:
    line: str  # For requirements.txt.
    files: dict[str, bytes]  # What the course must hold for that line to work.


def own_requirement() -> Requirement:
    installed = metadata.distribution("labsheet")
    if address := public_address(installed.read_text("direct_url.json")):
        return Requirement(f"labsheet @ {address}", {})
    name = f"vendor/labsheet-{installed.version}-py3-none-any.whl"
    return Requirement(f"./{name}", {name: _wheel(installed)})


def pinned_libraries() -> list[str]:
    # A local label, as in 2.1+mkl, is not on any index.
    return [f"{name}=={metadata.version(name).partition('+')[0]}" for name in _COMPUTING]


def public_address(direct_url: str | None) -> str | None:
    """Where pip got the package, if another machine can fetch it there with no key or password."""
    origin = json.loads(direct_url or "{}")
    url = urlsplit(origin.get("url", ""))
    if url.scheme != "https" or url.username or url.query:
        return None
    address: str = url.geturl()
    if vcs := origin.get("vcs_info"):
        address = f"{vcs['vcs']}+{address}@{vcs['commit_id']}"
    return address + (f"#subdirectory={part}" if (part := origin.get("subdirectory")) else "")


def _wheel(installed: metadata.Distribution) -> bytes:
    """The installed files as a wheel again. No source tree or build tool need be at hand."""
    paths = {f"labsheet/{PACKAGED}/{name}": path for name, path in starter_files().items()}
    for folder in map(package_folder, ("labsheet", "labstats")):
        paths |= {p.relative_to(folder.parent).as_posix(): p for p in files_under(folder)}
    files = {name: path.read_bytes() for name, path in sorted(paths.items())}
    about = f"labsheet-{installed.version}.dist-info"
    licences = [f"licenses/{name}" for name in installed.metadata.get_all("License-File", [])]
    for name in ("WHEEL", "entry_points.txt", *licences):
        files[f"{about}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{about}/METADATA"] = _description(installed).encode()

    record = io.StringIO()
    rows = [(name, _checksum(data), len(data)) for name, data in files.items()]
    csv.writer(record, lineterminator="\n").writerows([*rows, (f"{about}/RECORD", "", "")])
    files[f"{about}/RECORD"] = record.getvalue().encode()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _description(installed: metadata.Distribution) -> str:
    text = installed.read_text("METADATA") or ""
    if (PACKAGE / PACKAGED).is_dir():
        return text
    # An editable install's code moves on, and may need libraries that pip never recorded.
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = "".join(f"Requires-Dist: {line}\n" for line in project["dependencies"])
    return re.sub(r"(?m)(^Requires-Dist: .*\n)+", lambda _: needs, text, count=1)


def _checksum(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
