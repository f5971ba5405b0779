"""Reading a class's download."""

import os
import unicodedata
import zipfile

import pytest

from lecture_code._grading import HomeworkError
from lecture_code._grading.downloads import submissions
from lecture_code._grading.downloads.choice import choose
from lecture_code._grading.downloads.submissions import Submission, open_submissions
from lecture_code._grading.marking.gradebook import Gradebook, Record
from lecture_code._grading.masters.outline import released_outlines
from lecture_code._grading.notebook import MAX_BYTES, Unreadable

from .support import NAME, grade, lay_out, solved

LAYOUTS = {
    "canvas": {
        "doejane_12_345_hw_2_1_a.ipynb": ("doejane", "12"),
        "doejane_12_346_hw-1.ipynb": ("doejane", "12"),
        "roerick_LATE_13_347_02_sine_nngp.ipynb": ("roerick", "13"),
        "poeann_14_text.html": ("poeann", "14"),
    },
    "moodle": {
        "Zoë O'Neil_7_assignsubmission_file_/a.ipynb": ("Zoë O'Neil", "7"),
        "Zoë O'Neil_7_assignsubmission_onlinetext_/text.html": ("Zoë O'Neil", "7"),
        "李 明_8_assignsubmission_file/a.ipynb": ("李 明", "8"),
        "Rick Roe_9_assignsubmission_file_a.ipynb": ("Rick Roe", "9"),
    },
    "dated": {
        "ann_2031_05_a.ipynb": ("ann", "2031"),
        "bob_2031_05_a.ipynb": ("bob", "2031"),
    },
    "folders": {"ann/a.ipynb": ("ann", ""), "bob/deep/er/a.ipynb": ("bob", "")},
    "files": {
        "j.doe.ipynb": ("j.doe", ""),
        "j.doe (1).ipynb": ("j.doe", ""),
        "ann_02_sine_nngp.ipynb": ("ann", ""),
        unicodedata.normalize("NFD", "Zoë.html"): ("Zoë", ""),
    },
}


def make_zip(path, names):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, "x" * 100)
    return path


def students(path):
    with open_submissions(path, NAME) as found:
        return {(submission.name, submission.id) for submission in found}


def chosen(folder):
    course = released_outlines()
    outline = next(outline for outline in course if outline.name == NAME)
    with open_submissions(folder, NAME) as (submission,):
        return choose(submission.files, outline, course)


@pytest.mark.parametrize("wrapper", ["", "download/"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_its_students(tmp_path, layout, wrapper):
    names = [wrapper + name for name in LAYOUTS[layout]] + ["__MACOSX/._x"]
    folder = lay_out(tmp_path / "class", dict.fromkeys(names, b"x"))
    expected = set(LAYOUTS[layout].values())
    assert students(make_zip(tmp_path / "class.zip", names)) == expected
    if (layout, wrapper) != ("files", "download/"):
        assert students(folder) == expected


def test_a_lone_student_is_not_taken_for_a_class(tmp_path):
    folder = lay_out(tmp_path / "late", {"ann/a.ipynb": b"x", "ann/b.ipynb": b"x"})
    assert students(folder) == {("ann", "")}
    assert students(make_zip(tmp_path / "late.zip", ["ann/a.ipynb"])) == {("ann", "")}


def test_zips_from_windows_and_macos(tmp_path):
    path = make_zip(tmp_path / "a.zip", ["ann\\a.ipynb", "Zo##/a.ipynb"])
    original = path.read_bytes()
    for letter in ["ë".encode(), "ë ".encode("cp437")]:
        path.write_bytes(original.replace(b"Zo##", b"Zo" + letter))
        assert students(path) == {("ann", ""), ("Zoë", "")}


@pytest.mark.parametrize("name", ["../a", "b/../../a", "/a", "..\\a", "C:\\a"])
def test_a_zip_with_a_path_outside_itself_is_refused(tmp_path, name):
    run = grade(make_zip(tmp_path / "a.zip", ["ann.ipynb", name]), tmp_path / "marks")
    assert run.status == 2 and "a path outside itself" in run.err
    assert os.listdir(tmp_path) == ["a.zip"]


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_UNPACKED_BYTES", 199), ("MAX_ENTRIES", 1)]
)
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    path = make_zip(tmp_path / "a.zip", ["ann.ipynb", "bob.ipynb"])
    monkeypatch.setattr(submissions, limit, value + 1)
    assert len(students(path)) == 2
    monkeypatch.setattr(submissions, limit, value)
    with pytest.raises(HomeworkError, match="is refused"):
        students(path)


def test_mistaken_arguments_are_named(tmp_path):
    lay_out(tmp_path, {"bad.zip": b"PK", "class/.DS_Store": b""})
    for source, out, complaint in [
        ("nowhere", "marks", "does not exist"),
        ("bad.zip", "marks", "damaged zip"),
        ("class", "marks", "holds no submissions"),
        ("class", "class/marks", "outside the submissions"),
    ]:
        run = grade(tmp_path / source, tmp_path / out)
        assert run.status == 2 and complaint in run.err
        assert not (tmp_path / out).exists()


def test_an_empty_folder_a_link_and_a_huge_file_are_named(tmp_path):
    folder, path = tmp_path / "class", tmp_path / "class/ann/a.ipynb"
    path.parent.mkdir(parents=True)
    with pytest.raises(Unreadable, match="no file was handed in"):
        chosen(folder)
    path.symlink_to(lay_out(tmp_path, {"b.ipynb": solved()}) / "b.ipynb")
    with pytest.raises(Unreadable, match="a link"):
        chosen(folder)
    path.unlink()
    path.write_bytes(b" " * MAX_BYTES + bytes(solved()))
    with pytest.raises(Unreadable, match="larger than 50 MB"):
        chosen(folder)


def test_among_equally_full_notebooks_the_newer_wins_and_then_the_name(tmp_path):
    names = ["ann/a.ipynb", "ann/a-2.ipynb", "ann/a-10.ipynb"]
    lay_out(tmp_path, {name: solved().add(f"# {name}") for name in names})
    for name in names:
        os.utime(tmp_path / name, (1000, 1000))
    assert chosen(tmp_path).file == "ann/a-10.ipynb"
    os.utime(tmp_path / "ann/a.ipynb", (2000, 2000))
    assert chosen(tmp_path).notes == ["3 different notebooks, used ann/a.ipynb"]


def test_namesakes_stay_apart_and_labels_do_not_change(tmp_path):
    book = Gradebook(tmp_path, NAME)
    first, second = Submission("Ann", "1"), Submission("Ann", "2")
    assert book.labels([first, second]) == ["Ann (1)", "Ann (2)"]
    book.save(Record("Ann", "Ann", "1"))
    assert book.labels([first, second]) == ["Ann", "Ann (2)"]
    assert book.labels([second]) == ["Ann (2)"]
    assert book.labels([Submission("Ann", "")]) == ["Ann"]
    assert book.labels([Submission("Bob", "1")]) == ["Bob"]
