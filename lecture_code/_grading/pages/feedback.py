"""A student's feedback: one page that stands alone."""

import re
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..marking.gradebook import Record
from ..marking.sheets import Mark, number
from ..masters.master import Master
from .markup import is_picture, shortened, to_html

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(markdown=to_html, number=number, shortened=shortened)
_TEMPLATES.tests["picture"] = is_picture


def feedback_page(
    record: Record,
    master: Master,
    scores: Mapping[str, float | None],
    marks: Mapping[str, Mark],
) -> str:
    """Return the page. Of the master it is given only titles and points."""
    questions = {
        name: (re.sub(r" \([\d.]+ points?\)$", "", question.title), question.points)
        for name, question in master.questions.items()
    }
    return _TEMPLATES.get_template("feedback.html").render(
        title=master.title,
        questions=questions,
        record=record,
        scores=scores,
        marks=marks,
    )
