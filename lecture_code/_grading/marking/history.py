"""The record of every change to a score, kept in ``history.json``."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from .. import HomeworkError
from ..files import write_whole
from ..sheets import as_text, number, write_sheet
from .tally import Row

_COLUMNS = ["time", "student", "what", "from", "to", "comment", "by"]
_AUTOMATIC = "the tests"


def update_history(folder: Path, rows: Sequence[Row]) -> set[tuple[str, str]]:
    """Note what has changed. Return the answers that changed after they were marked."""
    path = folder / "history.json"
    try:
        stored = json.loads(path.read_bytes() if path.exists() else "{}")
    except ValueError:
        raise HomeworkError(f"{path} is damaged; delete it to start afresh") from None
    changes, standing = stored.get("changes", []), stored.get("standing", {})
    time, outdated = datetime.now().astimezone().isoformat(timespec="seconds"), set()
    for row in rows:
        known = standing.setdefault(row.student, {})
        for what, now in _entries(row):
            before = known.get(what, {"value": "", "comment": "", "by": ""})
            if any(before[key] != now[key] for key in ["value", "comment"]):
                if before["value"] or now["by"] != _AUTOMATIC:
                    change = [before["value"], now["value"], now["comment"], now["by"]]
                    changes.append([time, row.student, what, *change])
            elif what in row.marks and before["by"] == now["by"]:
                # A spreadsheet does not say which version its marker read.
                now["answer"] = row.marks[what].answer or before["answer"]
            known[what] = now
            is_marked = what in row.marks and row.marks[what].points is not None
            if is_marked and now["answer"] != row.versions[what]:
                outdated.add((row.student, what))
    write_whole(path, json.dumps({"changes": changes, "standing": standing}))
    texts = ([as_text(cell) for cell in change] for change in changes)
    write_sheet(folder / "history.csv", [_COLUMNS, *texts])
    return outdated


def _entries(row: Row) -> Iterator[tuple[str, dict[str, str]]]:
    def entry(value: str, comment: str, by: str, answer: str = "") -> dict[str, str]:
        return {"value": value, "comment": comment, "by": by, "answer": answer}

    for question, mark in row.marks.items():
        by = mark.conflict or mark.by or _AUTOMATIC
        answer = mark.answer or row.versions[question]
        yield question, entry(number(row.scores[question]), mark.comment, by, answer)
    whole, sheet = row.adjustment, "adjustments"
    yield "(penalty)", entry(number(whole.penalty or None), "", sheet)
    yield "(bonus)", entry(number(whole.bonus or None), "", sheet)
    yield "(partner)", entry(whole.partner, "", sheet)
    yield "(comment)", entry("", whole.comment, sheet)
