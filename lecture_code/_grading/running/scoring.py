"""Grading one student."""

import hashlib
import threading
from dataclasses import replace

from ..marking.gradebook import Record, Result, ShownCell
from ..masters.master import Master, Question
from ..masters.outline import Work
from .examine import Examination
from .sandbox import Sandbox
from .session import Session


def master_digest(master: Master) -> str:
    """Return a fingerprint of everything in a master that decides a score."""
    rules = {name: (q.points, q.tests) for name, q in master.questions.items()}
    return _digest((master.outline.sources("setup"), rules))


def work_digest(work: list[Work]) -> str:
    return _digest([(w.question, w.cell.source, w.cell.attachments) for w in work])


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
            name: coded_result(question, visible[name], exam)
            if question.tests
            else _await_marking(name, work)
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
        )
        for item, outcome in zip(work, exam.outcomes, strict=True)
    ]
    notes = [f"code was stopped ({reason})" for reason in session.stops]
    return replace(record, results=results, cells=cells, run_notes=notes)


def coded_result(
    question: Question, complaints: list[str], exam: Examination
) -> Result:
    """Add up the visible checks, which found `complaints`, and the hidden tests."""
    visible = [test for test in question.tests if not test.is_hidden]
    hidden = [test for test in question.tests if test.is_hidden]
    passed = [t for t, fault in zip(visible, complaints, strict=True) if not fault]
    hidden_passed = [test for test in hidden if exam.passes(test.source)]
    return Result(
        score=sum(test.points for test in passed + hidden_passed),
        messages=list(dict.fromkeys(filter(None, complaints))),
        hidden_passed=len(hidden_passed),
        hidden_total=len(hidden),
    )


def _await_marking(question: str, work: list[Work]) -> Result:
    # A cell that lies under no question may be this one's answer, out of place.
    if any(w.question == question or not (w.question or w.cell.is_code) for w in work):
        return Result(score=None)
    return Result(score=0, messages=["not answered"])


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
