"""What a press or a drag on the picture means."""

from dataclasses import dataclass

import numpy as np

from mixlab.explorer.picture import Picture
from mixlab.explorer.state import State
from mixlab.plots import shapes

REACH = 16  # points


@dataclass(frozen=True)
class Grip:
    """A curve, held by its body (the mean) or its side handle (the sd)."""

    state: State  # as it was at the press, with the held component chosen
    field: str
    pressed_at: float

    def dragged(self, x: float, span: tuple[float, float]) -> State:
        """A new run, from the curves as they stood but for the held one."""
        state, mixture = self.state, self.state.mixture
        value = getattr(mixture, self.field)[state.component] + x - self.pressed_at
        limits = span if self.field == "means" else ((span[1] - span[0]) / 300, np.inf)
        return state.with_parameter(self.field, float(np.clip(value, *limits)), of=mixture)


def grip(picture: Picture, state: State, across: float, down: float) -> Grip | None:
    """The handle or curve under the pointer, if any."""
    x, place = picture.to_data(across, down)
    panel, mixture = picture.histogram, state.mixture
    if not panel.ax.bbox.padded(REACH / 2).contains(*place):
        return None

    def distances(points: np.ndarray) -> np.ndarray:
        return np.hypot(*(panel.ax.transData.transform(points.reshape(-1, 2)) - place).T).reshape(
            points.shape[:-1]
        )

    to_handles = distances(panel.handles(mixture))[:, ::-1]  # where handles coincide, the last is on top
    if to_handles.min() < REACH:
        kind, j = np.unravel_index(to_handles.argmin(), to_handles.shape)
        return Grip(state.but(component=mixture.k - 1 - int(j)), ("means", "sds")[kind], x)
    z = np.linspace(-2.5, 2.5, 201)
    peaks = shapes.peaks(mixture)[:, None]
    outline = np.stack(
        [mixture.means[:, None] + mixture.sds[:, None] * z, peaks * np.exp(-z * z / 2)], axis=-1
    )
    to_curves = distances(outline).min(axis=1)
    return (
        Grip(state.but(component=int(to_curves.argmin())), "means", x)
        if to_curves.min() < REACH / 2
        else None
    )


def picked(picture: Picture, state: State, across: float, down: float) -> State:
    """Pick the value nearest the pointer; a press on it again, or outside the data's panels, drops it."""
    x, _ = picture.to_data(across, down)
    low, high = picture.histogram.span
    value = state.source.nearest(x) if low <= x <= high else None
    return state.but(picked=None if value == state.picked else value)
