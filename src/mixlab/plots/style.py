"""One colour and one line style per component, everywhere. No global setting is changed."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ((4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2), (4, 1, 1, 1, 1, 1), (2, 2), (8, 1, 3, 1))
INK, MUTED, BARS, ALERT = "#1a1a1a", "#6b6b6b", "#d4d4d4", "#a61b00"


def colour(j: int) -> str:
    return COLOURS[j % len(COLOURS)]


def component_style(j: int) -> dict[str, Any]:
    """Keywords for `ax.plot` that draw component `j`, counted from 0."""
    return {"color": colour(j), "dashes": DASHES[j % len(DASHES)], "linewidth": 2.2}


def label_axes(ax: Axes, x: str | None, y: str) -> None:
    """Label the axes literally: a `$` in a column's name starts no formula. None keeps the x label."""
    if x is not None:
        ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)


def literal_legend(ax: Axes, lines: dict[str, Line2D], **options: Any) -> None:
    """A legend that shows each name as typed."""
    for text in ax.legend(list(lines.values()), list(lines), frameon=False, **options).get_texts():
        text.set_parse_math(False)
