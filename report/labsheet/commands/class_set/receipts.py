"""The course's secret, and the receipts by which a clone knows that versions were handed out.

The ledgers stay out of git. The receipts go in, so they hold neither a name nor an answer.
"""

import hmac
import re
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from labsheet.errors import error
from labsheet.system.cache import write_whole

from .ledger import FOLDER, Entry, Ledger
from .roster import Student

SECRET = f"{FOLDER}/secret.txt"
RECEIPTS = "class-sets.txt"

_HEADING = f"""\
# A line for each version that `labsheet class-set` has made. Commit this file: it stops another
# copy of the course from making other versions. The answers are in {FOLDER}/.
"""


class Receipt(NamedTuple):
    lab: str
    student: str
    issue: int
    attempt: int
    outcome: str
    secret: str

    @classmethod
    def of(cls, lab: str, entry: Entry, secret: str) -> "Receipt":
        who, outcome = _sealed(secret, entry.student.key), _sealed(secret, entry.outcome)
        return cls(lab, who, entry.issue, entry.attempt, outcome, _sealed(secret, ""))


def course_secret(root: Path) -> tuple[str, bool]:
    """The secret, and whether it was made just now."""
    used = {receipt.secret for receipt in _read(root)}
    secret = (root / SECRET).read_text("utf-8-sig").strip() if (root / SECRET).is_file() else ""
    if secret and used <= {_sealed(secret, "")}:
        return secret, False
    if used or any((root / FOLDER).glob("*/*")):
        cause = "is not the secret that made them" if secret else "file is missing"
        raise error(
            f"Versions have been made, but this {cause}, and a new secret would change every "
            f"student's version. Copy {FOLDER}/ from the computer that made them. To start afresh, "
            f"move away that folder and {RECEIPTS}.",
            SECRET,
        )
    write_whole(root / SECRET, f"{(secret := secrets.token_hex(16))}\n".encode())
    (root / SECRET).chmod(0o600)
    return secret, True


def made_elsewhere(
    root: Path, ledger: Ledger, students: list[Student], secret: str
) -> Iterator[tuple[Student | None, Receipt]]:
    """The versions that this ledger lacks, each with its student if the roster has them."""
    known = {_sealed(secret, key): entry.issue for key, entry in ledger.current.items()}
    listed = {_sealed(secret, student.key): student for student in students}
    for receipt in _read(root):
        if receipt.lab == ledger.lab and receipt.issue > known.get(receipt.student, 0):
            yield listed.get(receipt.student), receipt


def write_receipts(root: Path, ledger: Ledger, secret: str) -> None:
    receipts = [receipt for receipt in _read(root) if receipt.lab != ledger.lab]
    receipts += [Receipt.of(ledger.lab, entry, secret) for entry in ledger.current.values()]
    lines = "".join(" ".join(map(str, receipt)) + "\n" for receipt in sorted(receipts))
    write_whole(root / RECEIPTS, (_HEADING + lines).encode())


def _read(root: Path) -> list[Receipt]:
    """Both sides of a merge count."""
    path = root / RECEIPTS
    text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    found = re.findall(r"(?m)^([\w-]+) (\w{12}) (\d+) (\d+) (\w{12}) (\w{12})", text)
    return [Receipt(lab, who, int(n), int(m), what, key) for lab, who, n, m, what, key in found]


def _sealed(secret: str, text: str) -> str:
    return hmac.digest(secret.encode(), f"receipt\0{text}".encode(), "sha256").hex()[:12]
