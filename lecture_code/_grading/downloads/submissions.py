"""Finding who handed in what, in a folder or a zip. Nothing is written or unpacked."""

import contextlib
import io
import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO

from .. import HomeworkError
from ..notebook import MAX_BYTES, Unreadable

MAX_UNPACKED_BYTES = 2 * 2**30
MAX_ENTRIES = 20_000

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_")
_CANVAS = re.compile(
    r"(?P<name>.+?)(_LATE|_late)?_(?P<id>\d+)_(\d+_.|(text|link)\.html)"
)
_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


@dataclass(frozen=True)
class File:
    """A file that was handed in. With no `open`, it is a folder."""

    parts: tuple[str, ...]
    modified: float = 0
    open: Callable[[], IO[bytes]] | None = None

    def read(self) -> bytes:
        """Return the contents, or enough of them to show that they are too large."""
        assert self.open
        try:
            with self.open() as stream:
                return stream.read(MAX_BYTES + 1)
        except (OSError, *_ZIP_ERRORS) as error:
            raise Unreadable(f"a file that cannot be read ({error})") from error


@dataclass
class Submission:
    """One student's files. `id` is Canvas's or Moodle's number, where there is one."""

    name: str
    id: str
    files: list[File] = field(default_factory=list)


@contextlib.contextmanager
def open_submissions(path: Path, homework: str) -> Iterator[list[Submission]]:
    """Give the submissions in a folder, a zip or a single file, in order of name."""
    with contextlib.ExitStack() as stack:
        if not path.exists():
            raise HomeworkError(f"{path} does not exist")
        if path.is_dir():
            files = list(_walk(path, ()))
        elif path.suffix.lower() == ".zip":
            try:
                files = zip_files(stack.enter_context(path.open("rb")))
            except Unreadable as error:
                raise HomeworkError(f"{path} is refused: it is {error}") from None
        else:
            files = [File((path.name,), open=partial(_open, path))]
        while _is_wrapped(files, homework, zipped=not path.is_dir()):
            files = [replace(f, parts=f.parts[1:]) for f in files if f.parts[1:]]

        found: dict[tuple[str, str], Submission] = {}
        for file in sorted(files, key=lambda file: file.parts):
            owner = _owner(file, homework)
            submission = found.setdefault(owner, Submission(*owner))
            if file.open:
                submission.files.append(file)
        if not found:
            raise HomeworkError(f"{path} holds no submissions")
        yield list(found.values())


def zip_files(stream: IO[bytes]) -> list[File]:
    """Return the members of a zip, having checked their paths and their size."""
    try:
        try:
            # macOS writes UTF-8 names without saying so.
            archive = zipfile.ZipFile(stream, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(stream)
    except (OSError, ValueError, *_ZIP_ERRORS):
        raise Unreadable("a damaged zip, or no zip at all") from None
    members = archive.infolist()
    if len(members) > MAX_ENTRIES:
        raise Unreadable(f"a zip of more than {MAX_ENTRIES:,} files")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"a zip that unpacks to over {MAX_UNPACKED_BYTES // 2**30} GB")
    files = []
    for member in members:
        # This reads both kinds of slash, and drive letters.
        path = PureWindowsPath(member.filename)
        if path.anchor or ".." in path.parts:
            raise Unreadable(f"a zip with a path outside itself, {member.filename!r}")
        if path.parts and not any(map(_is_litter, path.parts)):
            is_folder = member.filename.endswith(("/", "\\"))
            # Only the order of times matters, and a zip's need not be real dates.
            modified = float("".join(f"{number:02}" for number in member.date_time))
            opener = None if is_folder else partial(archive.open, member)
            files.append(File(path.parts, modified, opener))
    return files


def contents(file: File) -> list[File]:
    """Return the files inside a student's own zip, or else the file itself."""
    if not file.parts[-1].lower().endswith(".zip"):
        return [file]
    if len(data := file.read()) > MAX_BYTES:
        raise Unreadable(f"larger than {MAX_BYTES // 2**20} MB")
    members = zip_files(io.BytesIO(data))
    return [
        File(file.parts + m.parts, file.modified, m.open) for m in members if m.open
    ]


def _walk(folder: Path, parts: tuple[str, ...]) -> Iterator[File]:
    for path in folder.iterdir():
        if _is_litter(path.name):
            continue
        here = (*parts, os.fsencode(path.name).decode(errors="replace"))
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            # A link could lead to the master, or to another student's work.
            yield File(here, open=_refuse_link)
        elif path.is_dir():
            yield File(here)
            yield from _walk(path, here)
        else:
            yield File(here, path.stat().st_mtime, partial(_open, path))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _refuse_link() -> IO[bytes]:
    raise Unreadable("a link, not a file")


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _LITTER


def _is_wrapped(files: list[File], homework: str, *, zipped: bool) -> bool:
    """Say whether everything is in one folder that is the class's, not a student's."""
    tops = {file.parts[0] for file in files}
    inside = [file for file in files if file.parts[1:]]
    if len(tops) != 1 or not inside or _MOODLE.match(top := tops.pop()):
        return False
    names = {file.parts[1] for file in inside}
    if top == homework or any(_MOODLE.match(n) or _CANVAS.match(n) for n in names):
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


def _owner(file: File, homework: str) -> tuple[str, str]:
    """Return the name and number of the student whom a path belongs to."""
    name = unicodedata.normalize("NFC", file.parts[0])
    is_loose = len(file.parts) == 1 and file.open
    if match := _MOODLE.match(name) or (_CANVAS.match(name) if is_loose else None):
        return match["name"].strip(), match["id"]
    if is_loose:
        name = re.sub(r"(\.ipynb)?\.\w{1,5}$", "", name)
        # What a browser and Jupyter add to a second copy, and the homework's own name.
        name = re.sub(r"( \(\d+\)|-Copy\d+)$", "", name) or name
        if homework in name:
            name = name.replace(homework, "").strip(" _-.") or name
    return name.strip() or file.parts[0], ""
