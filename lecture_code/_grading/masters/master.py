"""The masters in ``solutions/``, and the student versions that nbgrader makes of them.

A cell belongs to the question that its nbgrader id names before any hyphen, so
``sine_kernel``, ``sine_kernel-check`` and ``sine_kernel-hidden1`` make one question.
"""

import copy
import logging
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.utils import is_grade, is_solution, is_task

from .. import HomeworkError
from ..files import write_whole
from ..marking.sheets import SUMMARY_COLUMNS
from ..notebook import Unreadable, digest, read_cells
from .outline import (
    HIDDEN_MARKER,
    RELEASED,
    Outline,
    Part,
    Role,
    find_work,
    functions_in,
    released_outlines,
)

_MARKERS = re.compile(r"(BEGIN|END)\s+(SOLUTION|HIDDEN|MARK\s+SCHEME)", re.IGNORECASE)


@dataclass(frozen=True)
class Test:
    source: str
    points: float
    is_hidden: bool


@dataclass
class Question:
    """A question is marked either by its `tests` or, if it has none, by a person."""

    title: str
    points: float = 0
    tests: list[Test] = field(default_factory=list)


@dataclass(frozen=True)
class Master:
    path: Path
    title: str
    student_version: NotebookNode
    outline: Outline
    questions: dict[str, Question]


def read_masters(course: Path) -> dict[str, Master]:
    """Return every master of the course, by name."""
    paths = sorted((course / "solutions").glob("*.ipynb"))
    return {path.stem: _read_master(path) for path in paths}


def release(course: Path) -> list[Path]:
    """Write the student versions and their outlines. Return the notebooks' paths.

    A student version that someone has answered is first copied to a ``.bak`` file.
    """
    outlines = course / RELEASED.relative_to(RELEASED.parents[2])
    earlier = {outline.name: outline for outline in released_outlines(outlines)}
    written = []
    for name, master in read_masters(course).items():
        path = course / "exercises" / f"{name}.ipynb"
        if name in earlier and _has_answers(path, earlier[name]):
            written.append(path.with_suffix(f".{digest(path.read_text('utf-8'))}.bak"))
            shutil.copy(path, written[-1])
        written.append(path)
        write_whole(path, nbformat.writes(master.student_version) + "\n")
        write_whole(outlines / f"{name}.json", master.outline.to_json())
    return written


def _has_answers(path: Path, outline: Outline) -> bool:
    try:
        work = find_work(read_cells(path.read_bytes()), outline)
    except (FileNotFoundError, Unreadable):
        return False
    return any(item.is_answer for item in work)


def _read_master(path: Path) -> Master:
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
        if not any(is_solution(c) and _question_of(c) == name for c in master.cells):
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
