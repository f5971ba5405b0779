"""Adding up: each student's scores, from the records and the sheets."""

from dataclasses import dataclass, field, replace

from ..downloads.roster import Person
from ..masters.master import Master
from ..notebook import digest
from ..running.scoring import master_digest
from .adjustments import Adjustment
from .gradebook import ABSENT, Gradebook, Record, ShownCell
from .marks import Mark, Sheets
from .register import Register


@dataclass
class Row:
    """One student's standing. `record` is that of the work that counts, without cells.

    `versions` has a fingerprint of the answer to each question.
    """

    student: str
    own: Record
    record: Record
    person: Person | None
    adjustment: Adjustment
    marks: dict[str, Mark]
    scores: dict[str, float | None]
    versions: dict[str, str]
    notes: list[str] = field(default_factory=list)

    @property
    def is_partner(self) -> bool:
        return self.record.student != self.student

    @property
    def is_absent(self) -> bool:
        return self.record.fault == ABSENT

    @property
    def is_late(self) -> bool:
        if self.adjustment.late is not None:
            return self.adjustment.late
        return self.record.upload.late or bool(self.person and self.person.late)

    @property
    def total(self) -> float | None:
        if (earned := self.subtotal(list(self.scores))) is None:
            return None
        return max(0, earned - self.adjustment.penalty) + self.adjustment.bonus

    @property
    def status(self) -> str:
        fault = self.record.fault
        return "; ".join([f"not graded: {fault}" if fault else "graded", *self.notes])

    def subtotal(self, questions: list[str]) -> float | None:
        known = [s for name in questions if (s := self.scores[name]) is not None]
        is_whole = len(known) == len(questions) and (known or not self.record.fault)
        return sum(known) if is_whole else None


def tally(book: Gradebook, master: Master) -> tuple[list[Row], Sheets]:
    """Return a row for each student, in order of name. Nothing is written."""
    register = Register(book.briefs(), book.roster)
    sheets = Sheets(book.folder, master, register.records)
    rows = {}
    for student, brief in register.records.items():
        record = book.find(student) or brief
        marks = {name: sheets.mark(student, name) for name in master.questions}
        rows[student] = Row(
            student,
            own=brief,
            record=brief,
            person=register.people.get(student),
            adjustment=sheets.adjustments[student],
            marks=marks,
            scores={q: _score(record, master, q, mark) for q, mark in marks.items()},
            versions={q: _version(record, master, q) for q in master.questions},
            notes=_notes(record, master, marks),
        )
    for student, row in list(rows.items()):
        if lead := rows.get(row.adjustment.partner or row.own.partner):
            rows[student] = _sharing(row, lead)
        if book.roster and not row.person:
            rows[student].notes.append("not matched to the roster")
    return sorted(rows.values(), key=lambda row: row.student.casefold()), sheets


def answer_cells(record: Record, master: Master, question: str) -> list[ShownCell]:
    """Return the cells under a question, and any that may be its answer, astray."""
    is_bare = not any(cell.question == question for cell in record.cells)

    def may_belong(cell: ShownCell) -> bool:
        if cell.is_code or question not in master.written:
            return False
        is_photograph = bool(cell.attachments) or "data:image" in cell.source
        is_astray = is_photograph or cell.question not in master.written
        return not cell.question or (is_bare and is_astray)

    return [c for c in record.cells if c.question == question or may_belong(c)]


def _score(record: Record, master: Master, question: str, mark: Mark) -> float | None:
    if mark.points is not None or mark.conflict or record.fault:
        return mark.points
    if (result := record.results.get(question)) is None:
        return None
    if question not in master.written:
        return result.score
    # Another file, shown or not, may hold the answer.
    has_files = record.others or record.file_notes
    return None if has_files or answer_cells(record, master, question) else 0


def _version(record: Record, master: Master, question: str) -> str:
    cells = answer_cells(record, master, question)
    others = sorted(record.others.values()) if question in master.written else []
    return "v" + digest(ascii([[(c.source, c.attachments) for c in cells], others]))


def _notes(record: Record, master: Master, marks: dict[str, Mark]) -> list[str]:
    notes = [*record.file_notes, *record.run_notes, record.kept]
    if record.others and not record.fault:
        notes.append(f"also handed in {', '.join(record.others)}")
    if record.resubmitted:
        check = "" if record.seen[1:] else ", so check any marks given by hand"
        notes.append(f"resubmitted{check}")
    if record.reworded:
        notes.append(f"has an earlier wording of {', '.join(record.reworded)}")
    if not record.fault and record.master_digest != master_digest(master):
        notes.append("the tests have changed since, so grade this student again")
    for question, mark in marks.items():
        if mark.conflict:
            notes.append(f"conflict on {question}: {mark.conflict}")
        if mark.overruled:
            notes.append(f"{mark.by} decides {question}, where {mark.overruled}")
    return list(filter(None, notes))


def _sharing(row: Row, lead: Row) -> Row:
    """Return a partner's row: the lead's scores, unless a mark is the partner's own."""
    own = {q: m for q, m in row.marks.items() if m.points is not None or m.conflict}
    return replace(
        row,
        record=lead.record,
        marks=lead.marks | own,
        scores=lead.scores | {question: mark.points for question, mark in own.items()},
        versions=lead.versions,
        notes=[f"the work of {lead.student} counts"],
    )
