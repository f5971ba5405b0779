"""The outline of a released homework, and finding a student's work by it.

An outline holds nothing that the student's notebook does not. A copy of each travels
in the package, so that ``homework check`` knows the checks as they were released.
"""

import json
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from ..notebook import Cell, Unreadable, digest

RELEASED = Path(__file__).parents[1] / "released"
HIDDEN_MARKER = "BEGIN HIDDEN TESTS"
_ADDED_IMPORT = re.compile(
    r"^(?:import (?!importlib)|from \S+ import ).*", re.MULTILINE
)

Role = Literal["text", "install", "setup", "code", "writing", "check"]


@dataclass(frozen=True)
class Part:
    """A released cell. The roles "code" and "writing" are the student's to fill in."""

    id: str
    role: Role
    question: str
    digest: str
    defines: list[str]
    source: str  # Kept for the cells that grading runs: the set-up and the checks.


@dataclass(frozen=True)
class Outline:
    """A homework as its students receive it."""

    name: str
    parts: list[Part]

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(p.question for p in self.parts if p.question))

    def sources(self, role: Role, question: str | None = None) -> list[str]:
        return [
            part.source
            for part in self.parts
            if part.role == role and question in (None, part.question)
        ]

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n"

    def part_for(self, cell: Cell) -> Part | None:
        """Return the released cell that this one was, by its ids or else its text."""
        for label in cell.labels:
            for part in self.parts:
                if part.id == label:
                    return part
        text = digest(cell.source)
        alike = [part for part in self.parts if part.digest == text]
        if len(alike) == 1:
            return alike[0]
        names = set(functions_in(cell.source)) if cell.is_code else set()
        return next((p for p in self.parts if names.intersection(p.defines)), None)


@dataclass(frozen=True)
class Work:
    """A cell that the student wrote or changed, and the question that it is under."""

    cell: Cell
    question: str
    is_answer: bool


def functions_in(source: str) -> list[str]:
    return re.findall(r"^def +(\w+)", source, flags=re.MULTILINE)


def released_outlines(folder: Path = RELEASED) -> list[Outline]:
    stored = (json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json")))
    return [
        Outline(item["name"], [Part(**part) for part in item["parts"]])
        for item in stored
    ]


def identify(cells: list[Cell], outlines: Collection[Outline]) -> Outline:
    """Return the homework that these cells belong to, whatever the file's name."""
    evidence: Counter[str] = Counter()
    for cell in cells:
        found = [(o.name, part) for o in outlines if (part := o.part_for(cell))]
        if len(found) == 1:
            name, part = found[0]
            # One function with a familiar name is not enough; one answer cell is.
            evidence[name] += 2 if part.question and part.id in cell.labels else 1
    best = max(outlines, key=lambda outline: evidence[outline.name])
    if evidence[best.name] < 2:
        raise Unreadable("a notebook, but not one of this course's homeworks")
    return best


def find_work(cells: list[Cell], outline: Outline) -> list[Work]:
    """Return the student's own cells in the student's order."""
    released = {part.digest for part in outline.parts}
    parts = [outline.part_for(cell) for cell in cells]
    copies = Counter(part.id for part in parts if part)
    work, question = [], ""
    for cell, part in zip(cells, parts, strict=True):
        question = part.question if part else question
        role = part.role if part else None
        # A master handed in as a trial must not carry hidden tests into feedback.
        is_hidden = cell.is_code and HIDDEN_MARKER in cell.source
        if role == "install":
            # Published copies differ here. All that can matter is an added import.
            cell = replace(cell, source="\n".join(_ADDED_IMPORT.findall(cell.source)))
        if not cell.source or is_hidden or digest(cell.source) in released:
            continue
        is_answer = role in ("code", "writing")
        if part and is_answer and copies[part.id] == 1:
            # One keystroke in Jupyter changes a cell's type.
            cell = replace(cell, is_code=role == "code")
        work.append(Work(cell, question, is_answer))
    return work
