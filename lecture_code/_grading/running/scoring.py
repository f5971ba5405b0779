"""Grading one student."""

import functools
import hashlib
import threading
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from ..marking.gradebook import Record, Result, ShownCell
from ..masters.master import Master, Question
from ..masters.outline import Work, caption
from .examine import Examination
from .sandbox import PACKAGE, Sandbox
from .session import Session


def master_digest(master: Master) -> str:
    """Return a fingerprint of everything besides the work that decides a score."""
    rules = {name: (q.points, q.tests) for name, q in master.questions.items()}
    return _digest((master.outline.sources("setup"), rules, _package_digest(PACKAGE)))


@functools.cache
def _package_digest(package: Path) -> str:
    """Tests rely on the package's checks and kernels, and on how work is run."""
    paths = {*package.rglob("*.py")} - {*package.glob("_grading/**/*.py")}
    paths.update(package.glob("_grading/running/*.py"))
    sources = [path.read_bytes() for path in sorted(paths)]
    return _digest((sources, version("numpy"), version("scipy")))


def score(
    record: Record,
    work: list[Work],
    master: Master,
    sandbox: Sandbox,
    cancel: threading.Event,
) -> Record:
    """Return the record with the results of running and testing the work."""
    with Session(sandbox, cancel) as session:
        exam = Examination(session, master.outline, work, sandbox.seconds)
        visible = {name: exam.check(name) for name in master.questions}
        # Hidden tests come after everything whose output the student will see.
        results = {
            name: coded_result(name, question, visible[name], exam)
            if question.tests
            else Result(score=None)
            for name, question in master.questions.items()
        }
    cells = [
        ShownCell(
            question=item.question,
            source=item.cell.source,
            is_code=item.cell.is_code,
            attachments=item.cell.attachments,
            text=outcome.text,
            error=outcome.error,
            pictures=outcome.pictures,
            saved=item.cell.saved,
        )
        for item, outcome in zip(work, exam.outcomes, strict=True)
        if not item.is_given
    ]
    notes = [f"code was stopped ({reason})" for reason in session.stops]
    errors = [(cell.question, cell.error) for cell in cells if cell.error]
    notes += [
        f"the code of {name} did not run to its end"
        for name in master.written
        if any(question == name for question, _ in errors)
    ]
    lacking = [error for _, error in errors if error.startswith("ModuleNotFound")]
    notes += dict.fromkeys(error.partition(", in")[0] for error in lacking)
    return replace(record, results=results, cells=cells, run_notes=notes)


def coded_result(
    name: str, question: Question, complaints: list[str], exam: Examination
) -> Result:
    """Add up the visible checks, which found `complaints`, and the hidden tests."""
    visible = [test for test in question.tests if not test.is_hidden]
    hidden = [test for test in question.tests if test.is_hidden]
    passed = [t for t, fault in zip(visible, complaints, strict=True) if not fault]
    hidden_passed = [test for test in hidden if exam.passes(name, test.source)]
    return Result(
        score=sum(test.points for test in passed + hidden_passed),
        messages=list(dict.fromkeys(filter(None, complaints))),
        hidden_passed=len(hidden_passed),
        hidden_total=len(hidden),
        lost=[caption(test.source) for test in hidden if test not in hidden_passed],
    )


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
