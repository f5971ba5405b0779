"""Colours, type and the shape of a panel."""

from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, NullLocator

from ._panels import Drawing, figures_in, render, row_html
from ._site import MIME_TYPE, FigureData, FrameData, is_site_build, panel_data

# Told apart with any common colour blindness, and by line style or marker besides.
LIMIT = "#000000"
FINITE = "#009E73"
TRAINING = "#E69F00"
ACTIVATION = "#882288"
NEGATIVE = "#C8302B"
POSITIVE = "#0072B2"
GUIDE = "#777777"
SIGNED = LinearSegmentedColormap.from_list("signed", [NEGATIVE, "white", POSITIVE])

_SIZE = 3.6, 2.9
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def use_style() -> None:
    """Set matplotlib's defaults to the book's, which are legible on a phone."""
    colours = [FINITE, TRAINING, ACTIVATION, POSITIVE, NEGATIVE, GUIDE]
    matplotlib.rcParams.update(
        {
            "figure.figsize": (4.8, 3.4),
            "font.size": 10.5,
            "axes.titlesize": 11,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=colours),
            "legend.fontsize": 9.5,
            "legend.frameon": False,
            "legend.handlelength": 1.5,
            "legend.labelspacing": 0.25,
            "legend.borderaxespad": 0.2,
            "lines.linewidth": 1.8,
            "lines.markersize": 4.5,
        }
    )


class _Panel(Axes):
    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """Jupyter calls this for a panel that ends a cell."""
        return _output(self, self.get_title() or "A plot")


def panel(title: str = "", **settings: Any) -> Axes:
    """Return axes on a figure of their own, as wide as a phone.

    The margins are fixed, so that nothing shifts while a slider moves. `settings`
    go to ``Axes.set``: ``xlabel``, ``ylim``, ``xscale`` and so on.
    """
    return _panel_on(Figure(figsize=_SIZE), title, settings)


def finished_panel(title: str = "", **settings: Any) -> Axes:
    """A panel that pyplot knows of, so that `plt.show()` shows it."""
    return _panel_on(plt.figure(figsize=_SIZE), title, settings)


def _panel_on(figure: Figure, title: str, settings: dict[str, Any]) -> Axes:
    ax = figure.add_axes((0.19, 0.17, 0.76, 0.72), axes_class=_Panel)
    ax.set_title(title, y=1.0)
    for name, axis in [("xscale", ax.xaxis), ("yscale", ax.yaxis)]:
        ax.set(**{name: settings.pop(name, "linear")})
        if axis.get_scale() == "log":
            # Minor ticks and typeset exponents would double the time of a redraw.
            axis.set_major_locator(LogLocator(numticks=7))
            axis.set_minor_locator(NullLocator())
            axis.set_major_formatter(tick_label)
    ax.set(**settings)
    return ax


def tick_label(value: float, position: float) -> str:
    if value == 0 or 0.01 <= value < 10_000:
        return f"{value:g}"
    mantissa, exponent = f"{value:.0e}".split("e")
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
    return power if mantissa == "1" else f"{mantissa}×{power}"


def shades(count: int) -> list[str]:
    """Return colours from light to dark, for a family of curves with an order."""
    return [to_hex(matplotlib.colormaps["BuPu"](t)) for t in np.linspace(0.4, 1, count)]


def show(*panels: Drawing, alt: str) -> None:
    """Display panels side by side, or stacked where the screen is narrow.

    `alt` describes the figure to a reader who cannot see it.
    """
    display(_output(panels, alt), raw=True)


def _output(drawing: Drawing, alt: str) -> dict[str, Any]:
    figures = figures_in(drawing)
    output: dict[str, Any] = {"text/plain": alt}
    if is_site_build():
        frame = FrameData(positions=[], panels=list(map(panel_data, figures)))
        output[MIME_TYPE] = FigureData(alt=alt, controls=[], frames=[frame])
    else:
        output["text/html"] = row_html(list(map(render, figures)), alt)
    for figure in figures:
        plt.close(figure)  # Or pyplot would show it again.
    return output
