"""Matplotlib figures as images in a row that wraps on a narrow screen."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from matplotlib.axes import Axes
from matplotlib.figure import Figure

Drawing = Figure | Axes | Iterable["Drawing"]

_DOTS_PER_INCH = 180
_CSS_PIXELS_PER_INCH = 100


@dataclass(frozen=True)
class Panel:
    """One rendered figure, with the size in CSS pixels at which to show it."""

    webp: bytes
    width: int
    height: int
    title: str

    @property
    def address(self) -> str:
        return "data:image/webp;base64," + base64.b64encode(self.webp).decode()


def figures_in(drawing: Drawing) -> list[Figure]:
    """Return the distinct figures of a drawing, in order."""
    if isinstance(drawing, Figure | Axes):
        figure = drawing.get_figure(root=True)
        return [] if figure is None else [figure]
    if isinstance(drawing, str) or not isinstance(drawing, Iterable):
        raise TypeError(
            "a drawing is a matplotlib Figure, Axes or a sequence of them, "
            f"got {type(drawing).__name__}"
        )
    return list(dict.fromkeys(f for part in drawing for f in figures_in(part)))


def render(figure: Figure) -> Panel:
    buffer = io.BytesIO()
    figure.savefig(
        buffer,
        format="webp",
        dpi=_DOTS_PER_INCH,
        # The least effort that still compresses well: a slider is waiting.
        pil_kwargs={"lossless": True, "method": 1, "quality": 25},
    )
    return Panel(buffer.getvalue(), *size_of(figure), title_of(figure))


def size_of(figure: Figure) -> tuple[int, int]:
    width, height = figure.get_size_inches() * _CSS_PIXELS_PER_INCH
    return round(width), round(height)


def title_of(figure: Figure) -> str:
    return figure.axes[0].get_title() if figure.axes else ""


def width_range(width: int, count: int) -> tuple[int, int]:
    """Return the least and greatest width in pixels of a panel in a row of `count`."""
    # Three share a line of a desktop page; four make two lines of two.
    narrowest = 220 if count == 3 else 290
    return narrowest, round(width * (1.25 if count == 1 else 1))


def alt_texts(titles: Sequence[str], alt: str, setting: str = "") -> list[str]:
    """Describe each panel. `setting` says where an explorer's controls stand."""
    where = f", with {setting}" if setting else ""
    return [alt] + [
        f"Panel {number} of the figure{where}. {title}"
        for number, title in enumerate(titles[1:], start=2)
    ]


def row_html(panels: Sequence[Panel], alt: str) -> str:
    """Return the panels as HTML, styled inline so that Jupyter needs no stylesheet."""
    images, texts = [], alt_texts([panel.title for panel in panels], alt)
    for panel, text in zip(panels, texts, strict=False):
        narrowest, widest = width_range(panel.width, len(panels))
        images.append(
            f'<img src="{panel.address}" alt="{escape(text)}" '
            f'width="{panel.width}" height="{panel.height}" '
            f'style="flex:1 1 {narrowest}px;min-width:0;'
            f'max-width:min(100%,{widest}px);height:auto">'
        )
    return (
        '<div class="panels" style="display:flex;flex-wrap:wrap;'
        f'justify-content:center;align-items:center">{"".join(images)}</div>'
    )
