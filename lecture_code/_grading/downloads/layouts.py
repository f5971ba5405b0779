"""How each course system names the files in its download."""

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import yaml

from .. import HomeworkError
from .archive import File

GRADESCOPE_INDEX = "submission_metadata.yml"

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_")
_CANVAS = re.compile(
    r"(?P<name>.+?)(?P<late>_LATE|_late)?_(?P<id>\d+)_"
    r"(?:(?P<upload>\d+)_(?=.)|(?=(text|link)\.html))"
)
_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>\d+)_(?=.)|(?=(text|link)\.html))"
)
_BLACKBOARD = re.compile(r"(?P<prefix>.+)_attempt_(?P<time>\d{4}(-\d\d){5})(_|\.txt$)")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+) - "
    r"(?P<day>\w+ \d+, \d{4}) (?P<hour>\d\d?):?(?P<rest>\d\d [AP]M)( - |$)"
)
_GRADESCOPE = re.compile(r"submission_\d+$")
# Such a name is the task's, and not a student's.
_TASK = re.compile(
    r"(hw|homework|assignment|ex|exercise|lab|ps|pset|problem[ _]?set|sheet|week"
    r"|untitled|notebook|submission|solutions?|answers|mine|final)[ _-]?\d{0,2}$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Owner:
    """Whose a file is. `id` is the student's number in the `system`, if it has one."""

    name: str
    id: str = ""
    system: str = ""
    email: str = ""


@dataclass(frozen=True)
class Entry:
    """What a file's path says. With no owners it is the system's, and is left out.

    `order` grows from one upload to the next. `prefix` is what the system put before
    the student's own name for the file.
    """

    owners: tuple[Owner, ...] = ()
    order: float = 0
    late: bool = False
    prefix: str = ""


Reader = Callable[[File], Entry | None]


def is_systems(name: str) -> bool:
    """Say whether a course's system gave a file or a folder this name."""
    patterns = [_MOODLE, _CANVAS, _ANONYMOUS, _BLACKBOARD, _BRIGHTSPACE, _GRADESCOPE]
    return any(pattern.match(name) for pattern in patterns)


def names_nobody(name: str, homework: str) -> bool:
    return homework in name.split() or bool(_TASK.match(name))


def readers(files: list[File], homework: str, layout: str | None) -> list[Reader]:
    """Return the ways to read these files' names, of which the first to fit counts."""
    makers: dict[str, Callable[[], Reader]] = {
        "moodle": lambda: _moodle,
        "blackboard": lambda: _blackboard(files),
        "brightspace": lambda: _brightspace(files),
        "gradescope": lambda: _gradescope(files),
        "canvas": lambda: _canvas(files, is_sure=layout == "canvas"),
        "github": lambda: _github(files),
        "plain": lambda: _plain(files, homework),
    }
    return [make() for name, make in makers.items() if layout in (None, name)]


def _top(file: File) -> str:
    return unicodedata.normalize("NFC", file.parts[0])


def _is_loose(file: File) -> bool:
    return len(file.parts) == 1 and file.open is not None


def _moodle(file: File) -> Entry | None:
    if not (match := _MOODLE.match(_top(file))):
        return None
    prefix = re.match(r".*?_assignsubmission_[a-z]*_?", _top(file))
    owner = Owner(match["name"].strip(), match["id"], "moodle")
    return Entry((owner,), prefix=prefix[0] if prefix else "")


def _canvas(files: list[File], is_sure: bool) -> Reader:
    loose = [_top(file) for file in files if _is_loose(file)]
    named = [m for name in loose if (m := _CANVAS.match(name))]
    named = [m for m in named if not _ANONYMOUS.match(m.string)]
    people = {(match["name"], match["id"]) for match in named}
    # A course's number or a year looks like a student's, but students share it.
    shared = {
        id for name, id in people if any(i == id and n != name for n, i in people)
    }
    matches = {
        match.string: match
        for match in named
        if is_sure or not (match["id"] in shared or _TASK.match(match["name"]))
    }
    notebooks = [name for name in matches if name.endswith(".ipynb")]
    if not is_sure and len(people) == 1 and len(notebooks) > 1:
        raise HomeworkError(
            f"{notebooks[0]} and {notebooks[1]} may be one student's files from "
            "Canvas, or two students'. Add --layout canvas or --layout plain"
        )

    def read(file: File) -> Entry | None:
        match = _ANONYMOUS.match(_top(file)) or matches.get(_top(file))
        if not match or not _is_loose(file):
            return None
        owner = Owner(match["name"].strip(), match.groupdict().get("id", ""), "canvas")
        return Entry((owner,), int(match["upload"] or 0), bool(match["late"]), match[0])

    return read


def _blackboard(files: list[File]) -> Reader:
    # The task's title and a user's name may both hold underscores.
    prefixes = {m["prefix"] for file in files if (m := _BLACKBOARD.match(_top(file)))}
    title = os.path.commonprefix(list(prefixes)).rpartition("_")[0]

    def read(file: File) -> Entry | None:
        if not (match := _BLACKBOARD.match(_top(file))):
            return None
        if match[0].endswith(".txt"):
            return Entry()  # Blackboard's receipt.
        user = match["prefix"].removeprefix(f"{title}_")
        time = _timestamp(match["time"], "%Y-%m-%d-%H-%M-%S")
        return Entry((Owner(user, system="blackboard"),), time, prefix=match[0])

    return read


def _brightspace(files: list[File]) -> Reader:
    is_here = any(re.match(r"\d+-\d+ - .+ - ", _top(file)) for file in files)

    def read(file: File) -> Entry | None:
        if is_here and file.parts == ("index.html",):
            return Entry()
        if not (match := _BRIGHTSPACE.match(_top(file))):
            if re.match(r"\d+-\d+ - .+ - ", _top(file)):
                raise HomeworkError(
                    f"{_top(file)!r} looks like Brightspace's, but its date is not "
                    "like 'Oct 5, 2026 1110 PM'. Download it again in US English"
                )
            return None
        text = f"{match['day']} {match['hour']}:{match['rest']}"
        owner = Owner(match["name"].strip(), match["id"], "brightspace")
        return Entry((owner,), _timestamp(text, "%b %d, %Y %I:%M %p"), prefix=match[0])

    return read


def _gradescope(files: list[File]) -> Reader:
    index = next((f for f in files if f.parts == (GRADESCOPE_INDEX,)), None)
    entries = {GRADESCOPE_INDEX: Entry()}
    try:
        # Read as plain text, or the number 0123 would become 83.
        listed = yaml.load(index.read(), yaml.BaseLoader) if index else {}
        for folder, about in listed.items():
            owners = tuple(
                Owner(p[":name"], p.get(":sid", ""), "gradescope", p.get(":email", ""))
                for p in about[":submitters"]
            )
            entries[folder] = Entry(owners, order=int(re.findall(r"\d+", folder)[0]))
    except (yaml.YAMLError, AttributeError, LookupError, TypeError):
        raise HomeworkError(f"{GRADESCOPE_INDEX} is damaged") from None

    def read(file: File) -> Entry | None:
        if _GRADESCOPE.match(_top(file)) and _top(file) not in entries:
            raise HomeworkError(
                f"{_top(file)} looks like Gradescope's, but no {GRADESCOPE_INDEX} "
                "beside it says whose it is. Give the whole export, or --layout plain"
            )
        return entries.get(_top(file))

    return read


def _github(files: list[File]) -> Reader:
    """GitHub Classroom calls each student's clone ``assignment-user``."""
    clones = {_top(file) for file in files if file.parts[1:] == ("_toc.yml",)}
    task = os.path.commonprefix(list(clones)).rpartition("-")[0]

    def read(file: File) -> Entry | None:
        if _top(file) not in clones:
            return None
        return Entry((Owner(_top(file).removeprefix(f"{task}-"), system="github"),))

    return read


def _plain(files: list[File], homework: str) -> Reader:
    """A folder or a file is named after its student."""

    def name_in(file: File) -> str:
        name = _top(file)
        if _is_loose(file):
            name = re.sub(r"(\.ipynb)?\.\w{1,5}$", "", name)
            # What a browser and Jupyter add to a second copy, and the homework's name.
            name = re.sub(r"( \(\d+\)|-Copy\d+)$", "", name) or name
            own = rf"(?<![^\W_])(Copy[ _]of[ _])?{re.escape(homework)}(?![^\W_])"
            name = re.sub(own, "", name).strip(" _-.") or name
        return name.strip() or file.parts[0]

    authors = {name_in(file) for file in files if ".ipynb" in file.parts[-1]}

    def read(file: File) -> Entry:
        name = name_in(file)
        if _is_loose(file) and name not in authors:
            # As "Ann proofs.pdf" belongs with "Ann.ipynb".
            stems = [a for a in authors if re.match(rf"{re.escape(a)}[ _-]", name)]
            name = max(stems, key=len, default=name)
        return Entry((Owner(name),))

    return read


def _timestamp(text: str, form: str) -> float:
    try:
        return datetime.strptime(text, form).timestamp()
    except ValueError:
        raise HomeworkError(f"a file's name has the unreadable date {text!r}") from None
