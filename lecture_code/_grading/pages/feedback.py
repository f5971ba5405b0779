"""A student's feedback: one page that stands alone."""

from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..marking.gradebook import Record
from ..marking.tally import Row
from ..masters.master import Master
from ..sheets import number
from .markup import to_html
from .work import STYLE, files_html, work_html

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(markdown=to_html, number=number, work=work_html)


def feedback_page(
    row: Row, record: Record, files: Mapping[str, Path], master: Master
) -> str:
    """Return the page. Of the master it is given only what the students have."""
    questions = {
        name: {"heading": q.heading, "points": q.points, "statement": q.statement}
        for name, q in master.questions.items()
    }
    return _TEMPLATES.get_template("feedback.html").render(
        title=master.title,
        questions=questions,
        row=row,
        record=record,
        files=files,
        other_files=files_html(files),
        style=STYLE,
    )
