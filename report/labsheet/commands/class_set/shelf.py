"""A lab's folder of versions, in which nothing that may have been handed out is overwritten."""

from dataclasses import dataclass
from pathlib import Path

from labsheet.build.aside import keep_copy, keep_out_of_git, set_aside
from labsheet.course.layout import INSTRUCTOR
from labsheet.system.cache import Files, write_whole
from labsheet.system.fingerprints import bytes_state, path_state

from .answer_key import answer_key
from .ledger import FOLDER, Entry, Ledger, files_of
from .receipts import write_receipts
from .roster import Student


@dataclass(frozen=True)
class Shelf:
    root: Path
    ledger: Ledger
    secret: str
    notes: list[str]  # What the user must be told.

    def __post_init__(self) -> None:
        keep_out_of_git(self.root / INSTRUCTOR)
        if not self.ledger.key:  # A key that is older than its ledger.
            self._keep_key()
            self.ledger.key = path_state(self.root / self.ledger.key_file)

    def start_renewal(self, students: list[Student]) -> None:
        """Or go on with one that was interrupted."""
        keys = [student.key for student in students]
        if not set(keys) & set(self.ledger.renewing):
            self._keep_key()
            self.ledger.renewing = keys

    def enter(self, entries: list[Entry]) -> None:
        """The files of any version that one of these replaces move to `earlier/`."""
        ledger, current = self.ledger, self.ledger.current
        for old in filter(None, (current.get(entry.student.key) for entry in entries)):
            for path in (self.root / name for name in files_of(ledger.lab, old.student)):
                if path.is_file():
                    self._keep(f"issue-{old.issue}/{path.parent.name}/{path.name}", path)
                    path.unlink()
        done = {entry.student.key for entry in entries}
        ledger.entries += entries
        ledger.renewing = [key for key in ledger.renewing if key not in done]
        if ledger.entries:
            ledger.write(self.root)
            write_receipts(self.root, ledger, self.secret)

    def put(self, files: Files, replace: bool) -> None:
        present = {name: path_state(self.root / name) for name in files}
        files = {name: data for name, data in files.items() if replace or present[name] == "absent"}
        new = {name: bytes_state(data) for name, data in files.items()}
        made = {(self.ledger.key_file, self.ledger.key)}
        self.notes.extend(set_aside(self.root, {name: present[name] for name in new}, new, made))
        for name, data in files.items():
            write_whole(self.root / name, data)

    def write_key(self) -> None:
        """Only when it has something to add, since the lecturer may have typed marks into it."""
        ledger = self.ledger
        stands = ledger.key_holds == len(ledger.entries) and (self.root / ledger.key_file).exists()
        if ledger.entries and not stands:
            self.put({ledger.key_file: (key := answer_key(ledger))}, replace=True)
            ledger.key, ledger.key_holds = bytes_state(key), len(ledger.entries)
            ledger.write(self.root)

    def _keep_key(self) -> None:
        if (path := self.root / self.ledger.key_file).is_file():
            self.notes.append(f"The key as it was is kept in {self._keep(path.name, path)}.")

    def _keep(self, name: str, path: Path) -> str:
        return keep_copy(self.root, f"{FOLDER}/{self.ledger.lab}/earlier/{name}", path.read_bytes())
