"""Choosing the notebook to grade from among a student's files."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from ..masters.outline import Outline, Work, find_work, identify
from ..notebook import Cell, Unreadable, digest, read_cells
from .submissions import File, contents


@dataclass(frozen=True)
class Choice:
    file: str
    work: list[Work]
    notes: list[str]


def choose(files: list[File], outline: Outline, course: Collection[Outline]) -> Choice:
    """Return the work in the notebook that answers most questions.

    Among equals the newest wins, and then the last by name. If no file is this
    homework, raise `Unreadable` with what the files are instead.
    """
    best, best_rank, versions, faults = None, None, set(), []
    for handed_in in files:
        try:
            members = contents(handed_in)
        except Unreadable as fault:
            faults.append((handed_in.parts[-1], str(fault)))
            continue
        for file in members:
            name = file.parts[-1]
            try:
                work = _work_in(read_cells(file.read()), outline, course)
            except Unreadable as fault:
                faults.append((name, str(fault)))
                continue
            versions.add(tuple(digest(item.cell.source) for item in work))
            answered = {item.question for item in work if item.is_answer}
            rank = (len(answered), file.modified, _natural_order("/".join(file.parts)))
            if best_rank is None or rank > best_rank:
                best, best_rank = Choice("/".join(file.parts), work, []), rank

    # Files that claim to be notebooks say more than the data that came with them.
    suspects = [fault for fault in faults if ".ipynb" in fault[0].lower()]
    if best is None:
        reasons = [f"{name} is {fault}" for name, fault in (suspects or faults)[:3]]
        raise Unreadable(", and ".join(reasons) or "no file was handed in")
    if len(versions) > 1:
        best.notes.append(f"{len(versions)} different notebooks, used {best.file}")
    best.notes.extend(f"ignored {name}, {fault}" for name, fault in suspects[:3])
    return best


def _work_in(
    cells: list[Cell], outline: Outline, course: Collection[Outline]
) -> list[Work]:
    found = identify(cells, course)
    if found.name != outline.name:
        raise Unreadable(f"the wrong homework ({found.name})")
    return find_work(cells, outline)


def _natural_order(name: str) -> str:
    """Return a key that puts "a.ipynb" before "a-2.ipynb", and that before "a-10"."""
    return re.sub(r"\d+", lambda n: n[0].zfill(20), name.removesuffix(".ipynb"))
