"""Matplotlib figures as data, from which the site's build makes pages and slides."""

import io
import os
from collections.abc import Sequence
from typing import Literal, TypedDict

import matplotlib
from matplotlib.artist import Artist
from matplotlib.collections import Collection, QuadMesh
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ._panels import size_of, title_of

#: Set by the site's build, where no kernel will be running behind the page.
STATIC_VARIABLE = "LECTURE_CODE_STATIC"
#: The output that a figure then gives, which is a `FigureData`.
MIME_TYPE = "application/vnd.lecture-code.figure+json"

_DOTS_PER_INCH = 300  # Of the parts that are too dense to be kept as shapes.
_MOST_MARKS, _MOST_VERTICES = 400, 4000


class PanelData(TypedDict):
    svg: str
    width: int
    height: int
    title: str


class ControlData(TypedDict):
    name: str
    label: str
    kind: Literal["slider", "menu", "checkbox"]
    texts: Sequence[str]
    start: int


class FrameData(TypedDict):
    positions: Sequence[int]
    panels: list[PanelData]


class FigureData(TypedDict):
    """A figure with no controls has one frame."""

    alt: str
    controls: list[ControlData]
    frames: list[FrameData]


def is_site_build() -> bool:
    return bool(os.environ.get(STATIC_VARIABLE))


def panel_data(figure: Figure) -> PanelData:
    """Draw a figure as SVG, which is as sharp on a projector as on a phone."""
    for artist in figure.findobj(_is_dense):
        artist.set_rasterized(True)
    text = io.StringIO()
    # With no random ids and no date, equal pictures share a file.
    with matplotlib.rc_context({"svg.hashsalt": "", "svg.fonttype": "path"}):
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", dpi=_DOTS_PER_INCH, metadata=metadata)
    width, height = size_of(figure)
    svg = text.getvalue()
    return PanelData(svg=svg, width=width, height=height, title=title_of(figure))


def _is_dense(artist: Artist) -> bool:
    # As shapes, cells that touch would also show their seams.
    if isinstance(artist, QuadMesh) or isinstance(artist, ContourSet) and artist.filled:
        return True
    if isinstance(artist, Line2D):
        is_marked = artist.get_marker() not in ("None", "none", "", " ")
        return is_marked and len(artist.get_path()) > _MOST_MARKS
    return isinstance(artist, Collection) and (
        len(artist.get_offsets()) > _MOST_MARKS  # type: ignore[arg-type]
        or sum(map(len, artist.get_paths())) > _MOST_VERTICES
    )
