"""The explorer's controls. Each says how it is read from the state and how it changes it."""

import base64
import math
from collections.abc import Callable
from typing import Any

import ipywidgets as w
import numpy as np

from mixlab.explorer import sources, words
from mixlab.explorer.export import TYPES, export
from mixlab.explorer.runs import MAX_COMPONENTS, at_random
from mixlab.explorer.screen import Screen
from mixlab.explorer.state import State
from mixlab.explorer.stories import STORIES
from mixlab.explorer.upload import Upload

SPEEDS = {"Slow": 1.2, "Steady": 0.5, "Fast": 0.12, "Fastest": 0.02}  # seconds per half step


def stories(screen: Screen) -> w.Box:
    def tell(story: Callable[[], State]) -> Callable[[State], State]:
        return lambda state: story().but(bound=state.bound, surface=state.surface)

    return screen.box("mixlab-stories", (screen.button(name, tell(story)) for name, story in STORIES.items()))


def transport(screen: Screen) -> w.Box:
    """The timeline. Play stops at the end, when the user steps, and when the run changes."""
    play = screen.make(w.Button, "mixlab-play", description="Play")
    speed = screen.make(w.Dropdown, description="Speed", options=SPEEDS, value=SPEEDS["Steady"])

    def advance(run: object) -> None:
        if screen.state.run is run:
            screen.change(lambda state: state.at(state.position + 1))
        going = screen.state.run is run and screen.state.position < screen.state.last
        timed = screen.later("play", speed.value, (lambda: advance(run)) if going else None)
        play.description = "Pause" if going and timed else "Play"

    def toggle(_: object) -> None:
        if play.description == "Play" and screen.state.position == screen.state.last:
            screen.change(lambda state: state.at(0))
        advance(screen.state.run if play.description == "Play" else None)

    def stop_at(state: State, position: int) -> State:
        advance(None)
        return state.at(position)

    play.on_click(toggle)
    slider = screen.bind(
        w.FloatSlider,
        lambda state: {"max": max(state.run.rounds, 0.5), "value": state.position / 2},
        lambda state, value: stop_at(state, round(2 * value)),
        css="mixlab-round",
        description="Round",
        step=0.5,
        readout_format=".1f",
    )
    reset = screen.button("Reset", lambda s: stop_at(s, 0), "Back to the start")
    back = screen.button("Back", lambda s: stop_at(s, s.position - 1), "Half a round back (←)")
    forward = screen.button("Forward", lambda s: stop_at(s, s.position + 1), "Half a round on (→)")
    return screen.box("mixlab-transport", [reset, back, play, forward, slider, speed])


def parameter(screen: Screen, field: str, component: int | None = None) -> w.FloatSlider:
    """A slider for the start's weight, mean or sd: of `component`, or else of the chosen one."""

    def read(state: State) -> dict[str, Any]:
        j = state.component if component is None else component
        value = float(getattr(state.run.start, field)[j])
        left, right = screen.picture(state).histogram.span
        step = 10.0 ** math.floor(math.log10((right - left) / 200))
        low, high, step = {
            "weights": (0.01, 0.99, 0.01),
            "means": (left, right, step),
            "sds": (step, (right - left) / 2, step),
        }[field]
        value = value if field == "means" else min(max(value, low), high)
        # A slider holds only multiples of its step, and would report any other value back as a move.
        low, high, value = (float(f"{round(v / step) * step:.15g}") for v in (low, high, value))
        return {
            "description": f"{field[:-1].capitalize()} {j + 1}".replace("Sd", "SD"),
            "min": min(low, value),
            "max": max(high, value),
            "step": step,
            "value": value,
            "readout_format": f".{max(0, -round(math.log10(step)))}f" if step > 1e-6 else ".3~e",
            "disabled": field == "weights" and state.mixture.k == 1,
        }

    def write(state: State, value: float) -> State:
        return (state if component is None else state.but(component=component)).with_parameter(field, value)

    return screen.bind(w.FloatSlider, read, write)


def _start(screen: Screen) -> list[w.Widget]:
    rng = np.random.default_rng()
    return [
        screen.bind(
            w.Dropdown,
            lambda state: {"options": tuple(range(1, state.mixture.k + 1)), "value": state.component + 1},
            lambda state, number: state.but(component=number - 1),
            description="Component",
        ),
        *(parameter(screen, field) for field in ("weights", "means", "sds")),
        screen.button("Random restart", lambda s: s.rerun(start=at_random(s.source, s.mixture.k, rng))),
        _switch(screen, "Pin this run, to compare", lambda s: bool(s.pinned), _pin),
    ]


def _pin(state: State, on: bool) -> State:
    return state.but(pinned=state.run if on else None)


def _model(screen: Screen) -> list[w.Widget]:
    return [
        screen.bind(
            w.IntSlider,
            lambda state: {"value": state.mixture.k},
            State.with_components,
            description="Components",
            min=1,
            max=MAX_COMPONENTS,
        ),
        screen.bind(
            w.FloatText,
            lambda state: {"value": float(f"{state.run.rules.floor:.4g}")},
            lambda state, floor: state.rerun(floor=floor),
            description="Floor",
        ),
        _switch(screen, "Equal spreads", lambda s: s.run.equal, lambda s, on: s.rerun(equal=on)),
        _switch(screen, "Hard assignment (k-means)", lambda s: s.run.hard, lambda s, on: s.rerun(hard=on)),
    ]


def _data(screen: Screen) -> list[w.Widget]:
    others: dict[str, sources.Source] = {}  # whatever has been shown that is not bundled, to come back to

    def menu(state: State) -> dict[str, Any]:
        if state.source.name not in sources.MENU:
            others[state.source.name] = state.source
        return {"options": (*others, *sources.MENU), "value": state.source.name}

    menu(screen.first)
    return [
        screen.bind(
            w.Dropdown,
            menu,
            lambda state, name: state.with_source(others.get(name) or sources.bundled(name)),
            description="Data",
        ),
        screen.bind(
            w.Checkbox,
            lambda state: {"value": state.truth, "disabled": state.source.truth is None},
            lambda state, on: state.but(truth=on),
            description="Reveal the lake's truth",
            indent=False,
        ),
        *Upload(screen).widgets,
    ]


def _show(screen: Screen) -> list[w.Widget]:
    return [
        screen.bind(
            w.IntSlider,
            lambda state: {"value": len(screen.picture(state).histogram.bars.heights)},
            lambda state, bins: state.but(bins=bins),
            description="Bins",
            min=2,
            max=150,
        ),
        _switch(screen, "Lower bound", lambda s: s.bound, lambda s, on: s.but(bound=on)),
        _switch(screen, "Likelihood surface", lambda s: s.surface, lambda s, on: s.but(surface=on)),
    ]


def _point(screen: Screen) -> list[w.Widget]:
    return [
        screen.bind(
            w.FloatText,
            lambda state: {"value": words.example(state)},
            lambda state, value: state.but(picked=state.source.nearest(value)),
            description="Value",
        ),
        screen.bind(w.HTML, lambda state: {"value": words.bayes_rule(state)}, css="mixlab-bayes"),
    ]


def _save(screen: Screen) -> list[w.Widget]:
    ready: dict[State, str] = {}  # the link lasts only as long as the state, so that no file is kept

    def link(state: State) -> dict[str, Any]:
        if state not in ready:
            ready.clear()
        return {"value": ready.get(state, "")}

    def save(kind: str) -> Callable[[State], State]:
        def action(state: State) -> State:
            address = f"data:{TYPES[kind]};base64,{base64.b64encode(export(state, kind)).decode()}"
            ready[state] = f'<a download="mixlab.{kind}" href="{address}">Download mixlab.{kind}</a>'
            return state

        return action

    names = {"html": "Run as HTML", "gif": "Run as GIF", "png": "Picture as PNG", "svg": "Picture as SVG"}
    return [*(screen.button(name, save(kind)) for kind, name in names.items()), screen.bind(w.HTML, link)]


def _switch(
    screen: Screen, text: str, read: Callable[[State], bool], write: Callable[[State, bool], State]
) -> w.Checkbox:
    return screen.bind(
        w.Checkbox, lambda state: {"value": read(state)}, write, description=text, indent=False
    )


PAGES = {"Start": _start, "Model": _model, "Data": _data, "Show": _show, "Point": _point, "Save": _save}


def settings(screen: Screen) -> tuple[w.ToggleButtons, w.Box]:
    """Tabs, and the page of controls under them. A page is built when it is first opened."""
    tabs = screen.make(w.ToggleButtons, "mixlab-tabs", options=list(PAGES))
    page, built = screen.box("mixlab-page", []), {}

    def turn(state: State) -> State:
        if tabs.value not in built:
            built[tabs.value] = PAGES[tabs.value](screen)
        page.children = built[tabs.value]
        return state.but(picked=words.example(state)) if tabs.value == "Point" else state

    tabs.observe(lambda _: screen.change(turn), "value")
    turn(screen.state)
    return tabs, page
