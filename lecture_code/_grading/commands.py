"""What each command does and prints. Its docstring is its help.

The grading tools take seconds to load, and ``check`` must do without them, so each
command imports them after its quick refusals.
"""

import contextlib
import importlib.util
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from . import HomeworkError
from .running.check import prepare
from .running.sandbox import PACKAGE, Sandbox

_GRADING_EXTRA = ["nbgrader", "nh3", "py_mini_racer", "pypdfium2", "python_calamine"]


def check(options: Namespace) -> int:
    """Run a notebook's checks as grading will."""
    work, master = prepare(options.notebook), None
    if options.hidden:
        course = _masters_folder()
        master = course / "solutions" / f"{_known(course, work.outline.name)}.ipynb"
    sandbox = Sandbox(options.timeout, options.memory, isolated=True)
    sandbox = replace(sandbox, isolated=not sandbox.obstacle())

    questions, failures = work.outline.questions, 0
    width = max(map(len, questions), default=0)
    for number, (name, word, remark) in enumerate(work.verdicts(sandbox, master), 1):
        failures += word == "FAILED"
        _say([f"{number}. {name:{width}}  {word:7}  {remark}".rstrip()])
    _say(work.remarks)
    return 1 if failures else 0


def release(options: Namespace) -> int:
    """Regenerate exercises/ from solutions/."""
    course = _course()
    names = [_known(course, name) for name in options.names]
    from .masters.master import read_masters
    from .masters.release import release

    paths = release(read_masters(course, names).values(), course)
    _say(str(path.relative_to(course)) for path in paths)
    return 0


def publish(options: Namespace) -> int:
    """Make or update the students' copy, without answers."""
    course = _course()
    names = [_known(course, name) for name in options.names]
    from .masters.publish import publish

    held = ", ".join(publish(course, options.folder, names))
    held = held or "no homework yet (name one to add it)"
    _say([f"{options.folder} has the book and {held}. Commit and push it there."])
    return 0


def grade(options: Namespace) -> int:
    """Write a class's gradebook, marking pages and feedback."""
    course, source, out = _course(), options.submissions, options.out
    name = _known(course, options.name)
    if source and out.resolve().is_relative_to(source.resolve()):
        raise HomeworkError(f"--out must lie outside the submissions, {source}")
    if not source and not (out / "gradebook.json").exists():
        raise HomeworkError(f"{out} has no gradebook yet, so give the submissions too")
    if not source and (options.student or options.layout or options.replace):
        raise HomeworkError("--student, --layout and --replace need the submissions")
    sandbox = _sandbox(options, (course, course / "solutions", source or out, out))

    from .downloads.roster import read_roster
    from .downloads.submissions import Submission, open_submissions
    from .marking.gradebook import Gradebook

    book, submissions = Gradebook(out, name), list[Submission]()
    if options.roster:
        book.set_roster(read_roster(options.roster).rows)
    with contextlib.ExitStack() as stack:
        if source:
            submissions = stack.enter_context(
                open_submissions(source, name, options.layout, options.student)
            )
        from .marking.intake import Intake
        from .marking.marks import Sheets
        from .marking.reports import write_reports
        from .masters.master import read_masters
        from .running.batch import Batch

        master = read_masters(course, [name])[name]
        intake = Intake(book, master.outline, course, options.replace)
        arrivals, students = intake.register(submissions)
        # A slip in the marks should be reported now, not after the class has run.
        Sheets(out, master, students)
        book.save_header()
        Batch(master, book, intake, sandbox, options.again).run(arrivals, options.jobs)
    _say(write_reports(book, master).summary)
    return 0


def export(options: Namespace) -> int:
    """Write the grades and the feedback that Canvas or Moodle imports."""
    course = _course()
    from .downloads.roster import read_roster
    from .export.systems import export
    from .marking.gradebook import Gradebook
    from .masters.master import read_masters

    book, roster = Gradebook(options.folder), read_roster(options.roster)
    (master,) = read_masters(course, [_known(course, book.homework)]).values()
    _say(export(book, master, roster, options.to))
    return 0


def totals(options: Namespace) -> int:
    """Join a term's gradebooks into one sheet."""
    course = _course()
    from .export.totals import write_totals
    from .marking.gradebook import Gradebook
    from .masters.master import read_masters

    books = [Gradebook(folder) for folder in options.folders]
    masters = read_masters(course, [_known(course, book.homework) for book in books])
    _say(write_totals(books, masters, options.out))
    return 0


def printable(text: str) -> str:
    """Return one line that cannot steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)


def _sandbox(options: Namespace, private: tuple[Path, ...]) -> Sandbox:
    sandbox = Sandbox(options.timeout, options.memory, not options.no_sandbox, private)
    if options.no_sandbox:
        print("Warning: submitted code runs with no isolation.", file=sys.stderr)
    elif obstacle := sandbox.obstacle():
        raise HomeworkError(
            f"submitted code cannot be isolated: {obstacle}. To let the code run with "
            "all your own rights instead, add --no-sandbox."
        )
    return sandbox


def _course() -> Path:
    """Return the checkout that holds the masters, if the grading tools are here."""
    if not all(map(importlib.util.find_spec, _GRADING_EXTRA)):
        raise HomeworkError(
            "this command needs nbgrader and the other grading tools. "
            'In a clone of the book, run: pip install -e ".[grading]"'
        )
    return _masters_folder()


def _masters_folder() -> Path:
    for folder in [Path.cwd(), *Path.cwd().parents, PACKAGE.parent]:
        if any(folder.glob("solutions/*.ipynb")):
            return folder
    raise HomeworkError(
        "no masters were found. Run this in a clone of the book that has solutions/"
    )


def _known(course: Path, name: str) -> str:
    name = Path(name).name.removesuffix(".ipynb")
    names = sorted(path.stem for path in course.glob("solutions/*.ipynb"))
    if name not in names:
        raise HomeworkError(f"there is no homework {name}, only {', '.join(names)}")
    return name
