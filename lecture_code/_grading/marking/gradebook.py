"""The stored results of one homework: a JSON file for each student.

Format 1 is ``gradebook.json``, which names the format and the homework, and
``records/*.json``, each the fields of a `Record`. Every later release must read it.
Marks given by hand are not here: they live in ``marks.csv`` alone.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .. import HomeworkError
from ..downloads.submissions import Submission
from ..files import write_whole

FORMAT = 1


@dataclass
class Result:
    """The automatic result of a question. `score` is None until a person marks it."""

    score: float | None
    messages: list[str] = field(default_factory=list)
    hidden_passed: int = 0
    hidden_total: int = 0


@dataclass
class ShownCell:
    """One of the student's cells and what it gave, for the feedback page."""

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


class Gradebook:
    """The folder given as ``--out``."""

    def __init__(self, folder: Path, homework: str) -> None:
        self.folder = folder
        self._index = folder / "gradebook.json"
        self.header = {"format": FORMAT, "homework": homework}
        if self._index.exists():
            try:
                self.header = json.loads(self._index.read_bytes())
                stored_format, stored = self.header["format"], self.header["homework"]
            except (ValueError, KeyError, TypeError):
                raise HomeworkError(f"{self._index} is damaged") from None
            if stored_format != FORMAT:
                raise HomeworkError(
                    f"{folder} is in format {stored_format}, from a later release "
                    "of lecture-code; upgrade the package to open it"
                )
            if stored != homework:
                raise HomeworkError(
                    f"{folder} holds the marks of {stored}; "
                    f"give {homework} a folder of its own with --out"
                )

    def save_header(self) -> None:
        write_whole(self._index, json.dumps(self.header, indent=1) + "\n")

    def save(self, record: Record) -> None:
        write_whole(self._path(record.student), json.dumps(asdict(record)))

    def find(self, student: str) -> Record | None:
        path = self._path(student)
        return _load(path) if path.exists() else None

    def records(self) -> Iterator[Record]:
        """Give every record, one at a time, since each holds pictures."""
        return map(_load, sorted((self.folder / "records").glob("*.json")))

    def labels(self, submissions: list[Submission]) -> list[str]:
        """Return what each student is called in the sheets. A label never changes.

        It is the student's name, with their number if another has the same name.
        """
        known = [(r.student, r.name, r.id) for r in self.records()]
        exact = {(name, number): label for label, name, number in known}
        namesakes = Counter(submission.name for submission in submissions)
        used = {label for label, _, _ in known}
        labels: list[str] = []
        for new in submissions:
            same = [
                label
                for label, name, number in known
                if name == new.name and not (number and new.id)
            ]
            if (new.name, new.id) in exact:
                label = exact[new.name, new.id]
            elif len(same) == 1 and namesakes[new.name] == 1:
                label = same[0]
            elif new.id and (namesakes[new.name] > 1 or new.name in used):
                label = f"{new.name} ({new.id})"
            else:
                label = new.name
            labels.append(label)
        for label, count in Counter(labels).items():
            if count > 1:
                raise HomeworkError(
                    f"two submissions may both be {label}'s; "
                    "put them in one folder, or rename one"
                )
        return labels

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
    except (ValueError, KeyError, TypeError):
        raise HomeworkError(
            f"{path} is damaged; delete it and grade that student again"
        ) from None
    return record
