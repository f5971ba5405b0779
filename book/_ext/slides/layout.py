"""Rearranges a page's nested sections as a row of slides."""

from itertools import accumulate

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.util import logging

_logger = logging.getLogger(__name__)


def check_outline(doctree: nodes.document) -> None:
    titles = [node for node in doctree if isinstance(node, nodes.section)]
    deeper = [
        section
        for section in doctree.findall(nodes.section)
        if isinstance(section.parent.parent, nodes.section)
    ]
    if len(titles) != 1 or deeper:
        message = "a deck has one # title, a ## heading for each slide, and no others"
        _logger.warning(message, location=[*deeper, *titles[1:], doctree][0])


def slides_html(body: str) -> str:
    page = BeautifulSoup(body, "html.parser")
    for unwanted in page.select(".headerlink"):
        unwanted.decompose()
    for link in page.select("a[href]:not([href^='#'])"):
        link["target"] = "_blank"  # The deck keeps its place, and its labs their state.
    slides = page.select("section:has(> :is(h1, h2))")
    for slide in slides:
        slide.extract()
    times = [_seconds(slide) for slide in slides]
    for slide, seconds, end in zip(slides, times, accumulate(times), strict=True):
        slide["data-timing"] = str(seconds)
        if seconds:
            plan = (
                f"from {_clock(end - seconds)} to {_clock(end)} of {_clock(sum(times))}"
            )
            line = page.new_tag("p", attrs={"class": "plan"})
            line.append(page.new_tag("b", string=f"{seconds / 60:.3g} min, {plan}"))
            slide.select(".notes")[0].insert(0, line)
        _arrange(page, slide)
    return "\n".join(map(str, slides))


def _seconds(slide: Tag) -> int:
    return sum(int(str(notes["data-timing"])) for notes in slide.select(".notes"))


def _clock(seconds: int) -> str:
    return f"{seconds // 60}:{seconds % 60:02}"


def _arrange(page: BeautifulSoup, slide: Tag) -> None:
    """Leave a slide with its heading, a body, a footer and its notes."""
    heading = slide.select("h1, h2")[0].extract()
    notes = [each.extract() for each in slide.select(".notes")]
    footer = page.new_tag("footer")
    footer.extend([source.extract() for source in slide.select(".source")])
    body = page.new_tag("div", attrs={"class": "body"})
    body.extend(slide.find_all(recursive=False))
    for room in body.select(".room:has(.explorer, [data-lab])"):
        room["data-prevent-swipe"] = ""
    slide.clear()
    slide["class"] = "title" if heading.name == "h1" else "slide"
    slide.extend([heading, body, footer, *notes])
    # A lone panel is nearly square, and so is largest with the words beside it.
    rooms, words = body.select(":scope > .room"), body.select(":scope > :not(.room)")
    if len(rooms) == 1 and len(rooms[0].select("img")) == 1 and words:
        body["class"] = "body beside"
        _keep_order_of_steps(body)
        column = page.new_tag("div", attrs={"class": "words"})
        column.extend(words)
        body.insert(0, column)


def _keep_order_of_steps(body: Tag) -> None:
    for index, step in enumerate(body.select(".fragment")):
        step["data-fragment-index"] = str(index)
