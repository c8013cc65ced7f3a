"""Pictures, drawn by matplotlib. Each function takes `ax=None` and returns the Axes."""

from mixlab.plots.figures import (
    choice,
    curves,
    fit,
    grouped,
    histogram,
    kde,
    overlay,
    responsibilities,
    trace,
)
from mixlab.plots.style import component_style

__all__ = [
    "choice",
    "component_style",
    "curves",
    "fit",
    "grouped",
    "histogram",
    "kde",
    "overlay",
    "responsibilities",
    "trace",
]
