"""The page on which one written question is marked, in a browser with no network."""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..files import write_whole
from .markup import to_html
from .work import STYLE

_WEB = Path(__file__).with_name("web")
_TEMPLATES = Environment(
    loader=FileSystemLoader(_WEB), autoescape=True, undefined=StrictUndefined
)


@dataclass
class Answer:
    """One student's answer. `points` and `comment` are the mark that now stands."""

    student: str
    # From `work_html` and `files_html`, with the assets in the page's folder.
    html: str
    notes: list[str]
    points: float | None
    comment: str
    # A digest, which changes when the answer does.
    version: str


def write_marking_page(
    folder: Path,
    *,
    book_id: str,
    homework: str,
    question: str,
    title: str,
    statement: str,
    rubric: str,
    maximum: float,
    answers: Iterable[Answer],
    others: Mapping[str, str],
) -> Path:
    """Write ``QUESTION.html``, and in ``answers/QUESTION/`` what it shows in turn.

    `statement` and `rubric` are Markdown. `others` gives each written question's title.
    """
    store = folder / "answers" / question
    rows = []
    for answer in answers:
        # From a folder, a page can load a script but cannot fetch anything else.
        script = f"document.currentScript.answer = {json.dumps(answer.html)};\n"
        path = store / f"{_digest(script)}.js"
        write_whole(path, script)
        rows.append(
            {
                "student": answer.student,
                "notes": answer.notes,
                "points": answer.points,
                "comment": answer.comment,
                "version": answer.version,
                "file": path.name,
                "shuffled": _digest(json.dumps([book_id, question, answer.student])),
            }
        )
    code = "".join(
        (_WEB / name).read_text("utf-8") for name in ("marks.js", "marking.js")
    )
    page = folder / f"{question}.html"
    html = _TEMPLATES.get_template("marking.html").render(
        sheet={
            "book": book_id,
            "homework": homework,
            "question": question,
            "maximum": maximum,
            "answers": rows,
        },
        title=title,
        statement=to_html(statement),
        rubric=to_html(rubric),
        others=others,
        style=STYLE + (_WEB / "marking.css").read_text("utf-8"),
        code=code,
        code_hash=base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(),
    )
    write_whole(page, html)
    in_use = {row["file"] for row in rows}
    for path in store.glob("*.js"):
        if path.name not in in_use:
            path.unlink()
    return page


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
