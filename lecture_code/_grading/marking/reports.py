"""``grades.csv`` and the feedback pages, made from the records and the marks."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ..files import write_whole
from ..masters.master import Master
from ..pages.feedback import feedback_page
from ..running.scoring import master_digest
from .gradebook import Gradebook, Record, file_stem
from .sheets import SUMMARY_COLUMNS, Mark, MarkSheet, as_text, number, write_sheet


@dataclass(frozen=True)
class Summary:
    """Each student's status, and what is left for the instructor to do."""

    statuses: dict[str, str]
    unmarked: int
    set_aside: Path | None


def read_marks(book: Gradebook, master: Master, students: Collection[str]) -> MarkSheet:
    maxima = {name: question.points for name, question in master.questions.items()}
    return MarkSheet(book.folder / "marks.csv", students, maxima)


def write_reports(book: Gradebook, master: Master) -> Summary:
    students = sorted((record.student for record in book.records()), key=str.casefold)
    by_hand = [name for name, q in master.questions.items() if not q.tests]
    sheet = read_marks(book, master, students)
    sheet.add_rows(itertools.product(students, by_hand))

    stems = Counter(file_stem(s, unique=False).casefold() for s in students)
    rows, statuses, unmarked = {}, {}, 0
    for record in book.records():
        student = record.student
        marks = {q: sheet.marks.get((student, q), Mark()) for q in master.questions}
        scores = {q: _score(record, q, mark) for q, mark in marks.items()}
        # Names may differ only in case or punctuation, and files may not.
        plain = file_stem(student, unique=False)
        page = f"feedback/{file_stem(student, unique=stems[plain.casefold()] > 1)}.html"
        if page != f"feedback/{plain}.html":
            (book.folder / "feedback" / f"{plain}.html").unlink(missing_ok=True)
        write_whole(book.folder / page, feedback_page(record, master, scores, marks))

        statuses[student] = _status(record, master)
        labels = [student, record.id, statuses[student]]
        rows[student] = [
            *map(as_text, labels),
            *map(number, _totals(record, master, scores)),
            page,
            *map(number, scores.values()),
        ]
        unmarked += 0 if record.fault else sum(scores[q] is None for q in by_hand)

    header = [*SUMMARY_COLUMNS, *master.questions]
    set_aside = _write_grades(book, [header, *(rows[student] for student in students)])
    return Summary({s: statuses[s] for s in students}, unmarked, set_aside)


def _score(record: Record, question: str, mark: Mark) -> float | None:
    result = record.results.get(question)
    return result.score if mark.points is None and result else mark.points


def _totals(
    record: Record, master: Master, scores: dict[str, float | None]
) -> list[float | None]:
    """Return the automatic, manual and whole scores, each followed by its maximum."""
    automatic = [name for name, question in master.questions.items() if question.tests]
    manual = [name for name in master.questions if name not in automatic]
    totals: list[float | None] = []
    for names in [automatic, manual, automatic + manual]:
        known = [score for name in names if (score := scores[name]) is not None]
        complete = len(known) == len(names) and (bool(names) or not record.fault)
        totals.append(sum(known) if complete else None)
        totals.append(sum(master.questions[name].points for name in names))
    return totals


def _status(record: Record, master: Master) -> str:
    if record.fault:
        return f"not graded: {record.fault}"
    notes = [*record.file_notes, *record.run_notes]
    if record.resubmitted:
        notes.append("resubmitted, so check any marks given by hand")
    if record.master_digest != master_digest(master):
        notes.append("the master has changed since, so grade this student again")
    return "; ".join(["graded", *notes])


def _write_grades(book: Gradebook, rows: list[list[str]]) -> Path | None:
    """Write ``grades.csv``. If the last one was edited, keep it and say where."""
    path, set_aside = book.folder / "grades.csv", None
    if path.exists() and _checksum(path) != book.header.get("grades_checksum"):
        set_aside = book.folder / f"grades-edited-{_checksum(path)[:8]}.csv"
        set_aside.write_bytes(path.read_bytes())
    write_sheet(path, rows)
    book.header["grades_checksum"] = _checksum(path)
    book.save_header()
    return set_aside


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
