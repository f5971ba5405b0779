"""The way back to Moodle, and a term's totals. `test_term.py` goes to Canvas."""

import pytest

from . import importers
from .support import table

PEOPLE = {"ann1": "Ann Li", "ann2": "Ann Li", "bo": "=Bo_B", "cy": "Cy"}


def moodle(small, name, first, points):
    """Grade a Moodle assignment whose participants are numbered from `first`."""
    sheet = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,"
    sheet += "Last modified (grade),Feedback comments\n"
    files = {}
    for number, (user, person) in enumerate(PEOPLE.items(), first):
        status = "Submitted for grading - 2 hours late" * (user == "bo")
        sheet += (
            f"Participant {number},{person},{user}@example.org,{status},,10.00,-,Hi\n"
        )
        if user in points:
            notebook = small.notebook(points[user], proof="", name=name)
            files[f"{person}_{number}_assignsubmission_file/a.ipynb"] = notebook
    small.write({f"{name}.csv": sheet})
    small.zip(f"{name}.zip", files)
    return small.grade(f"{name}.zip", "--roster", f"{name}.csv", name=name, out=name)


def test_moodle_gets_each_finished_grade_under_its_participant(small):
    results = moodle(small, "A", 10, {"ann1": 1, "ann2": 2, "bo": 3})
    assert results.rows["'=Bo_B"]["late"] == "yes"
    run = small.run("export", "A", "--to", "moodle", "--roster", "A.csv")
    assert run.status == 0 and "Cy is left out" in run.out
    folder = small.folder / "A/moodle"
    assert importers.moodle_grades(folder / "grades.csv") == {10: 1, 11: 2, 12: 3}
    assert ",=Bo" not in (folder / "grades.csv").read_text("utf-8")
    pages = importers.moodle_feedback(folder / "feedback.zip")
    assert all(f">{n - 9} of 10" in pages[n] for n in [10, 11, 12]) and len(pages) == 3


@pytest.mark.parametrize(
    ("to", "old", "new", "complaint"),
    [
        ("canvas", "", "", "is not Canvas's gradebook export"),
        ("moodle", "Participant 1", "Participant 2", "another assignment's worksheet"),
        ("moodle", "10.00", "100.00", "out of 100, and this homework out of 10"),
    ],
)
def test_the_wrong_roster_is_refused(small, to, old, new, complaint):
    moodle(small, "A", 10, {"ann1": 1})
    small.write({"A.csv": (small.folder / "A.csv").read_text().replace(old, new)})
    run = small.run("export", "A", "--to", to, "--roster", "A.csv")
    assert run.status == 2 and complaint in run.err
    assert not (small.folder / "A" / to).exists()


def test_totals_join_by_address_and_not_by_moodles_numbers(small):
    moodle(small, "A", 10, {"ann1": 1, "ann2": 2, "bo": 3, "cy": 4})
    moodle(small, "B", 11, {"ann1": 6, "ann2": 3, "bo": 1})
    small.write({"late.ipynb": small.notebook(name="B")})
    small.grade("late.ipynb", "--student", "=Bo_B", name="B", out="B")
    assert small.run("totals", "A", "B", "--out", "term.csv").status == 0
    rows = {row["email"][:-12]: row for row in table(small.folder / "term.csv")}
    totals = {user: row["total"] for user, row in rows.items()}
    assert totals == {"ann1": "7", "ann2": "5", "bo": "", "cy": "4"}
    assert rows["bo"]["status"] == "B is not fully marked"
    assert rows["cy"]["status"] == "B counts 0, since nothing was handed in"


def test_totals_refuse_to_guess_between_namesakes_or_results(small):
    for name in "AB":
        files = [f"Ann_{ord(name) + n}_assignsubmission_file/a.ipynb" for n in [0, 1]]
        small.zip("class.zip", dict.fromkeys(files, small.notebook(name=name)))
        small.grade("class.zip", name=name, out=name)
    assert "from a namesake" in small.run("totals", "A", "B", "--out", "t.csv").err
    small.zip("class.zip", {"Bob.ipynb": small.notebook()})
    small.grade("class.zip")
    assert "two results" in small.run("totals", "marks", "marks", "--out", "t.csv").err
