"""`make book`, with the project's own configuration, on two small chapters.

A build takes seconds, so changes whose effects can be told apart share one.
"""

import os
import shutil
import subprocess

import nbformat
import pytest
from bs4 import BeautifulSoup
from jupyter_cache import get_cache
from nbformat.v4 import new_code_cell, new_markdown_cell

CONTENTS = """
format: jb-book
root: book/index
chapters: [{file: book/first}, {file: book/second}, {file: exercises/task}]
"""

RESULTS = """
```{prf:theorem}
:label: theorem-NAME
$$ 1 < 2 $$ (equation-NAME)
```

```{exercise}
:label: exercise-NAME
Prove it.
```

See {prf:ref}`theorem-first`, {eq}`equation-second` and {ref}`exercise-second`.
"""

USE_HELPER = "import helper; print(helper.ANSWER)"


class Book:
    def __init__(self, folder):
        self.folder = folder
        self.site = folder / "_build/html"

    def write(self, name, text, code="pass"):
        """Write a notebook that notes each time that it is run."""
        notebook = nbformat.read(self.folder / "book/index.ipynb", as_version=4)
        note = f"print({name!r}, file=open('../runs', 'a'), flush=True)"
        notebook.cells[1:] = [new_markdown_cell(text), new_code_cell(f"{note}\n{code}")]
        nbformat.write(notebook, self.folder / f"{name}.ipynb")

    def copy(self, folder):
        return Book(shutil.copytree(self.folder, folder / "a book", symlinks=True))

    def build(self, **variables):
        runs = self.folder / "runs"
        runs.write_text("")
        inherited = {k: v for k, v in os.environ.items() if "GITHUB" not in k}
        result = subprocess.run(
            # The copy shares this environment, and must not install itself into it.
            ["make", "book", "--assume-old=install"],
            cwd=self.folder,
            env=inherited | {"PYTHONPATH": str(self.folder)} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log, self.ran = result.stdout, sorted(runs.read_text().split())
        return result.returncode == 0

    def page(self, name):
        return BeautifulSoup((self.site / f"{name}.html").read_bytes(), "html.parser")


@pytest.fixture(scope="module")
def built(copy_project, root):
    book = Book(copy_project())
    (book.folder / ".venv").symlink_to(root / ".venv")
    (book.folder / "_toc.yml").write_text(CONTENTS)
    shutil.rmtree(book.folder / "book/slides")  # They quote the real chapters.
    book.write("book/index", "# Front", USE_HELPER)
    book.write("book/first", "# 2. First\n" + RESULTS.replace("NAME", "first"))
    book.write("book/second", "# A. Second\n" + RESULTS.replace("NAME", "second"))
    book.write("exercises/task", "# Task", "raise NotImplementedError")
    (book.folder / "book/helper.py").write_text("ANSWER = 1")
    assert book.build(), book.log
    return book


@pytest.fixture
def book(built, tmp_path):
    """A copy of the built book, free to be changed."""
    return built.copy(tmp_path)


@pytest.fixture(scope="module")
def rebuilt(built, tmp_path_factory):
    """The book as a fork builds it, after edits to one chapter and to the grader."""
    book = built.copy(tmp_path_factory.mktemp("fork"))
    book.write("book/index", "# Front", "print(6 * 7)")
    (book.folder / "lecture_code/_grading/new.py").write_text("# Changed.\n")
    (book.site / "stale.html").touch()
    assert book.build(GITHUB_REPOSITORY="fork/book", GITHUB_REF_NAME="autumn"), book.log
    return book


def test_chapters_are_run_once_and_homework_is_not(built):
    assert built.ran == ["book/first", "book/index", "book/second"]
    assert "_build/html/index.html" in built.log


def test_results_are_numbered_by_chapter(built):
    text = built.page("book/second").article.get_text()
    assert "Theorem A.1" in text
    assert "See Theorem 2.1, (A.1) and Exercise A.1." in text


def test_with_no_address_and_no_pdf_their_buttons_are_left_out(built):
    page = built.page("book/first")
    assert [link.text for link in page.select(".launch a")] == ["Download .ipynb"]
    assert page.select("a[href^=http], a[href$=pdf]") == []


def test_a_rebuild_runs_the_edited_chapter_and_none_for_the_grader(rebuilt):
    assert rebuilt.ran == ["book/index"]
    assert rebuilt.page("book/index").select_one(".cell_output").text.strip() == "42"


def test_a_rebuild_keeps_no_stale_page(rebuilt):
    assert not (rebuilt.site / "stale.html").exists()


def test_a_helper_runs_every_chapter_and_a_warning_fails_every_build(book):
    (book.folder / "book/helper.py").write_text("ANSWER = 6 * 7")
    book.write("book/index", "# Front\nSee {eq}`missing`.", USE_HELPER)
    for ran in (["book/first", "book/index", "book/second"], []):
        assert not book.build()
        assert "equation not found: missing" in book.log
        assert book.ran == ran
        assert book.page("book/index").select_one(".cell_output").text.strip() == "42"


def test_stderr_and_an_error_in_one_frame_each_fail_and_are_not_kept(book):
    explorer = (
        "import lecture_code as lc\n"
        "lc.explore(lambda k=1: lc.plots.panel(ylim=(0, 1 / k)), k=[1, 0])"
    )
    book.write("book/index", "# Front", explorer)
    book.write("book/first", "# First", "import warnings; warnings.warn('too' ' wide')")
    assert not book.build()
    assert "index.ipynb" in book.log and "ZeroDivisionError" in book.log
    assert "first.ipynb" in book.log and "too wide" in book.log

    (cache,) = map(get_cache, book.folder.glob("_build/.jupyter_cache/*/"))
    assert cache.match_cache_file(str(book.folder / "book/second.ipynb"))
    for name in ("index", "first"):
        with pytest.raises(KeyError):
            cache.match_cache_file(str(book.folder / f"book/{name}.ipynb"))


def test_a_forks_buttons_and_notebooks_point_to_the_fork(rebuilt):
    book = rebuilt
    for name in ("book/first", "exercises/task"):
        links = [link["href"] for link in book.page(name).select(".launch a")]
        assert links == [
            f"https://mybinder.org/v2/gh/fork/book/autumn?urlpath=lab/tree/{name}.ipynb",
            "https://colab.research.google.com/github/fork/book/blob/"
            f"colab-notebooks/{name}.ipynb",
            f"../_sources/{name}.ipynb",
        ]
        published = nbformat.read(book.site / f"_sources/{name}.ipynb", as_version=4)
        assert '"https://github.com/fork/book@autumn"' in published.cells[0].source
        assert "fork" not in (book.folder / f"{name}.ipynb").read_text()


def test_the_pdf_without_chromium_is_refused_before_anything_runs(book):
    book.write("book/index", "# Front", "print(6 * 7)")
    assert not book.build(BOOK_PDF="1", CHROMIUM="no-such-browser", MAKEFLAGS="")
    assert "Chromium was not found" in book.log
    assert book.ran == []
