"""A student's Markdown and mathematics as HTML that can do nothing but be read.

Mathematics becomes MathML, which browsers draw themselves, so a feedback page needs
no script and no network.
"""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_CHARACTERS = 50_000

_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]+")
# A macro can expand without end.
_MACRO = re.compile(r"\\(def|\w*newcommand|\w*newenvironment|DeclareMathOperator)")
_FUNCTION_NAME = r'<mo lspace="0.17em" rspace="0.17em">\1</mo>'
_MATHML = """math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover
    munder munderover mtable mtr mtd mstyle mpadded mphantom menclose"""
_MATHML_ATTRIBUTES = """display displaystyle mathvariant stretchy fence form accent
    linethickness columnalign movablelimits minsize maxsize lspace rspace width"""


def is_picture(address: str) -> bool:
    """Say whether an address holds a bitmap itself, and so fetches and runs nothing."""
    return bool(_PICTURE.fullmatch(address))


def to_html(source: str, attachments: Mapping[str, str] | None = None) -> str:
    """Render Markdown. HTML and links stay text, and only embedded pictures show."""
    pictures = dict(attachments or {})

    def attach(match: re.Match[str]) -> str:
        pictures[name := f"embedded-{len(pictures)}"] = match[0]
        return f"attachment:{name}"

    # Colab puts a pasted photograph into the text itself.
    return _MARKDOWN.render(
        shortened(_PICTURE.sub(attach, source)), {"files": pictures}
    )


def shortened(source: str) -> str:
    if len(source) <= MAX_CHARACTERS:
        return source
    return f"{source[:MAX_CHARACTERS]}\n\n[the rest is left out]"


def _mathml(latex: str, display: bool) -> str:
    as_typed = f"<code>{escape(latex)}</code>"
    if _MACRO.search(latex):
        return as_typed
    # The converter knows these layouts by one name only.
    latex = re.sub(r"\\(begin|end)\{equation\*?\}", "", latex)
    latex = re.sub(r"\\(begin|end)\{(align|aligned|gather)\*?\}", r"\\\1{split}", latex)
    try:
        mathml = convert(latex, display="block" if display else "inline")
    except Exception:  # It has an exception for each way of mistyping a formula.
        return as_typed
    # TeX leaves a little space around "sin" and its like, and MathML does not.
    mathml = re.sub(r"<mi>([a-z]{2,})</mi>", _FUNCTION_NAME, mathml)
    return nh3.clean(
        mathml,
        tags=set(_MATHML.split()),
        attributes={"*": set(_MATHML_ATTRIBUTES.split())},
    )


def _formula(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    token = tokens[index]
    if token.type == "math_inline":
        return _mathml(token.content, display=False)
    return f'<span class="formula">{_mathml(token.content, display=True)}</span>'


def _image(
    renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any
) -> str:
    token = tokens[index]
    name = _MARKDOWN.normalizeLinkText(str(token.attrs["src"]))
    address = env["files"].get(name.removeprefix("attachment:"), "")
    if not is_picture(address):
        return escape(f"[a picture that is not in the notebook: {name}]")
    return f'<img src="{address}" alt="{escape(token.content or "A picture")}">'


def _paragraph_heading(
    renderer: Any, tokens: Sequence[Token], index: int, *rest: Any
) -> str:
    """Keep a student's heading from passing for one of the page's own."""
    return "<p><b>" if tokens[index].nesting > 0 else "</b></p>"


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["link", "autolink", "reference"])
    .use(dollarmath_plugin, double_inline=True, allow_labels=False)
    .use(amsmath_plugin)
)
for _kind in ["math_inline", "math_inline_double", "math_block", "amsmath"]:
    _MARKDOWN.add_render_rule(_kind, _formula)
_MARKDOWN.add_render_rule("image", _image)
_MARKDOWN.add_render_rule("heading_open", _paragraph_heading)
_MARKDOWN.add_render_rule("heading_close", _paragraph_heading)
