"""The tests of each coded question tell right answers from wrong ones.

The masters' cells run in this process, which is far quicker than the grader.
"""

import json
import re
import textwrap
import warnings
from unittest import mock

import pytest

from .answers import (
    ALSO_RIGHT,
    ASKED_ABOUT,
    BORROWED,
    LEFT_TO_HIDDEN_TESTS,
    RIGHT,
    WRONG,
)
from .support import ROOT, graded, solved

MASTERS = {
    path.stem: {
        cell["id"]: "".join(cell["source"])
        for cell in json.loads(path.read_bytes())["cells"]
    }
    for path in sorted(ROOT.glob("solutions/*.ipynb"))
}
CELLS_OF = {
    name: cells
    for cells in MASTERS.values()
    for name in cells
    if f"{name}-check" in cells
}

# Keeps what the right answer does in the visible check, and then only repeats it.
HARD_CODE = """
import itertools
right, seen = {name}, []
def {name}(*args):
    seen.append(ValueError)
    seen[-1] = right(*args)
    return seen[-1]
exec({check!r})
remembered = itertools.cycle(seen)
def {name}(*args):
    if (result := next(remembered)) is ValueError:
        raise result
    return result
"""


def hidden_tests(name):
    cells = CELLS_OF[name]
    return [cells[key] for key in cells if key.startswith(f"{name}-hidden")]


def attempt(name, answer):
    """Yield the error of the check, then of each hidden test, or None for a pass."""
    cells, names = CELLS_OF[name], {}
    with mock.patch("lecture_code.plots.use_style"):
        exec(cells["setup"], names)
    for question in filter(CELLS_OF.__contains__, cells):
        exec(answer if question == name else cells[question], names)
    for test in [cells[f"{name}-check"], *hidden_tests(name)]:
        try:
            with warnings.catch_warnings(action="ignore"):
                exec(test, dict(names))
        except Exception as error:
            yield error
        else:
            yield None


def with_body(name, body):
    signature = CELLS_OF[name][name].splitlines()[0]
    return signature + textwrap.indent(textwrap.dedent(body), "    ")


def test_every_coded_question_has_other_answers():
    assert RIGHT.keys() == WRONG.keys() == CELLS_OF.keys()


@pytest.mark.parametrize(("name", "way"), [*((n, "") for n in RIGHT), *ALSO_RIGHT])
def test_another_right_answer_loses_nothing(name, way):
    body = ALSO_RIGHT[name, way] if way else RIGHT[name]
    assert list(filter(None, attempt(name, with_body(name, body)))) == []


@pytest.mark.parametrize(("name", "slip"), [(n, s) for n in WRONG for s in WRONG[n]])
def test_a_slip_loses_marks(name, slip):
    old, new = WRONG[name][slip]
    assert old in CELLS_OF[name][name]
    errors = attempt(name, CELLS_OF[name][name].replace(old, new))
    error = next(errors)
    if (name, slip) in LEFT_TO_HIDDEN_TESTS:
        assert error is None
        error = next(filter(None, errors), None)
    # The slip must have been found, and not be a typing error of ours.
    assert isinstance(error, AssertionError | ValueError)
    if (name, slip) in ASKED_ABOUT:
        assert str(error).endswith(ASKED_ABOUT[name, slip])
    else:
        assert "?" not in str(error)


@pytest.mark.parametrize("name", CELLS_OF)
def test_hard_coding_the_visible_case_earns_only_the_visible_point(name):
    cells = CELLS_OF[name]
    answer = cells[name] + HARD_CODE.format(name=name, check=cells[f"{name}-check"])
    visible, *hidden = attempt(name, answer)
    assert visible is None and all(hidden)


@pytest.mark.parametrize("name", BORROWED)
def test_calling_the_package_loses_every_mark(name):
    for error in attempt(name, with_body(name, BORROWED[name])):
        assert "hands its work to `lecture_code`" in str(error)


def test_a_partly_right_answer_earns_part_of_the_marks(tmp_path):
    notebook = solved()
    answer = notebook.source("sine_kernel").replace(*WRONG["sine_kernel"]["overflows"])
    results = graded(tmp_path, {"Sample.ipynb": notebook.put("sine_kernel", answer)})
    assert results.scores("Sample")["sine_kernel"] == 3


def test_the_missing_half_is_named():
    name = "sine_kernel"
    answer = CELLS_OF[name][name].replace(*WRONG[name]["the half is missing"])
    error = next(attempt(name, answer))
    assert str(error).startswith("Your kernel is twice the sampled value")


@pytest.mark.parametrize("name", CELLS_OF)
def test_every_hidden_test_has_a_caption_of_one_sentence_without_figures(name):
    for test in hidden_tests(name):
        _, caption, code, *_ = test.splitlines()
        assert re.fullmatch(r"# [A-Z][A-Za-z ,'-]{15,}\.", caption)
        assert not code.startswith("#")


@pytest.mark.parametrize("homework", MASTERS)
def test_a_master_keeps_the_conventions(homework):
    cells = MASTERS[homework]
    assert cells["saving"] == next(iter(MASTERS.values()))["saving"]
    for key, source in cells.items():
        # JupyterLab typesets nothing in <details>, and "draw" could be sample or plot.
        assert not re.search(r"<details|\b[Dd]raw\b", source), key
        # A bare assert would show a traceback.
        assert not (key.endswith("-check") and "assert " in source), key
        assert "\n\n" not in source.partition("**Rubric.**")[2], key
