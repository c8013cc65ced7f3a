"""The explorer's picture: one matplotlib figure, built once and drawn as SVG.

SVG is sharp on any screen and needs no compressing, which is most of the cost of a PNG. Axes, ticks
and labels are drawn once and kept as text; a frame draws only the curves and bars.
"""

import io
import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure

from mixlab.explorer import panels
from mixlab.explorer.state import State
from mixlab.plots import shapes
from mixlab.plots.style import INK

WIDTH, HEIGHT = 900, 480  # points
STYLE: Any = {
    "font.size": 16,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "svg.fonttype": "none",
    "text.usetex": False,
    "axes.grid": False,
    "axes.facecolor": "none",
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize"], 14),
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK),
}
DRAWING = threading.RLock()  # a kernel may run cells and widget callbacks in different threads


class Picture:
    """Draws any state that has the same data, bins, number of components and panels as the first."""

    def __init__(self, state: State, alone: bool = False) -> None:
        """`alone` leaves out every panel but the histogram."""
        self.figure = Figure(figsize=(WIDTH / 72, HEIGHT / 72), dpi=72, facecolor="white")
        self._still: dict[panels.Panel, tuple[Hashable, str]] = {}
        extras = [panels.Bound] * state.bound + [panels.Surface] * state.surface
        right = 880 if alone else (600, 560, 400)[len(extras)]
        with matplotlib.rc_context(STYLE):
            self.histogram = panels.Histogram(self._axes(85, 55 if alone else 195, right, 458), state)
            self.panels: list[panels.Panel] = [self.histogram]
            if alone:
                label = shapes.axis_label(state.source.label, state.source.values, self.histogram.edges)
                self.histogram.ax.set_xlabel(label, parse_math=False)
            else:
                self.histogram.ax.tick_params(labelbottom=False)
                self.histogram.ax.xaxis.offsetText.set_visible(False)
                below = self._axes(85, 55, right, 177, sharex=self.histogram.ax)
                self.panels.append(panels.Responsibilities(below, state))
                for kind, box in zip([panels.Climb, *extras], BOXES[len(extras)], strict=True):
                    self.panels.append(kind(self._axes(*box), state))
        for panel in self.panels:
            for artist in panel.moving:
                artist.set_animated(True)  # so that drawing the axes leaves it out

    def _axes(self, left: float, bottom: float, right: float, top: float, **options: Any) -> Any:
        box = left / WIDTH, bottom / HEIGHT, (right - left) / WIDTH, (top - bottom) / HEIGHT
        return self.figure.add_axes(box, **options)

    def layers(self, state: State) -> tuple[str, str]:
        """The still and the moving part of the picture, as SVG elements."""
        with DRAWING, matplotlib.rc_context(STYLE):
            for panel in self.panels:
                panel.set(state)
                if panel not in self._still or self._still[panel][0] != panel.version:
                    self._still[panel] = panel.version, _elements([panel.ax])
            still = "".join(text for _, text in self._still.values())
            return still, _elements(artist for panel in self.panels for artist in panel.moving)

    def svg(self, state: State) -> bytes:
        return document("".join(self.layers(state))).encode()

    def to_data(self, across: float, down: float) -> tuple[float, np.ndarray]:
        """A place given as fractions of the picture: the data value there, and the place in points."""
        place = np.array([across * WIDTH, (1 - down) * HEIGHT])
        return float(self.histogram.ax.transData.inverted().transform(place)[0]), place


BOXES = (  # left, bottom, right and top of the trace and the optional panels, by how many of those there are
    [(690, 55, 880, 450)],
    [(650, 345, 880, 450), (650, 55, 880, 250)],
    [(480, 345, 875, 450), (425, 55, 620, 250), (700, 55, 885, 250)],
)


def document(elements: str) -> str:
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}">'
        f'<rect width="100%" height="100%" fill="white"/>{elements}</svg>'
    )


class _Ungrouped(RendererSVG):
    """Leaves out the <g> around each artist: hundreds of elements that a browser would lay out."""

    def open_group(self, s: str, gid: str | None = None) -> None: ...

    def close_group(self, s: str) -> None: ...


def _elements(artists: Iterable[Artist]) -> str:
    """What is inside the <svg> that matplotlib writes for `artists`."""
    text = io.StringIO()
    renderer = _Ungrouped(WIDTH, HEIGHT, text, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    for artist in artists:
        artist.draw(renderer)
    renderer.finalize()
    whole = text.getvalue()
    return whole[whole.index("<defs>") : whole.rindex("</svg>")]


@dataclass(frozen=True)
class _Layout:
    key: Hashable
    alone: bool
    example: State = field(compare=False)


@lru_cache(maxsize=4)
def _built(layout: _Layout) -> Picture:
    return Picture(layout.example, layout.alone)


def picture_for(state: State, alone: bool = False) -> Picture:
    """A picture that can draw `state`. All explorers share the last few, so figures never pile up."""
    key = state.source, state.bins, state.mixture.k, state.bound, state.surface
    with DRAWING:
        return _built(_Layout(key, alone, state))
