"""Finding who handed in what."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from .. import HomeworkError
from .archive import File, open_files
from .layouts import GRADESCOPE_INDEX, Entry, Owner, is_systems, readers


@dataclass
class Submission:
    """One student's files. It is `alone` if it came by itself, not with the class."""

    owner: Owner
    files: dict[File, Entry] = field(default_factory=dict)
    alone: bool = False


@contextlib.contextmanager
def open_submissions(
    path: Path, homework: str, layout: str | None = None, student: str | None = None
) -> Iterator[list[Submission]]:
    """Give the submissions in a folder, a zip or a file. All may be one `student`'s."""
    with open_files(path) as files:
        if student:
            entries = {file: Entry((Owner(student),)) for file in files}
        else:
            while _is_wrapped(files, homework, zipped=not path.is_dir()):
                files = [replace(f, parts=f.parts[1:]) for f in files if f.parts[1:]]
            entries = _entries(files, homework, layout)

        alone = bool(student) or (path.is_file() and path.suffix.lower() != ".zip")
        found: dict[Owner, Submission] = {}
        for file in sorted(entries, key=lambda file: file.parts):
            for owner in entries[file].owners:
                submission = found.setdefault(owner, Submission(owner, alone=alone))
                if file.open:
                    submission.files[file] = entries[file]
        if not found:
            raise HomeworkError(f"{path} holds no submissions")
        yield list(found.values())


def _entries(files: list[File], homework: str, layout: str | None) -> dict[File, Entry]:
    ways, entries = readers(files, homework, layout), {}
    for file in files:
        if (entry := next(filter(None, (way(file) for way in ways)), None)) is None:
            raise HomeworkError(
                f"{file.parts[0]!r} does not fit the layout {layout}. "
                "Take it out, and grade it by itself with --student"
            )
        entries[file] = entry
    return entries


def _is_wrapped(files: list[File], homework: str, *, zipped: bool) -> bool:
    """Say whether everything is in one folder that is the class's, not a student's."""
    tops = {file.parts[0] for file in files}
    inside = [file for file in files if file.parts[1:]]
    if len(tops) != 1 or not inside or is_systems(top := tops.pop()):
        return False
    names = {file.parts[1] for file in inside}
    if "_toc.yml" in names:
        return False
    if top == homework or GRADESCOPE_INDEX in names or any(map(is_systems, names)):
        return True
    notebooks = [file for file in inside if file.parts[-1].endswith(".ipynb")]
    loose = [file.parts[1] for file in notebooks if len(file.parts) == 2]
    if any(name.startswith(homework) for name in loose):
        return False
    holders = {file.parts[1] for file in notebooks}
    if not zipped:
        return len(holders) > 1 and not loose
    # Zipping a folder puts that folder on top, so here the class is the likelier.
    return len(holders) > 1 or (bool(holders) and not loose)
