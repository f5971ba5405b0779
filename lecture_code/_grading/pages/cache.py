"""Typeset formulas and shrunken pictures, kept on disk so that each is made once."""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

_MAKERS = ["formulas.py", "web/typeset.js", "pictures.py", "pdf_pages.py"]
_kept: list[sqlite3.Connection] = []


@contextmanager
def kept_in(path: Path) -> Iterator[None]:
    """Keep what is made meanwhile for later runs, in a file that is safe to delete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        database = _open(str(path))
    except sqlite3.Error:
        path.unlink(missing_ok=True)
        database = _open(str(path))
    with closing(database):
        _kept.append(database)
        try:
            yield
        finally:
            _kept.pop()


def remembered(kind: str, source: bytes, make: Callable[[], bytes]) -> bytes:
    """Return `make()`, which must depend on `kind` and `source` alone."""
    database = _kept[-1] if _kept else _temporary()
    key = f"{_version()} {kind} {hashlib.sha256(source).hexdigest()}"
    # A full disk or a damaged file costs only time.
    with suppress(sqlite3.Error, zlib.error):
        for (stored,) in database.execute("SELECT value FROM made WHERE key=?", [key]):
            return zlib.decompress(stored)
    value = make()
    with suppress(sqlite3.Error):
        database.execute("REPLACE INTO made VALUES (?, ?)", [key, zlib.compress(value)])
    return value


def _open(path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    database.execute("PRAGMA synchronous=OFF")
    database.execute("CREATE TABLE IF NOT EXISTS made (key PRIMARY KEY, value)")
    return database


@cache
def _temporary() -> sqlite3.Connection:
    return _open("")  # SQLite's name for a file that goes when the process does.


@cache
def _version() -> str:
    code = b"".join((Path(__file__).parent / name).read_bytes() for name in _MAKERS)
    return hashlib.sha256(code).hexdigest()[:12]
