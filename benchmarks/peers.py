"""The explorer's three panels, drawn by `ipywidgets.interact` and by ipympl, for explorer.py."""

import ipywidgets as w
from IPython.display import display
from matplotlib import pyplot

from mixlab.explorer import panels
from mixlab.explorer.stories import walkthrough

SLIDERS = {
    "position": {"description": "Round", "value": 0, "max": 20, "step": 0.5},
    "mean": {"description": "Mean 1", "value": 55, "min": 40, "max": 97, "step": 0.1},
}


def build(state):
    figure, axes = pyplot.subplot_mosaic("ac;ac;bc", figsize=(9, 4.8), width_ratios=[5, 2])
    kinds = panels.Histogram, panels.Responsibilities, panels.Climb
    return figure, [kind(axes[name], state) for kind, name in zip(kinds, "abc", strict=True)]


def states():
    """A function from the sliders to a state. Like the explorer, it refits only when the start changes."""
    state = walkthrough()

    def at(position, mean):
        nonlocal state
        if mean != state.run.start.means[0]:
            state = state.with_parameter("means", mean)
        return state.at(round(2 * position))

    return at


def with_interact():
    at = states()

    @w.interact(**{name: w.FloatSlider(**traits) for name, traits in SLIDERS.items()})
    def draw(position, mean):
        state = at(position, mean)
        for panel in build(state)[1]:
            panel.set(state)
        pyplot.show()


def with_ipympl():
    at, sliders = states(), [w.FloatSlider(**traits) for traits in SLIDERS.values()]
    with pyplot.ioff():
        figure, built = build(at(0, 55))

    def draw(_):
        state = at(*(slider.value for slider in sliders))
        for panel in built:
            panel.set(state)
        figure.canvas.draw_idle()

    for slider in sliders:
        slider.observe(draw, "value")
    draw(None)
    display(w.VBox([*sliders, figure.canvas]))
