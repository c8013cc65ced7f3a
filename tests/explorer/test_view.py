"""The widgets, driven from Python. tests/browser drives them from Chromium."""

import base64
import datetime
import gc
import io
import re
from xml.etree import ElementTree

import ipywidgets as w
import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image
from pytest import approx

import mixlab
from mixlab.explorer import controls, export, sources, stories


def widgets(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from widgets(child)


def control(view, label, tab=None):
    if tab:
        view.tabs.value = tab
    return next(each for each in widgets(view) if getattr(each, "description", "").startswith(label))


def upload(view, content, name="data.csv"):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    control(view, "Upload", "Data").value = [file | {"last_modified": datetime.datetime.now()}]


def point(view, kind, x, y):
    """Send a mouse event at a place given in the histogram's units."""
    from mixlab.explorer.picture import HEIGHT, WIDTH, picture_for

    across, up = picture_for(view.state, view.alone).histogram.ax.transData.transform((x, y))
    size = {"boundingRectWidth": WIDTH / 2, "boundingRectHeight": HEIGHT / 2}
    view.on_pointer({"type": kind, "relativeX": across / 2, "relativeY": (HEIGHT - up) / 2, **size})


@pytest.fixture
def view(waits, guess):
    view = mixlab.explore(waits, start=guess)
    yield view
    view.close()


def test_the_timeline(view):
    assert "-1051.0896" in view.numbers.value
    control(view, "Round").value = 1
    assert "-1034.1786" in view.numbers.value
    control(view, "Back").click()
    assert control(view, "Round").value == 0.5 and "Round 1, E-step" in view.says.value
    control(view, "Reset").click()
    assert view.state.position == 0


def test_dragging_a_curve_and_its_handle(view):
    point(view, "mousedown", 80, 0.0399)
    point(view, "mousemove", 90, 0.01)
    point(view, "mouseup", 90, 0.01)
    point(view, "mousemove", 50, 0.01)
    assert view.state.run.start.means == approx([55, 90]) and control(view, "Mean 2").value == 90
    point(view, "mousedown", 60, 0.0242)
    point(view, "mousemove", 63, 0.0242)
    assert view.state.run.start.sds == approx([8, 5])


def test_a_click_works_bayes_rule_for_the_nearest_value(view):
    point(view, "mousedown", 66.8, 0.05)
    assert view.tabs.value == "Point" and control(view, "Value").value == 67


def test_a_pinned_run_outlasts_a_new_start_but_not_new_data(view):
    control(view, "Pin").value = True
    control(view, "Weight 1").value = 0.2
    assert (
        view.state.run.start.weights == approx([0.2, 0.8]) and "Pinned run: -1051.0896" in view.numbers.value
    )
    control(view, "Data", "Data").value = "Simulated lake"
    control(view, "Reveal").value = True
    assert view.state.pinned is None and b">truth<" in bytes(view.image.value)
    control(view, "Data").value = "Your data"
    assert view.state.source.n == 272


def test_a_bad_entry_is_told_and_the_last_good_state_stays(view):
    before, picture = view.state, view.image.value
    control(view, "Floor", "Model").value = -1
    assert "floor must be a positive number" in view.says.value
    assert view.state == before and view.image.value == picture and control(view, "Floor").value == 0.2887


def test_no_exception_vanishes(view):
    view.change(lambda state: 1 / 0)
    assert "ZeroDivisionError" in view.says.value


@settings(max_examples=12)
@given(st.randoms(use_true_random=False, note_method_calls=True), st.sampled_from(sources.MENU))
def test_no_sequence_of_controls_finds_a_fault(random, data):
    view = mixlab.explore()
    control(view, "Data", "Data").value = data
    for _ in range(15):
        view.tabs.value = random.choice([tab for tab in controls.PAGES if tab != "Save"])
        widget = random.choice([each for each in widgets(view) if getattr(each, "description", "")][::-1])
        if isinstance(widget, w.Button) and widget.description != "Random restart":
            widget.click()
        elif isinstance(widget, w.Checkbox):
            widget.value = not widget.value
        elif isinstance(widget, w.FloatSlider | w.IntSlider):
            widget.value = random.choice([widget.max, widget.min])
        assert "has a fault" not in view.says.value
        assert not re.search(
            r"\b(nan|inf)\b", view.says.value + view.numbers.value + str(view.image.value, "utf-8")
        )
    view.close()


def test_an_upload_offers_its_columns_and_shows_their_names_as_typed(view):
    upload(view, "id;<b>$x$</b>\n1;1,5\n2;NA\n3;2,25\n4;7,5\n".encode("utf-16"))
    assert "Choose a column" in view.says.value and view.state.source.n == 272
    control(view, "Column").value = "<b>$x$</b>"
    assert view.state.source.values.x.tolist() == [1.5, 2.25, 7.5]
    assert "Skipped 1 empty" in view.says.value and "&lt;b&gt;$x$" in view.says.value
    assert "<b>$x$</b>" in ElementTree.fromstring(bytes(view.image.value)).itertext()
    assert b"<b>$x$" not in export.export(view.state, "html")


def test_an_ambiguous_upload_asks(view):
    upload(view, b"mass\n1,234\n2,345\n3,456\n")
    assert "decimal" in view.says.value
    control(view, "Read as").value = ("decimal", ",")
    assert view.state.source.values.x.tolist() == [1.234, 2.345, 3.456]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"1\n" * 2**22 + b"2", "limit"), (b"x\n1\noops\n2\n3", "ow 3")],
    ids=["big", "text"],
)
def test_a_bad_upload_changes_nothing(view, content, message):
    upload(view, content)
    assert message in view.says.value and view.state.source.n == 272


def test_the_buttons_save_files_and_keep_none(view):
    def saved(label):
        control(view, label, "Save").click()
        return base64.b64decode(re.search('base64,(.*?)"', link().value)[1])

    def link():
        return list(widgets(view.children[1].children[4]))[-1]

    assert Image.open(io.BytesIO(saved("Run as GIF"))).n_frames == view.state.last + 1
    assert Image.open(io.BytesIO(saved("Picture as PNG"))).width == 1800
    assert "Log-likelihood -1051.0896" in "".join(ElementTree.fromstring(saved("Picture as SVG")).itertext())
    control(view, "Forward").click()
    assert link().value == ""


def test_a_long_run_is_thinned_but_keeps_its_beginning_and_end():
    state = stories.slow_crawl()
    positions = [frame.position for frame in export.frames(state, 60)]
    assert len(positions) <= 60 and positions[:30] == list(range(30)) and positions[-1] == state.last


def test_by_eye_scores_the_guess(waits, guess):
    view = mixlab.by_eye(waits, guess)
    control(view, "Weight 1").value = 0.36
    lead = mixlab.Mixture([0.36, 0.64], [55, 80], [5, 5]).loglik(waits) - guess.loglik(waits)
    assert f"{lead:.4f} better" in view.says.value
    point(view, "mousedown", 55, 0.0287)
    point(view, "mousemove", 50, 0.0287)
    assert control(view, "Mean 1").value == 50 and "worse" in view.says.value


def test_2000_changes_grow_the_process_by_under_50_mb(view):
    before = psutil.Process().memory_info().rss
    for i, mean in enumerate(np.linspace(45, 65, 500)):
        control(view, "Mean 1").value = mean
        for step in 1, 2, 3:
            control(view, "Round").value = step + i % 7
    assert psutil.Process().memory_info().rss - before < 50e6


def test_figures_do_not_pile_up(waits):
    def figures():
        gc.collect()
        return sum(type(each) is Figure for each in gc.get_objects())

    before = figures()
    kept = [mixlab.explore(waits) for _ in range(12)]
    assert figures() <= before + 4 < before + len(kept)


def test_every_widget_owns_up_to_a_far_value(waits, guess):
    for view in mixlab.explore([*waits, 3000], start=guess), mixlab.by_eye([*waits, 3000], guess):
        assert b"1 far value not shown" in bytes(view.image.value)
