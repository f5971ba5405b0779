"""The ``homework`` command line."""

import argparse
import importlib.util
import io
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from .._numerics.threads import granted_cores
from . import HomeworkError
from .masters.outline import find_work, identify, released_outlines
from .notebook import Unreadable, read_cells
from .running.examine import Examination
from .running.sandbox import PACKAGE, Sandbox
from .running.session import Session

_GRADING_EXTRA = ["nbgrader", "jinja2", "latex2mathml", "mdit_py_plugins", "nh3"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command. Return 0, or 1 if a check failed, or 2 on an error."""
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Being told to stop is handled like Ctrl-C, so that no worker is left behind.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return options.command(options)
    except (HomeworkError, OSError) as error:
        print(f"homework: {_printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nhomework: interrupted. Run it again to carry on.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)


def _release(options: argparse.Namespace) -> int:
    course = _course()
    from .masters.master import release

    for path in release(course):
        print(path.relative_to(course))
    return 0


def _check(options: argparse.Namespace) -> int:
    try:
        cells = read_cells(options.notebook.read_bytes())
        outline = identify(cells, released_outlines())
    except Unreadable as fault:
        raise HomeworkError(f"{options.notebook} is {fault}") from None
    work = find_work(cells, outline)
    sandbox = Sandbox(options.timeout, options.memory, isolated=True)
    sandbox = replace(sandbox, isolated=not sandbox.obstacle())

    width, failures = max(map(len, outline.questions)), 0
    with Session(sandbox, threading.Event()) as session:
        exam = Examination(session, outline, work, sandbox.seconds)
        for question in outline.questions:
            verdict, remark = exam.verdict(question)
            failures += verdict == "FAILED"
            line = f"{question:{width}}  {verdict:7}  {_printable(remark)}"
            print(line.rstrip(), flush=True)
    return 1 if failures else 0


def _grade(options: argparse.Namespace) -> int:
    course, source, out = _course(), options.submissions, options.out
    from .downloads.submissions import open_submissions
    from .marking.gradebook import Gradebook

    name = Path(options.name).name.removesuffix(".ipynb")
    names = sorted(path.stem for path in course.glob("solutions/*.ipynb"))
    if name not in names:
        raise HomeworkError(f"there is no homework {name}, only {', '.join(names)}")
    if out.resolve().is_relative_to(source.resolve()):
        raise HomeworkError(f"--out must lie outside the submissions, {source}")
    private = (course, course / "solutions", source, out)
    sandbox = Sandbox(options.timeout, options.memory, not options.no_sandbox, private)
    if options.no_sandbox:
        print("Warning: submitted code runs with no isolation.", file=sys.stderr)
    elif obstacle := sandbox.obstacle():
        raise HomeworkError(
            f"{obstacle}, so submitted code cannot be isolated. On Debian or Ubuntu, "
            "`sudo apt install bubblewrap`. To let the code run with all your own "
            "rights instead, add --no-sandbox."
        )

    gradebook = Gradebook(out, name)
    with open_submissions(source, name) as submissions:
        # nbgrader takes seconds to load, so the quick refusals come first.
        from .masters.master import read_masters
        from .running.batch import Batch

        masters = read_masters(course)
        outlines = [master.outline for master in masters.values()]
        batch = Batch(masters[name], outlines, gradebook, sandbox, options.again)
        summary = batch.run(submissions, options.jobs)

    for student, status in summary.statuses.items():
        if status != "graded":
            print(_printable(f"{student}: {status}"))
    graded = sum(status.startswith("graded") for status in summary.statuses.values())
    print(f"Graded {graded} of {len(summary.statuses)}: see {out / 'grades.csv'}.")
    if summary.unmarked:
        print(
            f"Answers left to mark by hand: {summary.unmarked}. Read them in "
            f"{out / 'feedback'}, fill in {out / 'marks.csv'}, and run this again."
        )
    if summary.set_aside:
        print(
            f"grades.csv had been edited, and that copy is now {summary.set_aside}. "
            "Only marks entered in marks.csv count."
        )
    return 0


def _course() -> Path:
    """Return the checkout that holds the masters, if the grading tools are here."""
    if not all(map(importlib.util.find_spec, _GRADING_EXTRA)):
        raise HomeworkError(
            "this command needs nbgrader and the other grading tools. "
            'In a clone of the book, run: pip install -e ".[grading]"'
        )
    for folder in [Path.cwd(), *Path.cwd().parents, PACKAGE.parent]:
        if any(folder.glob("solutions/*.ipynb")):
            return folder
    raise HomeworkError(
        "no masters were found. Run this in a clone of the book that has solutions/"
    )


def _printable(text: str) -> str:
    """Return one line that cannot steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def _at_least(least: int, kind: type) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) < 2**30:
            raise argparse.ArgumentTypeError(f"{text} is not a number from {least} up")
        return value

    return number


def _parser() -> argparse.ArgumentParser:
    limits = argparse.ArgumentParser(add_help=False)
    limits.add_argument(
        "--timeout",
        type=_at_least(1, float),
        default=30,
        metavar="SECONDS",
        help="time for one statement or one test (default: %(default)s)",
    )
    limits.add_argument(
        "--memory",
        type=_at_least(768, int),
        default=2048,
        metavar="MB",
        help="memory for one notebook (default: %(default)s)",
    )
    parser = argparse.ArgumentParser(
        prog="homework", description="Release, check and grade the book's homework."
    )
    commands = parser.add_subparsers(required=True, metavar="{release,check,grade}")

    release = commands.add_parser(
        "release", help="regenerate exercises/ from solutions/"
    )
    release.set_defaults(command=_release)

    check = commands.add_parser(
        "check",
        parents=[limits],
        help="run a notebook's visible checks as grading will",
    )
    check.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    check.set_defaults(command=_check)

    grade = commands.add_parser(
        "grade", parents=[limits], help="write a class's gradebook and feedback"
    )
    grade.add_argument("name", metavar="NAME", help="for example 02_sine_nngp")
    grade.add_argument(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a folder or zip: Canvas's, Moodle's, or a folder or file a student",
    )
    grade.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="this homework's results"
    )
    grade.add_argument(
        "--jobs",
        type=_at_least(1, int),
        default=min(granted_cores(), 8),
        metavar="N",
        help="notebooks to run at once (default here: %(default)s)",
    )
    grade.add_argument(
        "--again", action="store_true", help="run unchanged submissions again too"
    )
    grade.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run submitted code without isolation, with all your rights",
    )
    grade.set_defaults(command=_grade)
    return parser
