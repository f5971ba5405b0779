"""A student's markup stays inert, and their mathematics stays readable."""

from html.parser import HTMLParser

import pytest

from lecture_code._grading.pages.markup import to_html

from .support import graded, solved

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAA"
    "AABJRU5ErkJggg=="
)
MARKUP = [
    "<script>document.title = 'ran'</script>",
    "</pre></div><img src=x onerror=\"document.title = 'ran'\">",
    "<style>body { display: none }</style>",
    "[link](javascript:void(0)) <file:///a> ![remote](picture.png)",
    "![svg](data:image/svg+xml;base64,PHN2Zy8+)",
    r"$\text{</math><script>document.title = 'ran'</script>}$",
    r"$$\href{javascript:void(0)}{x} \style{position:fixed}{y}$$",
    r"$\def\a{\a\a}\a$ $\frac{$",
    '```"><script>\nx\n```',
]


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append(
        (tag, dict(attributes))
    )
    parser.feed(html)
    return found


@pytest.mark.parametrize("source", MARKUP)
def test_markup_makes_no_active_element(source):
    for tag, attributes in elements(to_html(source)):
        assert tag in ("p", "span", "code", "pre") or tag.startswith("m")
        assert not {"href", "src", "style", "onerror"} & attributes.keys()


@pytest.mark.parametrize(
    "source",
    [
        r"$$\begin{aligned} a &= \frac12 \\ &< b \end{aligned}$$",
        r"\begin{align*} a &= \frac12 \\ &< b \end{align*}",
        "So\n$$\na = \\frac12 < b\n$$\nand so on.",
        r"So $ a = \frac12 < b $.",
    ],
)
def test_mathematics_is_typeset(source):
    html = to_html(source)
    assert "<mfrac>" in html and "&lt;" in html and "&amp;" not in html
    assert "$" not in html and "\\" not in html


def test_photographs_pasted_in_jupyter_or_colab_are_shown():
    address = f"data:image/png;base64,{PIXEL}"
    for source in ["![proof](attachment:my%20page.png)", f"![proof]({address})"]:
        html = to_html(source, {"my page.png": address})
        assert ("img", {"src": address, "alt": "proof"}) in elements(html)


@pytest.fixture(scope="module")
def page_path(tmp_path_factory):
    text = "\n\n".join(MARKUP)
    notebook = solved().solve(experiments=True).put("sine_derivation", text)
    notebook.add(f"print({text!r})\nraise ValueError({text!r})")
    notebook.add(f"from IPython.display import HTML\nHTML({text!r})")
    name = "<img src=x onerror=alert(1)>"
    results = graded(tmp_path_factory.mktemp("markup"), {f"{name}.ipynb": notebook})
    return results.folder / results.rows[name]["feedback"]


def test_the_page_has_only_our_own_elements(page_path):
    found = elements(page_path.read_text("utf-8"))
    assert [tag for tag, _ in found if tag in ("script", "style")] == ["style"]
    sources = [attributes["src"] for tag, attributes in found if tag == "img"]
    assert len(sources) == 3 and all(s.startswith("data:image/png") for s in sources)


def test_in_a_browser_the_page_runs_nothing_and_fits_a_phone(page_path, browser):
    page, requests = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(page_path.as_uri())
    assert page.title() != "ran" and len(requests) == 1
    assert "<script>document.title" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
