"""The masters in ``solutions/``, and the student versions that nbgrader makes of them.

A cell belongs to the question that its nbgrader id names before any hyphen, so
``sine_kernel``, ``sine_kernel-check`` and ``sine_kernel-hidden1`` make one question.
"""

import copy
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.utils import is_grade, is_solution, is_task

from .. import HomeworkError
from ..notebook import STAMP, Cell, digest
from .outline import (
    HIDDEN_MARKER,
    Outline,
    Part,
    Role,
    functions_in,
    outlines_folder,
    released_outlines,
)

# The first columns of grades.csv, which a question's id must not repeat.
SUMMARY_COLUMNS = [
    *["student", "id", "status", "auto_score", "auto_max"],
    *["manual_score", "manual_max", "total", "total_max", "feedback"],
]
RUBRIC = "**Rubric.**"
_MARKERS = re.compile(r"(BEGIN|END)\s+(SOLUTION|HIDDEN|MARK\s+SCHEME)", re.IGNORECASE)
_STRAY = re.compile(r"-Copy\d+$|^Untitled\d*$")


@dataclass(frozen=True)
class Test:
    source: str
    points: float
    is_hidden: bool


@dataclass
class Question:
    """A question is marked either by its `tests` or, if it has none, by a person.

    `answers` are the master's, and a written one ends with its rubric.
    """

    title: str
    points: float = 0
    tests: list[Test] = field(default_factory=list)
    statement: str = ""
    answers: list[Cell] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return re.sub(r" \([\d.]+ points?\)$", "", self.title)

    @property
    def rubric(self) -> str:
        """What a marker reads: the rubric first, and then the written answer."""
        text = "\n\n".join(cell.source for cell in self.answers if not cell.is_code)
        answer, _, rubric = text.partition(RUBRIC)
        return f"{rubric.strip()}\n\n**A full answer.**\n\n{answer}"


@dataclass(frozen=True)
class Master:
    path: Path
    title: str
    student_version: NotebookNode
    outline: Outline
    questions: dict[str, Question]

    @property
    def written(self) -> list[str]:
        """The questions that a person marks."""
        return [name for name, question in self.questions.items() if not question.tests]

    @property
    def maxima(self) -> dict[str, float]:
        return {name: question.points for name, question in self.questions.items()}


def read_masters(course: Path, names: Sequence[str] = ()) -> dict[str, Master]:
    """Return the masters of these names, or else all but Jupyter's stray copies."""
    released = released_outlines(outlines_folder(course))
    stems = sorted(path.stem for path in course.glob("solutions/*.ipynb"))
    return {
        name: _read_master(course / "solutions" / f"{name}.ipynb", released.get(name))
        for name in names or [stem for stem in stems if not _STRAY.search(stem)]
    }


def _read_master(path: Path, released: Outline | None) -> Master:
    try:
        notebook = nbformat.read(path, as_version=4)
        MetadataValidator().validate_nb(notebook)
        for cell in notebook.cells:
            cell.id = _grade_id(cell) or cell.get("id") or digest(cell.source)
        student = _strip(notebook)
        questions = _questions(notebook, student)
    except (ValueError, RuntimeError, ValidationError) as error:
        reason = getattr(error, "message", error)
        raise HomeworkError(f"{path} is not a valid master: {reason}") from error
    student.cells = [cell for cell in student.cells if not _is_emptied(cell)]
    headings = filter(None, map(_heading, notebook.cells))
    outline = Outline(path.stem, _parts(student))
    student.metadata[STAMP] = outline.stamp
    for cell, part in zip(student.cells, outline.parts, strict=True):
        if part.role == "text" and part.question:
            text = re.sub(r"^#{1,2} +.+", "", cell.source, flags=re.MULTILINE)
            questions[part.question].statement += f"{text.strip()}\n\n"
    outline = outline.following(released or outline)
    return Master(path, next(headings, path.stem), student, outline, questions)


def _strip(master: NotebookNode) -> NotebookNode:
    """Return the master without its answers, hidden tests, rubrics and outputs."""
    silent = logging.Logger("nbgrader", logging.CRITICAL)
    notebook = copy.deepcopy(master)
    for step in [
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearOutput,
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
    ]:
        notebook, _ = step(log=silent).preprocess(notebook, {})
    for cell in notebook.cells:
        if marker := _MARKERS.search(cell.source):
            raise ValueError(f"cell {cell.id} has a misspelt marker: {marker[0]!r}")
        cell.source = cell.source.rstrip()
        if is_solution(cell):
            cell.pop("attachments", None)
    notebook, _ = preprocessors.ComputeChecksums(log=silent).preprocess(notebook, {})
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    return notebook


def _questions(master: NotebookNode, student: NotebookNode) -> dict[str, Question]:
    questions: dict[str, Question] = {}
    by_hand, heading = set(), ""
    for cell, released in zip(master.cells, student.cells, strict=True):
        heading = _heading(cell) or heading
        if not (name := _question_of(cell)):
            continue
        question = questions.setdefault(name, Question(heading))
        if is_solution(cell):
            question.answers.append(Cell(cell.source, cell.cell_type == "code"))
        if not is_grade(cell) and not is_task(cell):
            continue
        points = float(cell.metadata.nbgrader.points)
        question.points += points
        if is_solution(cell) or is_task(cell):
            by_hand.add(name)
        elif HIDDEN_MARKER not in cell.source:
            question.tests.append(Test(released.source, points, is_hidden=False))
        else:
            if not _is_emptied(released):
                question.tests.append(Test(released.source, 0, is_hidden=False))
            question.tests.append(Test(cell.source, points, is_hidden=True))
    for name, question in questions.items():
        if name in SUMMARY_COLUMNS:
            raise ValueError(f"the id {name} is taken by a column of grades.csv")
        if question.points <= 0:
            raise ValueError(
                f"question {name} has no points; the ids of its tests "
                f"must begin with '{name}-'"
            )
        if question.tests and name in by_hand:
            raise ValueError(
                f"question {name} has both tests and a part marked by hand; "
                "make them two questions"
            )
        if not question.answers:
            raise ValueError(f"question {name} has no answer cell")
    return questions


def _parts(student: NotebookNode) -> list[Part]:
    parts, question = [], ""
    # Backwards, because a question's heading and statement come before its answer.
    for cell in reversed(student.cells):
        role = _role(cell)
        question = _question_of(cell) or question
        parts.append(
            Part(
                id=cell.id,
                role=role,
                question=question,
                digest=digest(cell.source),
                defines=functions_in(cell.source) if role == "code" else [],
                source=cell.source if role in ("setup", "check") else "",
            )
        )
        if _heading(cell):
            question = ""
    return parts[::-1]


def _role(cell: NotebookNode) -> Role:
    if cell.cell_type != "code":
        return "writing" if is_solution(cell) else "text"
    if is_solution(cell):
        return "code"
    if is_grade(cell):
        return "check"
    return "install" if "remove-cell" in cell.metadata.get("tags", []) else "setup"


def _grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def _question_of(cell: NotebookNode) -> str:
    in_question = is_solution(cell) or is_grade(cell) or is_task(cell)
    return _grade_id(cell).partition("-")[0] if in_question else ""


def _heading(cell: NotebookNode) -> str:
    if cell.cell_type == "code" or is_solution(cell):
        return ""
    headings = re.findall(r"^#{1,2} +(.+)", cell.source, flags=re.MULTILINE)
    return headings[-1] if headings else ""


def _is_emptied(cell: NotebookNode) -> bool:
    """Say whether this is a test cell that held nothing but hidden tests."""
    return is_grade(cell) and not is_solution(cell) and not cell.source.strip()
