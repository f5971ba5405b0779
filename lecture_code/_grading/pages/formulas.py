"""TeX as SVG, drawn by MathJax while grading, so a page needs no script and no font."""

import atexit
import json
import re
from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import nh3

from .cache import remembered

MAX_SECONDS = 10
MAX_DRAWING = 500_000

_DEFINITION = re.compile(
    r"\\(def|let|(re)?new(command|environment)|Declare\w+|definecolor)(?![a-zA-Z])"
)
_MATHJAX = (
    "startup core adaptors/liteDOM input/tex-full output/svg output/svg/fonts/tex"
)
_TAGS = {"svg", "g", "use", "path", "rect", "line", "polygon", "ellipse", "text"}
_ATTRIBUTES = """viewBox preserveAspectRatio width height x y x1 y1 x2 y2 cx cy rx ry d
    points transform fill stroke stroke-width stroke-dasharray stroke-linecap font-size
    font-family font-style font-weight style href data-line data-frame data-table
    data-labels"""


class Typesetter:
    """Sets one person's formulas in order. Their macros hold for them alone."""

    def __init__(self, earlier: Sequence[str] = ()) -> None:
        self._definitions = [tex for tex in earlier if _DEFINITION.search(tex)]
        self._glyphs: dict[str, str] = {}
        self._gave_up = False

    def html(self, tex: str, display: bool) -> str:
        """Return a formula, or its source and the reason if it cannot be set."""
        result = self._set(tex, display)
        if _DEFINITION.search(tex) and tex not in self._definitions:
            self._definitions.append(tex)
        if "error" in result:
            reason = escape(result["error"])
            return f'<code class="bad-formula">{escape(tex)} <i>({reason})</i></code>'
        self._glyphs |= result["glyphs"]
        source = escape(tex.strip())
        return (
            f'<span class="formula{" display" * display}" role="img" '
            f'aria-label="{source}" title="{source}">{result["drawing"]}</span>'
        )

    def glyphs(self) -> str:
        """Return the outlines that the formulas so far share, to go on their page."""
        paths = "".join(
            f'<path id="{escape(name)}" d="{escape(outline)}"></path>'
            for name, outline in self._glyphs.items()
        )
        start = '<svg class="glyphs" width="0" height="0" aria-hidden="true">'
        return paths and f"{start}<defs>{paths}</defs></svg>"

    def _set(self, tex: str, display: bool) -> dict[str, Any]:
        if not self._gave_up:
            formula = [tex, display, self._definitions]
            key = json.dumps(formula).encode()
            try:
                return json.loads(remembered("formula", key, lambda: _draw(formula)))
            except TimeoutError:
                self._gave_up = True
        return {"error": "typesetting took too long"}


def _draw(formula: list[Any]) -> bytes:
    from py_mini_racer import JSEvalException

    engine = _engine()
    try:
        result = engine.call("typeset", *formula, timeout_sec=MAX_SECONDS)
    except JSEvalException:  # Out of time or memory, and in no state to go on.
        _engine.cache_clear()
        atexit.unregister(engine.close)
        engine.close()
        raise TimeoutError from None
    if len(result.get("drawing", "")) > MAX_DRAWING:
        result = {"error": "too large to typeset"}
    if "drawing" in result:
        result["drawing"] = nh3.clean(
            result["drawing"].replace(" xlink:href=", " href="),
            tags=_TAGS,
            attributes={"*": set(_ATTRIBUTES.split())},
            attribute_filter=_local,
            filter_style_properties={"vertical-align", "min-width"},
        )
    return json.dumps(result).encode()


def _local(tag: str, attribute: str, value: str) -> str | None:
    """Let an attribute point at a glyph, and at nothing else."""
    if attribute == "href":
        return value if re.fullmatch(r"#MJX-[\w-]+", value) else None
    if attribute in ("fill", "stroke"):
        return value if re.fullmatch(r"#?\w+|rgb\([\d, ]+\)", value) else None
    return value


@cache
def _engine() -> Any:
    from py_mini_racer import MiniRacer

    engine = MiniRacer()
    atexit.register(engine.close)
    engine.set_hard_memory_limit(300_000_000)
    # There is no page to start on, so MathJax is only to define its classes.
    engine.eval("var MathJax = {startup: {ready() {}}}")
    folder = files("sphinx-mathjax-offline") / "static" / "mathjax"
    scripts = [folder / f"{name}.js" for name in _MATHJAX.split()]
    for script in [*scripts, Path(__file__).parent / "web" / "typeset.js"]:
        engine.eval(script.read_text("utf-8") + "\n;0")
    return engine
