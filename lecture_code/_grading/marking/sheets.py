"""The two spreadsheets: our ``grades.csv``, and the marker's ``marks.csv``."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import HomeworkError
from ..files import write_whole

SUMMARY_COLUMNS = [
    "student",
    "id",
    "status",
    "auto_score",
    "auto_max",
    "manual_score",
    "manual_max",
    "total",
    "total_max",
    "feedback",
]
_MARK_COLUMNS = ["student", "question", "max", "mark", "comment"]
# Excel runs the first kind as a formula, and drops digits of the second.
_NOT_TEXT = re.compile(r"\s*[=+\-@']|(0\d+|\d{12,})$")


@dataclass(frozen=True)
class Mark:
    points: float | None = None
    comment: str = ""


def as_text(value: str) -> str:
    """Return a student's text in a form that a spreadsheet leaves alone."""
    # Some spreadsheets begin a new cell at a semicolon, quoted or not.
    value = re.sub(r"(?<=[;\t\r\n])(?=[=+\-@])", "'", value)
    return f"'{value}" if _NOT_TEXT.match(value) else value


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):g}"


def write_sheet(
    path: Path, rows: Iterable[Sequence[str]], delimiter: str = ","
) -> None:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    # Excel takes a file for UTF-8 only if it begins with a byte-order mark.
    write_whole(path, text.getvalue(), "utf-8-sig")


class MarkSheet:
    """The marks and comments entered by hand. We only ever add empty rows to it."""

    def __init__(
        self, path: Path, students: Collection[str], maxima: Mapping[str, float]
    ) -> None:
        self._path, self._maxima = path, maxima
        self._rows, self._delimiter, self._header = [_MARK_COLUMNS], ",", _MARK_COLUMNS
        self.marks: dict[tuple[str, str], Mark] = {}
        if not path.exists():
            return
        # A spreadsheet may or may not keep the apostrophe that we put before a name.
        spellings = {as_text(s): s for s in students} | {s: s for s in students}
        for line, row in self._read():
            try:
                self._enter(row, spellings)
            except ValueError as error:
                raise HomeworkError(f"{path}, row {line}: {error}") from None

    def add_rows(self, wanted: Iterable[tuple[str, str]]) -> None:
        """Add a row for each student and question that has none."""
        missing = [pair for pair in wanted if pair not in self.marks]
        for student, question in missing:
            row = {"student": as_text(student), "question": question}
            row["max"] = number(self._maxima[question])
            self._rows.append([row.get(column, "") for column in self._header])
        if missing or not self._path.exists():
            write_sheet(self._path, self._rows, self._delimiter)

    def _read(self) -> list[tuple[int, dict[str, str]]]:
        try:
            text = self._path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise HomeworkError(
                f'{self._path} is not UTF-8; save it again as "CSV UTF-8"'
            ) from None
        fault = "needs the columns student, question, mark and comment"
        # Excel separates with semicolons wherever the comma is the decimal sign.
        for self._delimiter in ",;\t":
            lines = io.StringIO(text, newline="")
            # Strictly, or a quotation mark left open would swallow the rows below.
            reader = csv.reader(lines, delimiter=self._delimiter, strict=True)
            try:
                self._rows = list(reader)
            except csv.Error as error:
                fault = f"is not CSV ({error}, near line {reader.line_num})"
                continue
            for top, row in enumerate(self._rows, start=1):
                self._header = [name.strip().lower() for name in row]
                if {"student", "question", "mark", "comment"} <= {*self._header}:
                    return list(enumerate(map(self._named, self._rows[top:]), top + 1))
        raise HomeworkError(f"{self._path} {fault}")

    def _named(self, row: list[str]) -> dict[str, str]:
        named = dict.fromkeys(self._header, "")
        named.update(zip(self._header, map(str.strip, row), strict=False))
        return {**named, "surplus": "".join(row[len(self._header) :]).strip()}

    def _enter(self, row: dict[str, str], spellings: Mapping[str, str]) -> None:
        student = spellings.get(unicodedata.normalize("NFC", row["student"]))
        question, entry = row["question"], row["mark"]
        if row["surplus"]:
            raise ValueError("it has more cells than the header; quote any commas")
        if not entry and not row["comment"]:
            if student:
                self.marks.setdefault((student, question), Mark())
            return
        if student is None:
            raise ValueError(f"no student is called {row['student']!r}")
        if question not in self._maxima:
            raise ValueError(f"no question is called {question!r}")
        most = self._maxima[question]
        is_number = re.fullmatch(r"\d*[.,]?\d+([eE][+-]?\d+)?", entry)
        points = float(entry.replace(",", ".")) if is_number else None
        if entry and (points is None or points > most):
            raise ValueError(f"the mark {entry!r} is not a number from 0 to {most:g}")
        mark = Mark(points, row["comment"])
        if self.marks.get((student, question), mark) not in (Mark(), mark):
            raise ValueError(f"{student} has two different entries for {question}")
        self.marks[student, question] = mark
