"""The ``homework`` command line."""

import argparse
import io
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from .._numerics.threads import granted_cores
from . import HomeworkError, commands

_LAYOUTS = [
    "canvas",
    "moodle",
    "gradescope",
    "blackboard",
    "brightspace",
    "github",
    "plain",
]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command. Return 0, or 1 if a check failed, or 2 on an error."""
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    # Before Python 3.12, an optional argument that follows a flag is left over.
    if (
        len(rest) == 1
        and rest[0][:1] != "-"
        and not vars(options).get("submissions", 1)
    ):
        options.submissions = Path(rest.pop())
    if rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Being told to stop is handled like Ctrl-C, so that no worker is left behind.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return options.command(options)
    except (HomeworkError, OSError) as error:
        for fault in error.args if isinstance(error, HomeworkError) else [error]:
            print(f"homework: {commands.printable(str(fault))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nhomework: interrupted. Run it again to carry on.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)


def _at_least(least: int, kind: type) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) < 2**30:
            raise argparse.ArgumentTypeError(f"{text} is not a number from {least} up")
        return value

    return number


def _limits() -> argparse.ArgumentParser:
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
    return limits


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="homework", description="Release, check and grade the book's homework."
    )
    choices = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        command: Callable[[argparse.Namespace], int], *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        about = command.__doc__
        added = choices.add_parser(
            command.__name__, help=about, description=about, parents=parents
        )
        added.set_defaults(command=command)
        return added

    check = add(commands.check, _limits())
    check.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    check.add_argument(
        "--hidden", action="store_true", help="run the hidden tests in solutions/ too"
    )

    release = add(commands.release)
    release.add_argument("names", nargs="*", metavar="NAME", help="by default, all")

    publish = add(commands.publish)
    publish.add_argument("folder", type=Path, metavar="FOLDER")
    publish.add_argument(
        "names", nargs="*", metavar="NAME", help="homework to add to what it has"
    )

    _add_grade_options(add(commands.grade, _limits()))

    export = add(commands.export)
    export.add_argument("folder", type=Path, metavar="DIR", help="a gradebook")
    export.add_argument("--to", choices=["canvas", "moodle"], required=True)
    export.add_argument(
        "--roster",
        type=Path,
        required=True,
        metavar="FILE",
        help="Canvas's gradebook export, or this assignment's worksheet from Moodle",
    )

    totals = add(commands.totals)
    totals.add_argument("folders", type=Path, nargs="+", metavar="DIR")
    totals.add_argument("--out", type=Path, required=True, metavar="FILE")
    return parser


def _add_grade_options(grade: argparse.ArgumentParser) -> None:
    grade.add_argument("name", metavar="NAME", help="for example 02_sine_nngp")
    grade.add_argument(
        "submissions",
        type=Path,
        nargs="?",
        metavar="SUBMISSIONS",
        help="a download, zipped or not, or one file; leave it out to bring in marks",
    )
    grade.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="this homework's results"
    )
    grade.add_argument(
        "--roster",
        type=Path,
        metavar="FILE",
        help="the class list, which is remembered",
    )
    grade.add_argument("--layout", choices=_LAYOUTS, help="by default, recognised")
    grade.add_argument(
        "--student", metavar="NAME", help="the one student whose files these all are"
    )
    grade.add_argument(
        "--replace",
        action="store_true",
        help="count these files even if they are older",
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
