"""The stored results of one homework: a JSON file for each student.

``gradebook.json`` names the format and the homework, and holds the roster.
``records/*.json`` each hold a `Record`, and ``files/`` holds what was handed in.
Format 1 lacks the roster, the files and some fields, which take their defaults. Every
later release must read both. Marks given by hand are not here, but in their sheets.
"""

import hashlib
import json
import re
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from .. import HomeworkError
from ..downloads.layouts import Owner
from ..downloads.roster import Person
from ..files import write_whole

FORMAT = 2
ABSENT = "nothing was handed in"


@dataclass
class Result:
    """The automatic result of a question. `score` is None until a person marks it."""

    score: float | None
    messages: list[str] = field(default_factory=list)
    hidden_passed: int = 0
    hidden_total: int = 0
    # The captions of the hidden tests that failed.
    lost: list[str] = field(default_factory=list)


@dataclass
class ShownCell:
    """One of the student's cells and what it gave, for the marker and the student."""

    question: str
    source: str
    is_code: bool
    attachments: dict[str, str]
    text: str
    error: str
    pictures: list[str]
    # The outputs that were saved in the notebook, each a dictionary by MIME type.
    saved: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Upload:
    """The notebook that counts: its copy in ``files/``, and how it came."""

    stored: str = ""
    system: str = ""
    order: float = 0
    modified: float = 0
    late: bool = False
    alone: bool = False
    prefix: str = ""


@dataclass
class Record:
    """One student's result. `fault` says why there is none, if there is none."""

    student: str
    name: str
    id: str
    fault: str = ""
    file: str = ""
    # Remarks on the files handed in, and on how their code ran.
    file_notes: list[str] = field(default_factory=list)
    run_notes: list[str] = field(default_factory=list)
    resubmitted: bool = False
    # Digests of what the result depends on, which say when it is out of date.
    work_digest: str = ""
    master_digest: str = ""
    limits: str = ""
    results: dict[str, Result] = field(default_factory=dict)
    cells: list[ShownCell] = field(default_factory=list)
    system: str = ""
    email: str = ""
    partner: str = ""
    upload: Upload = field(default_factory=Upload)
    # The copies in files/ of every notebook seen, and of the other files by name.
    seen: list[str] = field(default_factory=list)
    others: dict[str, str] = field(default_factory=dict)
    # Why the last file offered did not replace the work.
    kept: str = ""
    # The questions that the notebook words as an earlier release did.
    reworded: list[str] = field(default_factory=list)

    @property
    def owner(self) -> Owner:
        return Owner(self.name, self.id, self.system, self.email)


class Gradebook:
    """The folder given as ``--out``."""

    def __init__(self, folder: Path, homework: str | None = None) -> None:
        """Open a homework's gradebook, or with no name one that must exist."""
        self.folder = folder
        self._index = folder / "gradebook.json"
        self.header: dict[str, Any] = {"format": FORMAT, "homework": homework}
        if self._index.exists():
            try:
                self.header = json.loads(self._index.read_bytes())
                stored_format, stored = self.header["format"], self.header["homework"]
            except (ValueError, KeyError, TypeError):
                raise HomeworkError(f"{self._index} is damaged") from None
            if stored_format not in (1, FORMAT):
                raise HomeworkError(
                    f"{folder} is in format {stored_format}, from a later release "
                    "of lecture-code; upgrade the package to open it"
                )
            if homework not in (None, stored):
                raise HomeworkError(
                    f"{folder} holds the marks of {stored}; "
                    f"give {homework} a folder of its own with --out"
                )
        elif homework is None:
            raise HomeworkError(f"{folder} is no gradebook: `homework grade` makes one")
        # A browser keeps unsent marks under this, apart from any other class's.
        self.header.setdefault("id", uuid.uuid4().hex)

    @property
    def homework(self) -> str:
        return self.header["homework"]

    @property
    def roster(self) -> list[Person]:
        people = self.header.get("roster", [])
        return [Person(**{**p, "aliases": tuple(p["aliases"])}) for p in people]

    def set_roster(self, people: Iterable[Person]) -> None:
        self.header["roster"] = [asdict(person) for person in people]

    def keep(self, data: bytes, name: str) -> str:
        """Store a copy of a file, and return the copy's name."""
        suffix = re.sub(r"\W", "", Path(name).suffix.lower())[:8]
        stored = f"{hashlib.sha256(data).hexdigest()[:24]}.{suffix or 'bin'}"
        write_whole(self.file(stored), data)
        return stored

    def file(self, stored: str) -> Path:
        return self.folder / "files" / stored

    def other_files(self, record: Record) -> dict[str, Path]:
        return {name: self.file(stored) for name, stored in record.others.items()}

    def save_header(self) -> None:
        self.header["format"] = FORMAT
        write_whole(self._index, json.dumps(self.header, indent=1) + "\n")

    def save(self, record: Record) -> None:
        write_whole(self._path(record.student), json.dumps(asdict(record)))

    def find(self, student: str) -> Record | None:
        path = self._path(student)
        return _load(path) if path.exists() else None

    def records(self) -> Iterator[Record]:
        """Give every record, one at a time, since each holds pictures."""
        return map(_load, sorted((self.folder / "records").glob("*.json")))

    def briefs(self) -> list[Record]:
        """Return every record without its cells."""
        return [replace(record, cells=[]) for record in self.records()]

    def _path(self, student: str) -> Path:
        return self.folder / "records" / f"{file_stem(student, unique=True)}.json"


def file_stem(student: str, *, unique: bool) -> str:
    """Return a student's label in a form that any file system takes."""
    stem = re.sub(r"[^\w-]+", "_", student).strip("_-")[:50]
    if unique or not stem:
        stem += "_" + hashlib.sha256(student.encode()).hexdigest()[:8]
    return stem


def _load(path: Path) -> Record:
    try:
        record = Record(**(stored := json.loads(path.read_bytes())))
        record.results = {q: Result(**r) for q, r in stored["results"].items()}
        record.cells = [ShownCell(**cell) for cell in stored["cells"]]
        record.upload = Upload(**stored.get("upload", {}))
    except (ValueError, KeyError, TypeError):
        raise HomeworkError(
            f"{path} is damaged; delete it and grade that student again"
        ) from None
    return record
