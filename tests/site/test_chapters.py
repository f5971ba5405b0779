"""Every chapter gives its reader something to do, and names its sources."""

import ast
import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from pybtex.database import parse_file

BOOK = Path(__file__).parents[2] / "book"
PAGES = [*BOOK.glob("*.*[bd]"), *BOOK.glob("guide/*.*")]
chapters = pytest.mark.parametrize(
    "path", sorted(BOOK.glob("[0-9]*.ipynb")), ids=lambda path: path.stem
)


def cells(path):
    return nbformat.read(path, as_version=4).cells


def text(path):
    if path.suffix != ".ipynb":
        return path.read_text(encoding="utf-8")
    return "\n\n".join(cell.source for cell in cells(path))


@chapters
def test_every_section_has_something_to_do(path):
    assert text(path).count(":class: question") >= 4
    idle = [
        section.splitlines()[0]
        for section in text(path).split("\n## ")[1:]
        if not re.search(r":class: (question|turn)|lc\.explore\(|lc\.labs\.", section)
    ]
    assert set(idle) <= {"Summary", "Exercises", "Further reading"}


@chapters
def test_each_turn_has_a_solution_that_must_pass_the_same_check(path):
    def attempt(cell):
        return re.sub(r"\s|,\s*\)", "", cell.source.split("checks.attempt")[1]).strip(
            ")"
        )

    every = cells(path)
    turns = [
        i for i, c in enumerate(every) if "your-turn" in c.metadata.get("tags", [])
    ]
    assert 1 <= len(turns) <= 2
    for turn, solution in (every[i : i + 2] for i in turns):
        assert "return ..." in turn.source and "assert" not in turn.source
        assert "assert checks.attempt" in solution.source
        assert attempt(solution) == attempt(turn)
        assert solution.metadata.jupyter.source_hidden
        assert "hide-cell" in solution.metadata.tags


def minutes_needed(cells):
    """The rule that the front page states."""
    prose = "\n\n".join(c.source for c in cells if c.cell_type == "markdown")
    code = [c for c in cells if c.cell_type == "code"]
    unread = r"\$\$.*?\$\$|\]\(.*?\)|^```+(\{.*?\})?|^:\w+:.*?$"
    words = re.sub(unread, "", prose, flags=re.DOTALL | re.MULTILINE).split()
    lines = sum(len(c.source.splitlines()) for c in code if not c.metadata.get("tags"))
    short = prose.count("$$") // 2 + prose.count(":class: question")
    long = prose.count(":class: turn") + prose.count("{exercise}")
    long += sum("lc.labs." in c.source for c in code)
    return len(words) / 100 + lines / 10 + 2 * short + 5 * long


def minutes_allowed(path):
    (minutes,) = re.findall(r"Allow (\d+) minutes", text(path))
    return int(minutes)


@pytest.mark.parametrize(
    "path", sorted(BOOK.glob("[0-9ab]*.ipynb")), ids=lambda path: path.stem
)
def test_the_time_allowed_follows_the_rule(path):
    """Times are rounded up to tens, and a small edit need not change one."""
    needed = minutes_needed(cells(path))
    assert needed - 5 < minutes_allowed(path) < needed + 15


def test_the_routes_add_up_their_chapters():
    stated = re.findall(r"chapters take about (\d+) hours", text(BOOK / "index.ipynb"))
    routes = (BOOK.glob(each) for each in ["0[1-5]*.ipynb", "[0-9]*.ipynb"])
    hours = [round(sum(map(minutes_allowed, route)) / 60) for route in routes]
    assert list(map(int, stated)) == hours


def test_every_visible_check_shows_something(site, docnames):
    silent = []
    for name in (name for name in docnames if name.startswith("book/")):
        page = BeautifulSoup((site / f"{name}.html").read_bytes(), "html.parser")
        for cell in page.select("div.cell:not([class*=tag_])"):
            code = cell.select_one(".cell_input").get_text()
            if "assert " in code and not cell.select(".cell_output"):
                silent.append((name, code[:60]))
        assert not page.select(".cell_output img"), f"a stray picture in {name}"
    assert silent == []


def test_every_link_to_a_cell_finds_it():
    ids = {p: {cell.id for cell in cells(p)} for p in PAGES if p.suffix == ".ipynb"}
    for page in PAGES:
        prose = re.sub(r"`\[.*?`", "", text(page))
        for name, label in re.findall(r"\]\(([^)]+)#cell-id=([^)]+)\)", prose):
            assert label in ids[(page.parent / name).resolve()], (page.name, label)


def test_every_work_is_cited_by_its_address():
    addresses = set()
    for entry in parse_file(BOOK / "references.bib").entries.values():
        doi = entry.fields.get("doi", "").replace("(", "%28").replace(")", "%29")
        addresses.add(entry.fields.get("url", doi and f"https://doi.org/{doi}"))
    prose = "".join(text(page) for page in PAGES)
    assert set(re.findall(r"\d{4}\]\((http[^)]+)\)", prose)) == addresses - {""}


def names(node, context):
    """The global variables that some code reads, or that it sets."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, context) else set()
    children = list(ast.iter_child_nodes(node))
    found = set().union(*(names(child, context) for child in children))
    if isinstance(node, ast.FunctionDef) and context is ast.Store:
        return {node.name}
    if isinstance(node, ast.FunctionDef | ast.ListComp | ast.GeneratorExp):
        local = {arg.arg for arg in ast.walk(node) if isinstance(arg, ast.arg)}
        return found - local.union(*(names(child, ast.Store) for child in children))
    return found


@chapters
def test_a_turn_can_be_answered_after_run_all(path):
    """It reads no variable that a later cell changes."""
    code = [cell for cell in cells(path)[1:] if cell.cell_type == "code"]
    trees = [ast.parse(cell.source) for cell in code]
    for i, cell in enumerate(code):
        if "solution" in cell.metadata.get("tags", []):
            needed = names(trees[i], ast.Load) - names(trees[i], ast.Store)
            changed = (names(tree, ast.Store) for tree in trees[i + 1 :])
            assert needed & set().union(*changed) == set()
