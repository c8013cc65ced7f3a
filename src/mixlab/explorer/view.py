"""The explorer, and two smaller widgets on the same picture."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets as w
from ipyevents import Event
from numpy.typing import ArrayLike

from mixlab.em import Mixture, Round
from mixlab.explorer import controls, pointer, words
from mixlab.explorer.runs import Recorded
from mixlab.explorer.screen import Screen
from mixlab.explorer.sources import Source
from mixlab.explorer.state import State
from mixlab.explorer.stories import opening

KEPT = 100  # frames, around the present one


def explore(
    x: ArrayLike | None = None,
    k: int | None = None,
    *,
    start: Mixture | None = None,
    floor: float | None = None,
    label: str = "",
    story: str | None = None,
    bound: bool = False,
    surface: bool = False,
) -> "Explorer":
    """Step through EM on `x`, from `start` or from a neutral start with `k` components (two by default).

    label: for the axis; by default the column's name.
    story: without `x`, the story to open, such as "Slow crawl"; by default the walkthrough.
    bound, surface: open with those panels shown.
    """
    return Explorer(opening(x, k, start, floor, label, story).but(bound=bound, surface=surface))


def by_eye(x: ArrayLike, start: Mixture, *, label: str = "") -> "ByEye":
    """Sliders for every parameter, to try to beat the log-likelihood of `start` by hand."""
    return ByEye(opening(x, start=start, label=label))


def compare(
    x: ArrayLike, runs: Mapping[str, Sequence[Round]], *, at: int = 0, label: str = "", note: str = ""
) -> "Comparison":
    """Two named lists of rounds on one picture, opened at round `at`."""
    source, (one, other) = Source.of(x, label=label), runs
    first, second = (Recorded(source, rounds[0].mixture, recorded=tuple(rounds)) for rounds in runs.values())
    position = 2 * min(at, max(first.rounds, second.rounds))
    return Comparison(State(first, position, pinned=second, names=(one, other), story=note))


class Draggable(Screen):
    """A screen whose curves follow the pointer."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._grip: pointer.Grip | None = None
        self.add_class("mixlab-draggable")
        events = ["mousedown", "mousemove", "mouseup", "mouseleave"]
        self.make(Event, source=self.image, watched_events=events).on_dom_event(self.on_pointer)

    def on_pointer(self, event: dict[str, Any]) -> None:
        """A press grips a curve or picks a value. Of a burst of moves, only the latest is drawn."""
        place = (
            event["relativeX"] / event["boundingRectWidth"],
            event["relativeY"] / event["boundingRectHeight"],
        )
        grip = self._grip

        def press(state: State) -> State:
            picture = self.picture(state)
            self._grip = pointer.grip(picture, state, *place)
            return self._grip.state if self._grip else pointer.picked(picture, state, *place)

        def drag(state: State) -> State:
            picture = self.picture(state)
            return grip.dragged(picture.to_data(*place)[0], picture.histogram.span) if grip else state

        if event["type"] == "mousedown":
            self.change(press)
        elif event["type"] != "mousemove":
            self._grip = None
        elif grip and not self.later("drag", 0.002, lambda: self.change(drag)):
            self.change(drag)


class Explorer(Draggable):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._frames: dict[int, tuple[bytes, str, str]] = {}
        self._frames_of = state.at(0)
        self.neighbours = self.make(w.HTML, "mixlab-neighbours mixlab-hidden")
        self.tabs, page = controls.settings(self)
        side = self.box("mixlab-side", [self.numbers, self.box("mixlab-settings", [self.tabs, page])])
        self.assemble(
            controls.stories(self), controls.transport(self), self.image, self.says, side, self.neighbours
        )

    def frame(self, state: State) -> tuple[bytes, str, str]:
        if state.at(0) != self._frames_of:
            self._frames, self._frames_of, self.neighbours.value = {}, state.at(0), ""
        if state.position not in self._frames:
            self._frames = {
                p: frame for p, frame in self._frames.items() if abs(p - state.position) < KEPT / 2
            }
            picture = self.picture(state).svg(state)
            self._frames[state.position] = picture, words.narration(state), words.numbers(state)
        return self._frames[state.position]

    def show(self, state: State, problem: str = "") -> None:
        stepped = state.position != self.state.position
        super().show(state, problem)
        self.later("neighbours", 0.04 if stepped else 0.3, self._send_neighbours)

    def on_pointer(self, event: dict[str, Any]) -> None:
        picked = self.state.picked
        super().on_pointer(event)
        if self.state.picked not in (picked, None):
            self.tabs.value = "Point"

    def _send_neighbours(self) -> None:
        """While the user looks, send the pictures on either side, for explorer.js to show without waiting."""
        self.neighbours.value = "".join(
            f'<data title="{near.position / 2:.1f}" value="{b64encode(self.frame(near)[0]).decode()}"></data>'
            for near in (self.state.at(self.state.position + step) for step in (1, -1))
        )


class ByEye(Draggable):
    alone = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        k = state.mixture.k
        sliders = [controls.parameter(self, "weights", j) for j in range(k if k > 2 else 1)]
        sliders += [controls.parameter(self, field, j) for field in ("means", "sds") for j in range(k)]
        self.assemble(
            self.image, self.says, self.box("mixlab-side", [self.numbers, self.box("mixlab-page", sliders)])
        )

    def frame(self, state: State) -> tuple[bytes, str, str]:
        state = state.but(preview=False, picked=None)
        lead = state.loglik - self.first.loglik
        verdict = f"{abs(lead):.4f} {'better' if lead > 0 else 'worse'} than" if lead else "the same as"
        says = f"<p>These curves are <b>{verdict}</b> the first guess.</p>" + words.hidden_description(state)
        return self.picture(state).svg(state), says, words.numbers(state)


class Comparison(Screen):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.runs = dict(zip(state.names, (state.run, state.pinned or state.run), strict=True))
        slider = self.bind(
            w.IntSlider,
            lambda state: {"value": state.round},
            lambda state, round: state.but(position=2 * round),
            css="mixlab-round",
            description="Round",
            max=max(run.rounds for run in self.runs.values()),
        )
        side = self.box("mixlab-side", [self.numbers])
        self.assemble(self.box("mixlab-transport", [slider]), self.image, self.says, side)

    def frame(self, state: State) -> tuple[bytes, str, str]:
        (name, run), (other_name, other) = self.runs.items()
        right = other.at(state.round).mixture
        tables = "".join(
            f"<p><b>{escape(title)}</b>: log-likelihood {each.at(state.round).loglik:.4f}</p>"
            + words.parameter_table(each.at(state.round).mixture, right, digits=4)
            for title, each in self.runs.items()
        )
        says = f"<p><b>Round {state.round}.</b> A number is marked if {escape(other_name)}'s differs.</p>"
        says += words.story(state)
        if state.round > run.rounds:
            says += words.alert(
                f"{name[:1].upper() + name[1:]} gives no usable answer after round {run.rounds}."
            )
        return self.picture(state).svg(state), says + words.hidden_description(state), tables
