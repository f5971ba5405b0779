"""The tests of each coded question tell right answers from wrong ones."""

import textwrap
import threading

import pytest

from lecture_code._grading.masters.master import read_masters
from lecture_code._grading.masters.outline import find_work, released_outlines
from lecture_code._grading.notebook import read_cells
from lecture_code._grading.running.examine import Examination
from lecture_code._grading.running.sandbox import Sandbox
from lecture_code._grading.running.scoring import coded_result
from lecture_code._grading.running.session import Session

from .answers import BORROWED, LEFT_TO_HIDDEN_TESTS, RIGHT, WRONG
from .support import ROOT, Notebook

HOMEWORK_OF = {
    question: outline.name
    for outline in released_outlines()
    for question in outline.questions
    if outline.sources("check", question)
}

# Keeps what the right answer returns in the visible check, and then only repeats it.
HARD_CODE = """
import itertools
right, seen = {name}, []
def {name}(*args):
    seen.append(right(*args))
    return seen[-1]
exec({check!r})
remembered = itertools.cycle(seen)
def {name}(*args):
    return next(remembered)
"""


@pytest.fixture(scope="module")
def masters():
    return read_masters(ROOT)


@pytest.fixture(scope="module")
def attempt(masters):
    """Return a function that grades one answer, with the others right."""
    sandbox = Sandbox(60, 2048, isolated=False)
    with Session(sandbox, threading.Event()) as session:

        def run(name, source):
            master = masters[HOMEWORK_OF[name]]
            notebook = Notebook(master.outline.name).solve().put(name, source)
            work = find_work(read_cells(bytes(notebook)), master.outline)
            exam = Examination(session, master.outline, work, sandbox.seconds)
            assert not any(outcome.error for outcome in exam.outcomes)
            question = master.questions[name]
            return coded_result(question, exam.check(name), exam), question.points

        yield run


def masters_answer(name):
    return Notebook(HOMEWORK_OF[name]).solve().source(name)


def with_body(name, body):
    signature = masters_answer(name).splitlines()[0]
    return signature + textwrap.indent(textwrap.dedent(body), "    ")


def test_every_coded_question_has_other_answers():
    assert RIGHT.keys() == WRONG.keys() == HOMEWORK_OF.keys()


@pytest.mark.parametrize("name", RIGHT)
def test_another_right_answer_loses_nothing(attempt, name):
    result, points = attempt(name, with_body(name, RIGHT[name]))
    assert (result.score, result.messages) == (points, [])


@pytest.mark.parametrize(("name", "slip"), [(n, s) for n in WRONG for s in WRONG[n]])
def test_a_slip_loses_marks(attempt, name, slip):
    old, new = WRONG[name][slip]
    assert old in masters_answer(name)
    result, points = attempt(name, masters_answer(name).replace(old, new))
    assert result.score < points
    # The slip must have been found by a comparison, and not be a typing error of ours.
    assert not any(m.startswith(("NameError", "TypeError")) for m in result.messages)
    if HOMEWORK_OF[name] >= "06":
        assert bool(result.messages) != ((name, slip) in LEFT_TO_HIDDEN_TESTS)


@pytest.mark.parametrize("name", HOMEWORK_OF)
def test_hard_coding_the_visible_case_earns_only_the_visible_point(attempt, name):
    check = Notebook(HOMEWORK_OF[name]).source(f"{name}-check")
    source = masters_answer(name) + HARD_CODE.format(name=name, check=check)
    result, _ = attempt(name, source)
    assert (result.score, result.messages) == (1, [])


@pytest.mark.parametrize("name", BORROWED)
def test_calling_the_package_loses_marks(attempt, name):
    result, _ = attempt(name, with_body(name, BORROWED[name]))
    assert "hands its work to `lecture_code`" in result.messages[0]
    # Refusing polynomials that are no duals is that student's own work.
    assert result.score == (1 if name == "activation_with_dual" else 0)


def test_a_partly_right_answer_earns_part_of_the_marks(attempt):
    old, new = WRONG["sine_kernel"]["overflows"]
    result, _ = attempt("sine_kernel", masters_answer("sine_kernel").replace(old, new))
    assert (result.score, result.hidden_passed, result.hidden_total) == (3, 2, 3)


def test_the_missing_half_is_named(attempt):
    old, new = WRONG["sine_kernel"]["the half is missing"]
    result, _ = attempt("sine_kernel", masters_answer("sine_kernel").replace(old, new))
    assert result.messages[0].startswith("Your kernel is twice the sampled value")
