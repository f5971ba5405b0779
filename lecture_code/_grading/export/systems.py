"""``homework export``: a grade sheet and a feedback zip, by each importer's rules.

The rules are in Canvas's ``lib/gradebook_importer.rb`` and
``infer_comment_context_from_filename``, and in Moodle's ``importgradeslib.php`` and
``importziplib.php``.
"""

import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from .. import HomeworkError
from ..downloads.roster import Person, Roster
from ..marking.gradebook import Gradebook, file_stem
from ..marking.reports import write_reports
from ..marking.tally import Row
from ..masters.master import Master
from ..sheets import as_text, from_text, number, write_sheet

_ROSTERS = {
    "canvas": "Canvas's gradebook export, with the columns Student, ID and Section",
    "moodle": "Moodle's grading worksheet, with the columns Identifier and Grade",
}
_MOODLE_COLUMNS = ["Identifier", "Full name", "Grade", "Last modified (grade)"]


def export(book: Gradebook, master: Master, roster: Roster, system: str) -> list[str]:
    """Write the two files, and return what to tell the instructor."""
    if roster.system != system:
        raise HomeworkError(f"{roster.sheet.path} is not {_ROSTERS[system]}")
    if system == "moodle":
        _require_own_worksheet(book, master, roster)
    book.set_roster(roster.rows)
    reports = write_reports(book, master)

    # A blank in either sheet could clear a grade, so the unfinished get no row at all.
    finished = [row for row in reports.rows if row.total is not None]
    ready = {row.person: row for row in finished if row.person}
    if system == "canvas":
        table = _canvas_sheet(master, roster, ready)
        names = {row.student: _canvas_name(row) for row in finished}
    else:
        table = _moodle_sheet(roster, ready)
        names = {row.student: _moodle_name(person) for person, row in ready.items()}
    folder = book.folder / system
    write_sheet(folder / "grades.csv", table, bom=False)
    pages = {name: reports.pages[student] for student, name in names.items() if name}
    _write_zip(folder / "feedback.zip", pages)

    told = []
    for row in reports.rows:
        if row.total is None:
            why = row.status if row.record.fault else "some answers have no mark"
            told.append(f"{row.student} is left out: {why}")
        elif not row.person:
            told.append(
                f"{row.student} is not on the roster, and has {number(row.total)}"
            )
        elif not names[row.student]:
            page = reports.pages[row.student]
            told.append(f"{row.student} has no named upload, so send {page} yourself")
        if row.total is not None and row.notes:
            told.append(f"{row.student}: {row.status}")
    return [*told, f"Wrote {folder}. Grades: {len(ready)}. Feedback: {len(pages)}."]


def _canvas_sheet(
    master: Master, roster: Roster, ready: Mapping[Person, Row]
) -> list[list[str]]:
    # Canvas finds a student by ID, so its other identifying columns can be left out.
    table = [["Student", "ID", "Section", _canvas_column(master, roster)]]
    table.append(["    Points Possible", "", "", number(sum(master.maxima.values()))])
    for person, row in ready.items():
        section = as_text(_cell(roster, person, "section"))
        table.append([as_text(person.name), person.id, section, number(row.total)])
    return table


def _canvas_column(master: Master, roster: Roster) -> str:
    """Return the roster's column for this homework, or else the homework's title."""
    titles = {master.title, master.title.partition(":")[0], master.outline.name}
    columns = [
        column
        for column in roster.sheet.rows[roster.sheet.top]
        if (match := re.fullmatch(r"(.*) \(\d+\)", column.strip()))
        and match[1].casefold() in map(str.casefold, titles)
    ]
    return columns[0] if len(columns) == 1 else master.title


def _canvas_name(row: Row) -> str:
    """Return a name with the numbers of the student and of an upload, or else ""."""
    prefix = row.own.upload.prefix
    return f"{prefix}feedback.html" if re.search(r"_\d+_\d+_$", prefix) else ""


def _require_own_worksheet(book: Gradebook, master: Master, roster: Roster) -> None:
    path, numbers = roster.sheet.path, {person.id for person in roster.rows}
    handed_in = {record.id for record in book.records() if record.system == "moodle"}
    if handed_in and not handed_in & numbers:
        raise HomeworkError(
            f"{path} is another assignment's worksheet: "
            "none of its participants' numbers is in this download"
        )
    most = sum(master.maxima.values())
    stated = _cell(roster, next(iter(roster.rows)), "maximum grade").replace(",", ".")
    if re.fullmatch(r"[\d.]+", stated) and float(stated) != most:
        raise HomeworkError(
            f"the assignment in Moodle is out of {float(stated):g}, and this homework "
            f"out of {most:g}. Change its maximum grade, and download {path.name} again"
        )


def _moodle_sheet(roster: Roster, ready: Mapping[Person, Row]) -> list[list[str]]:
    # With no column for feedback, comments that were typed into Moodle stay.
    return [_MOODLE_COLUMNS] + [
        [
            as_text(_cell(roster, person, "identifier")),
            as_text(person.name),
            number(row.total),
            _cell(roster, person, "last modified (grade)") or "-",
        ]
        for person, row in ready.items()
    ]


def _moodle_name(person: Person) -> str:
    # The importer splits at underscores, so the name must have none.
    name = file_stem(person.name, unique=False).replace("_", " ")
    return f"{name}_{person.id}_assignsubmission_file_/feedback.html"


def _cell(roster: Roster, person: Person, column: str) -> str:
    cells = dict(zip(roster.sheet.header, roster.rows[person], strict=False))
    return from_text(cells.get(column, ""))


def _write_zip(path: Path, pages: Mapping[str, Path]) -> None:
    draft = path.with_suffix(".part")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.write(page, name)
    draft.replace(path)
