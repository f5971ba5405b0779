"""All that a run writes for people to read, made from the records and the sheets."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..files import write_whole
from ..masters.master import SUMMARY_COLUMNS, Master
from ..pages.cache import kept_in
from ..pages.feedback import feedback_page
from ..pages.marking import Answer, write_marking_page
from ..pages.work import files_html, unshown, work_html
from ..sheets import as_text, number, write_sheet
from .gradebook import Gradebook, file_stem
from .history import update_history
from .likeness import likenesses
from .tally import Row, answer_cells, tally


@dataclass(frozen=True)
class Reports:
    """The rows, each student's feedback page, and what to tell the instructor."""

    rows: list[Row]
    pages: dict[str, Path]
    summary: list[str]


def write_reports(book: Gradebook, master: Master) -> Reports:
    rows, sheets = tally(book, master)
    to_mark = [row for row in rows if not (row.is_absent or row.is_partner)]
    sheets.add_rows((row.student for row in rows), (row.student for row in to_mark))
    outdated = update_history(book.folder, rows)
    for row in to_mark:
        if changed := [q for q in master.questions if (row.student, q) in outdated]:
            row.notes.append(f"changed after it was marked: {', '.join(changed)}")

    with kept_in(book.folder / ".cache.sqlite"):
        pages = _write_feedback(book, master, rows)
        for name in master.written:
            _write_marking(book, master, name, to_mark, outdated)
    marked = {row.student for row in to_mark}
    alike = likenesses((r for r in book.records() if r.student in marked), master)
    table = ([as_text(cell) for cell in line] for line in alike)
    write_sheet(
        book.folder / "alike.csv", [["question", "finding", "students"], *table]
    )
    set_aside = _write_grades(book, _grades(master, rows, pages))

    summary = [f"{row.student}: {row.status}" for row in rows if row.status != "graded"]
    summary += _advice(book.folder, master, rows, len(alike), set_aside)
    return Reports(rows, {s: book.folder / page for s, page in pages.items()}, summary)


def _advice(
    folder: Path, master: Master, rows: list[Row], alike: int, set_aside: Path | None
) -> Iterator[str]:
    graded = [row for row in rows if not row.record.fault]
    yield f"Graded {len(graded)} of {len(rows)}: see {folder / 'grades.csv'}."
    own = [row for row in graded if not row.is_partner]
    if unmarked := sum(row.scores[q] is None for row in own for q in master.written):
        first = folder / "marking" / f"{master.written[0]}.html"
        yield f"Answers left to mark by hand: {unmarked}. Open {first} in a browser."
    if conflicts := sum(bool(m.conflict) for row in rows for m in row.marks.values()):
        yield f"Conflicts between markers: {conflicts}. Settle them in marks.csv."
    if late := [
        row.student for row in rows if row.is_late and not row.adjustment.penalty
    ]:
        yield f"Late, with no penalty in adjustments.csv: {'; '.join(late)}."
    if alike:
        yield f"Some answers are alike: see {folder / 'alike.csv'}. No score changed."
    if set_aside:
        yield (
            f"grades.csv had been edited, and that copy is now {set_aside}. "
            "Only marks in a sheet whose name begins with 'marks' count."
        )


def _write_feedback(
    book: Gradebook, master: Master, rows: Sequence[Row]
) -> dict[str, str]:
    stems = Counter(file_stem(row.student, unique=False).casefold() for row in rows)
    pages = {}
    for row in rows:
        # Names may differ only in case or punctuation, and files may not.
        plain = file_stem(row.student, unique=False)
        stem = file_stem(row.student, unique=stems[plain.casefold()] > 1)
        if stem != plain:
            (book.folder / "feedback" / f"{plain}.html").unlink(missing_ok=True)
        record = book.find(row.record.student) or row.record
        files = book.other_files(record)
        if missing := unshown(record.cells, files):
            row.notes.append(f"not shown: {', '.join(missing)}")
        page = feedback_page(row, record, files, master)
        pages[row.student] = f"feedback/{stem}.html"
        write_whole(book.folder / pages[row.student], page)
    return pages


def _write_marking(
    book: Gradebook,
    master: Master,
    name: str,
    rows: Sequence[Row],
    outdated: Collection[tuple[str, str]],
) -> None:
    folder, question = book.folder / "marking", master.questions[name]

    def answer(row: Row) -> Answer:
        record, mark = book.find(row.student) or row.record, row.marks[name]
        cells, files = answer_cells(record, master, name), book.other_files(record)
        html = work_html(cells, files, folder / "files", notebook=record.cells)
        remarks = {
            "No notebook could be graded.": record.fault,
            "There is no answer under this question.": not cells,
            "This student has an earlier wording of the question.": name
            in record.reworded,
            f"This answer has changed since it got {number(mark.points)}.": (
                (row.student, name) in outdated
            ),
            f"Markers differ: {mark.conflict}.": mark.conflict,
            "This mark is from marks.csv, and only there can it change.": (
                mark.points is not None and mark.by.startswith("marks.")
            ),
        }
        return Answer(
            student=row.student,
            html=html + files_html(files, folder / "files"),
            notes=[remark for remark, applies in remarks.items() if applies],
            points=row.scores[name],
            comment=mark.comment,
            version=row.versions[name],
        )

    write_marking_page(
        folder,
        book_id=book.header["id"],
        homework=book.homework,
        question=name,
        title=question.title,
        statement=question.statement,
        rubric=question.rubric,
        maximum=question.points,
        answers=map(answer, rows),
        others={other: master.questions[other].title for other in master.written},
    )


def _grades(
    master: Master, rows: Sequence[Row], pages: dict[str, str]
) -> Iterator[list[str]]:
    last = ["late", "penalty", "bonus"]
    last = [f"({name})" if name in master.questions else name for name in last]
    yield [*SUMMARY_COLUMNS, *master.questions, *last]
    coded = [name for name in master.questions if name not in master.written]
    most = [sum(master.maxima[q] for q in part) for part in (coded, master.written)]
    for row in rows:
        sums = [row.subtotal(coded), most[0], row.subtotal(master.written), most[1]]
        yield [
            *map(as_text, [row.student, row.own.id, row.status]),
            *map(number, [*sums, row.total, sum(most)]),
            pages[row.student],
            *map(number, row.scores.values()),
            "yes" if row.is_late else "",
            number(row.adjustment.penalty or None),
            number(row.adjustment.bonus or None),
        ]


def _write_grades(book: Gradebook, rows: Iterator[list[str]]) -> Path | None:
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
