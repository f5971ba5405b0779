"""``homework totals``: a term's gradebooks, joined by their rosters."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .. import HomeworkError
from ..downloads.roster import Person, is_alike
from ..marking.gradebook import Gradebook
from ..marking.tally import Row, tally
from ..masters.master import Master
from ..sheets import as_text, number, write_sheet


@dataclass
class _Student:
    person: Person
    rows: dict[str, Row] = field(default_factory=dict)


def write_totals(
    books: Sequence[Gradebook], masters: Mapping[str, Master], out: Path
) -> list[str]:
    """Write a row for each student, and return what to tell the instructor."""
    if out.suffix.lower() != ".csv":
        raise HomeworkError(f"--out is written as CSV, so name it {out.stem}.csv")
    if any(out.resolve().parent == book.folder.resolve() for book in books):
        raise HomeworkError("--out must lie outside the gradebooks")
    students: list[_Student] = []
    for book in books:
        _join(students, tally(book, masters[book.homework])[0], book)

    names = list(masters)
    most = sum(sum(master.maxima.values()) for master in masters.values())
    table = [["student", "id", "email", *names, "total", "total_max", "status"]]
    told = []
    for student in sorted(students, key=lambda each: each.person.name.casefold()):
        person, rows = student.person, [student.rows.get(name) for name in names]
        scores = [row.total if row else None for row in rows]
        notes = [_note(name, row) for name, row in zip(names, rows, strict=True)]
        status = "; ".join(filter(None, notes))
        is_open = any(row and row.total is None and not row.is_absent for row in rows)
        total = None if is_open else sum(filter(None, scores))
        lasting = "" if person.system == "moodle" else person.id
        table.append(
            [
                *map(as_text, [person.name, lasting, person.email]),
                *map(number, [*scores, total, most]),
                as_text(status),
            ]
        )
        told += [f"{person.name}: {status}"] if status else []
    write_sheet(out, table)
    return [*told, f"Wrote {out}. Students: {len(students)}. Homeworks: {len(names)}."]


def _note(homework: str, row: Row | None) -> str:
    if row is None:
        return f"{homework} counts 0, since its gradebook has no such student"
    if row.total is not None:
        return ""
    if row.is_absent:
        return f"{homework} counts 0, since nothing was handed in"
    return f"{homework} is {'not graded' if row.record.fault else 'not fully marked'}"


def _join(students: list[_Student], rows: Sequence[Row], book: Gradebook) -> None:
    """Add a gradebook's rows to the students of those before it."""
    earlier, homework = list(students), book.homework
    people = [
        row.person or Person(row.own.name, row.own.id, row.own.system, row.own.email)
        for row in rows
    ]
    namesakes = Counter(person.name for person in people)
    for row, person in zip(rows, people, strict=True):
        found, is_sure = _candidates(person, earlier)
        if len(found) > 1 or (found and not is_sure and namesakes[person.name] > 1):
            raise HomeworkError(
                f"{book.folder} has {row.student}, who cannot be told from a namesake. "
                "Grade each homework with a --roster that has addresses or ids"
            )
        if not found:
            students.append(_Student(person))
        student = (found or students)[-1]
        if row.person:
            student.person = person
        # Sections may share a roster, and each lists the others' students as absent.
        other = student.rows.get(homework)
        if other and not (other.is_absent or row.is_absent):
            raise HomeworkError(f"{row.student} has two results for {homework}")
        if not other or other.is_absent:
            student.rows[homework] = row


def _candidates(
    person: Person, students: Sequence[_Student]
) -> tuple[list[_Student], bool]:
    """Return who this may be, and whether more than the name says so."""
    keys = person.lasting_keys
    if sure := [each for each in students if keys & each.person.lasting_keys]:
        return sure, True
    possible = [each for each in students if not _differ(person, each.person)]
    same = [each for each in possible if each.person.name == person.name]
    # Only Canvas's spelling is looked past, since Li Wei need not be Wei Li.
    respelt = [
        each
        for each in possible
        if any(p.id and p.name.islower() for p in (person, each.person))
        and is_alike(person.name, each.person.name)
    ]
    return same or respelt, False


def _differ(first: Person, second: Person) -> bool:
    """Say whether two who share no key both have one of the same kind."""
    numbered = first.id and second.id and first.system == second.system
    return bool(
        (first.email and second.email)
        or (first.aliases and second.aliases)
        or (numbered and first.system not in ("moodle", ""))
    )
