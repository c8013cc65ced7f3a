"""A session as a host sees it: events in, views out."""

import json
import re
import subprocess
import sys
from base64 import b64decode, b64encode
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from pytest import approx

import mixlab
from mixlab.explorer import sources, still
from mixlab.explorer.session import Session
from mixlab.explorer.slide import slide
from mixlab.explorer.stories import STORIES, opening

CLASSES = "length,freq\n20,3\n22,14\n24,30\n26,17\n28,6\n30,9\n32,25\n34,31\n36,12\n"


def html(view):
    return "\n".join(view["lines"][i] for i in view["pages"][str(view["position"])])


def upload(session, text, name="catch.csv"):
    return session.handle({"type": "upload", "name": name, "value": b64encode(text.encode()).decode()})


def test_a_session_needs_only_numpy():
    code = f"""
import sys
sys.modules.update(dict.fromkeys("pandas scipy matplotlib ipywidgets traitlets IPython jinja2 PIL".split()))
from mixlab.explorer import session, sources, still, stories
host = session.Session(stories.opening().but(bound=True, surface=True), saves={{"svg": still.svg}})
events = [{{"type": "story", "value": story.slug}} for story in stories.STORIES]
events += [{{"type": "data", "value": name}} for name in sources.MENU]
events += [{{"type": "upload", "name": "a.csv", "value": {b64encode(CLASSES.encode()).decode()!r}}}]
for event in events:
    for each in event, {{"type": "go", "value": 3}}, {{"type": "save", "value": "svg"}}:
        assert "problem" not in host.handle(each)
"""
    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True)


def test_a_step_brings_its_neighbours_and_keeps_the_key():
    session = Session(opening())
    view = session.handle({"type": "go", "value": 5, "id": 7})
    assert (view["ack"], view["key"], list(view["pages"])) == (7, 0, ["4", "5", "6", "7"])
    assert session.handle({"type": "bins", "value": "9"})["key"] != 0


def test_the_whole_walkthrough_is_small():
    state = opening()
    assert len(json.dumps(Session(state, live=False).view(range(state.last + 1)))) < 400_000


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("story=nothing", "no story 'nothing'"),
        ("data=faithful.csv", "no data set"),
        ("data=Iris&column=Species", "no column"),
        ("weight=0.5,0.5&mean=1&sd=1,1", "one number for each component"),
        ("weight=1&mean=nan&sd=1", "missing"),
        ("weight=1&mean=abs(1)&sd=1", "must be a number"),
        ("weight=1&mean=1&sd=0", "positive"),
        ("story=penguins&weight=1&mean-across=1&mean-up=1&sd-across=1&sd-up=1&correlation=2", "positive"),
        ("bins=1e9", "limit is 150"),
        ("floor=-1", "positive"),
        ("sds=other", "sds"),
        ("component=2", "component"),
        ("point=1,2", "each column"),
        ("step=-1", "negative"),
        ("step=" + "1" * 5000, "4,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_address_is_told_and_changes_nothing(address, message):
    session = Session(state := opening(story="Collapse"))
    problem = session.handle({"type": "open", "value": address})["problem"]
    assert problem.startswith("This address cannot be opened.") and message in problem
    assert session.state is state


def test_an_address_holds_other_data_but_no_upload():
    session = Session(opening())
    session.handle({"type": "data", "value": "Crabs"})
    address = session.handle({"type": "column", "of": 1, "value": "Body depth (mm)"})["address"]
    other = Session(opening())
    other.handle({"type": "open", "value": address})
    assert other.state.source.columns == ("Frontal lobe (mm)", "Body depth (mm)")
    assert other.state.run.logliks == approx(session.state.run.logliks)
    assert upload(session, "private\n1.5\n2.5\n7.5\n")["address"] == "story=walkthrough"


def test_an_upload_asks_about_a_total_and_tells_what_it_left_out():
    session = Session(opening())
    view = upload(session, "name,mark\nAnn,1.5\nBo,2.5\nCy,3\nDi,4\n<b>All</b>,11\n")
    assert "Row 6 is a total" in html(view) and list(session.state.asking.choices) == [1, 0]
    shown = html(session.handle({"type": "answer", "value": 0}))
    assert "Left out the footer below row 5" in shown and "&lt;b&gt;All" in shown
    assert session.state.source.x.tolist() == [1.5, 2.5, 3, 4]


def test_an_upload_asks_for_its_column_and_can_be_returned_to():
    session = Session(opening())
    view = upload(session, "id;mass;length\n1;2,5;30\n2;;31\n3;4,5;45\n4;5;47\n5;3,1;33\n")
    assert "Which column of catch.csv?" in html(view) and session.state.title == "Walkthrough"
    choice = list(session.state.asking.choices).index(("mass",))
    assert "Skipped 1 empty or NA cell" in html(session.handle({"type": "answer", "value": choice}))
    session.handle({"type": "column", "of": 1, "value": "length"})
    assert session.state.source.x.tolist() == [[2.5, 30], [4.5, 45], [5, 47], [3.1, 33]]
    session.handle({"type": "story", "value": "collapse"})
    session.handle({"type": "data", "value": ""})
    assert session.state.title == "catch.csv"


def test_a_frequency_table_is_fitted_on_its_counts():
    session = Session(opening())
    upload(session, CLASSES)
    session.handle({"type": "answer", "value": "0"})
    assert session.state.asking.option == "counts"
    session.handle({"type": "answer", "value": "0"})
    x, counts = np.loadtxt(CLASSES.splitlines()[1:], delimiter=",").T
    assert session.state.run.logliks[-1] == approx(mixlab.fit(x, 2, counts=counts).loglik)
    session.handle({"type": "upper edges", "value": True})
    assert session.state.run.logliks[-1] == approx(mixlab.fit_grouped([-np.inf, *x], counts, 2).loglik)


def test_a_table_that_ends_in_inf_is_fitted_as_classes():
    session = Session(opening())
    upload(session, CLASSES + "Inf,4\n")
    while session.state.asking:
        assert "problem" not in session.handle({"type": "answer", "value": "0"})
    assert session.state.source.n == 151 and session.state.source.edges[-1] == np.inf


def test_a_large_or_empty_upload_is_refused():
    session = Session(opening())
    assert (
        "the limit for an upload" in session.handle({"type": "upload", "name": "a", "size": 9e6})["problem"]
    )
    assert "empty" in upload(session, "")["problem"]


def test_a_bug_is_not_caught():
    with pytest.raises(ValueError, match="broadcast"):
        Session(opening(), saves={"png": lambda _: np.ones(2) + np.ones(3)}).handle(
            {"type": "save", "value": "png"}
        )


def test_a_saved_svg_stands_alone_and_keeps_names_as_text():
    name = '<b>"$\\x$ & 长度'
    state = opening(story=mixlab.Story("A/B", {name: [1, 2, 4, 8, 9.5]}, surface=True)).at(2)
    file = Session(state, saves={"svg": still.svg}).handle({"type": "save", "value": "svg"})["file"]
    texts = list(ElementTree.fromstring(b64decode(file["base64"])).itertext())
    assert file["name"] == "a-b.svg" and name in texts
    assert slide(state).axes[1].get_xlabel() == name


def test_a_slide_drawn_over_another_is_like_a_fresh_one():
    def pixels(figure):
        return FigureCanvasAgg(figure).print_to_buffer()[0]

    state = opening(story="Local maximum").but(surface=True)
    assert pixels(slide(state.at(30), slide(state.at(1)))) == pixels(slide(state.at(30)))


PLACES = st.lists(st.floats(-0.2, 1.2), min_size=2, max_size=2)
NUMBERS = st.sampled_from(["", "0", "-3", "1e-9", "0.3", "61", "1e9", "1e200"])
EVENTS = {
    "go": st.integers(-1, 60),
    "story": st.sampled_from([story.slug for story in STORIES if story.slug != "slow-crawl"]),
    "data": st.sampled_from(sources.MENU),
    "tab": st.sampled_from(["Start", "Model", "Data", "Show", "Point", "Save"]),
    "components": st.integers(1, 6),
    "bins": st.integers(2, 150),
    "floor": NUMBERS,
    "point": NUMBERS,
    "press": PLACES,
    "drag": st.lists(PLACES, min_size=2, max_size=2),
    "brush": st.lists(PLACES, min_size=1, max_size=5),
    "covariance": st.sampled_from(["full", "diagonal", "spherical", "tied"]),
    "tool": st.sampled_from(["paint", "erase"]),
    **dict.fromkeys(["pin", "equal", "kmeans", "bound", "surface", "truth", "undo", "code"], st.booleans()),
}


@settings(max_examples=30)
@given(st.data())
def test_no_sequence_of_events_breaks_it_or_lowers_the_loglik(data):
    session = Session(opening(story=data.draw(EVENTS["story"])))
    for _ in range(10):
        kind = data.draw(st.sampled_from(list(EVENTS)))
        event = {"type": kind, "value": data.draw(EVENTS[kind]), "of": 0}
        if kind == "drag":
            part = data.draw(st.sampled_from(["mean", "sd", "long axis", "short axis"]))
            event["of"] = f"{part} {data.draw(st.integers(1, 3))}"
        assert not re.search(r"\b(nan|inf)\b", re.sub(r"base64,\S+", "", html(session.handle(event))))
        run = session.state.run
        assert run.kmeans or np.diff(run.logliks).min(initial=0) > -1e-6 * abs(run.logliks[0])
