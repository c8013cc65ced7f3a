"""The explorer under a real mouse and keyboard, in JupyterLab and in the dashboard."""

import json
import re
import signal
import urllib.error
import urllib.request

import nbformat
import psutil
import pytest
from driving import menu, open_notebook, served, write_notebook
from known import FAITHFUL
from playwright.sync_api import expect

from mixlab.explorer.picture import HEIGHT, WIDTH, Picture
from mixlab.explorer.stories import STORIES, walkthrough

MAXIMUM = "-1034.0017"


@pytest.fixture(scope="module")
def dashboard(browser):
    with served("dashboard") as server:
        yield server


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    with served("lab", folder) as server:
        server.folder = folder
        yield server


@pytest.fixture(params=["lab", "dashboard"])
def explorer(request, page):
    server = request.getfixturevalue(request.param)
    page.strangers = []
    page.on(
        "request", lambda r: r.url.startswith((server.root, "blob:", "data:")) or page.strangers.append(r.url)
    )
    if request.param == "lab":
        name = re.sub(r"\W", "_", request.node.name) + ".ipynb"
        write_notebook(server.folder / name, "import mixlab\nmixlab.explore()")
        page.set_viewport_size({"width": 1500, "height": 1000})
        open_notebook(page, server, name)
        menu(page, "Run", "Run All Cells")
    else:
        page.goto(server.url)
    expect(slider(page)).to_be_visible()
    yield page
    assert page.strangers == []


def slider(page, name="Round"):
    return page.get_by_role("slider", name=name)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).and_(page.locator(".mixlab button"))


def shows(page, text):
    expect(page.locator(".mixlab-grid").last).to_contain_text(text)


def shows_the_start_of(page, state):
    shows(page, state.story)
    expect(slider(page)).to_have_attribute("aria-valuemax", f"{state.run.rounds:.1f}")


def loglik_after(rounds):
    return f"{FAITHFUL['em_rounds_from_guess'][str(rounds)]['loglik']:.4f}"


def shows_the_picture_of(page, state):
    """The curves in the browser are, point for point, those of `state`."""
    curves = re.findall(r'<path d="(M [^"]{2000,})"', Picture(state).layers(state)[1])
    assert len(curves) >= 3
    page.wait_for_function(
        """async (curves) => {
            const picture = [...document.querySelectorAll("img.mixlab-picture")].pop();
            for (let tries = 0; tries < 200; tries++) {
                const svg = await fetch(picture.src).then((file) => file.text(), () => "");
                if (picture.naturalWidth && curves.every((curve) => svg.includes(curve))) return true;
                await new Promise((resolve) => setTimeout(resolve, 100));
            }
            throw new Error("another picture is shown");
        }""",
        arg=curves,
    )


def place(page, x, y):
    box = page.locator("img.mixlab-picture").bounding_box()
    across, up = Picture(walkthrough()).histogram.ax.transData.transform((x, y))
    return box["x"] + across / WIDTH * box["width"], box["y"] + (1 - up / HEIGHT) * box["height"]


def test_the_first_notebook_steps_from_the_guess_to_the_maximum(lab, page):
    page.set_viewport_size({"width": 1500, "height": 12_000})  # JupyterLab draws only the cells in view
    open_notebook(page, lab, "01_old_faithful.ipynb")
    menu(page, "Run", "Run All Cells")
    slider(page).focus()
    for rounds in 0, 1, 2, 3:
        shows(page, loglik_after(rounds))
        shows_the_picture_of(page, walkthrough().at(2 * rounds))
        page.keyboard.press("ArrowRight")
        page.keyboard.press("ArrowRight")
    page.keyboard.press("End")
    shows(page, MAXIMUM)
    shows_the_picture_of(page, walkthrough().at(999))
    slider(page, "Weight 1").first.press("ArrowLeft")
    expect(page.locator(".mixlab-says").first).to_contain_text("better than the first guess")

    with page.expect_response(lambda r: r.request.method == "PUT" and "01_old" in r.url):
        page.keyboard.press("Control+s")
    saved = (lab.folder / "01_old_faithful.ipynb").read_text()
    assert "widget-view" in saved and "<svg" not in saved and "widgets" not in json.loads(saved)["metadata"]
    assert not [o for cell in nbformat.reads(saved, 4).cells for o in cell.get("outputs", []) if "ename" in o]


def test_stepping_and_playing(explorer):
    button(explorer, "Forward").click()
    shows(explorer, "Round 1, E-step")
    explorer.keyboard.press("ArrowRight")  # from a button, not the slider
    shows(explorer, loglik_after(1))
    expect(explorer.get_by_role("img", name="mean 54.81")).to_be_visible()
    explorer.get_by_label("Speed").select_option("Fastest")
    button(explorer, "Play").press("Enter")
    shows(explorer, "has converged")
    shows_the_picture_of(explorer, walkthrough().at(999))
    expect(button(explorer, "Play")).to_be_visible()

    explorer.get_by_label("Speed").select_option("Slow")
    button(explorer, "Play").click()
    button(explorer, "Pause").click()
    expect(button(explorer, "Play")).to_be_visible()
    paused = slider(explorer).get_attribute("aria-valuenow")
    explorer.wait_for_timeout(1500)
    assert slider(explorer).get_attribute("aria-valuenow") == paused != "22.0"


def test_a_fast_drag_ends_where_the_pointer_does(explorer):
    explorer.mouse.move(*place(explorer, 55, 0.0399))
    explorer.mouse.down()
    explorer.mouse.move(*place(explorer, 90, 0.03), steps=60)
    explorer.mouse.move(*place(explorer, 48, 0.03), steps=60)
    explorer.mouse.up()
    mean = explorer.locator(".mixlab-numbers tr").nth(1).locator("td").nth(1)
    expect(mean).to_have_text(re.compile(r"^(47\.[89]|48\.[01])"))
    settled = mean.inner_text()
    explorer.wait_for_timeout(700)
    assert mean.inner_text() == settled
    explorer.keyboard.press("End")
    shows(explorer, MAXIMUM)


def test_the_stories_arrive_unaltered_by_the_sliders(explorer):
    for name, story in STORIES.items():
        state = story()
        button(explorer, name).click()
        shows_the_start_of(explorer, state)
        explorer.keyboard.press("End")
        shows(explorer, f"{state.run.logliks[-1]:.4f}")
        shows(explorer, state.story)


def test_uploading_and_saving(explorer, tmp_path):
    def upload(content):
        with explorer.expect_file_chooser() as chooser:
            explorer.get_by_role("button", name="Upload a file").click()
        chooser.value.set_files({"name": "fish.csv", "mimeType": "text/csv", "buffer": content})

    button(explorer, "Data").click()
    upload(b"1\n" * 6_000_000)
    shows(explorer, "the limit for an upload is 8 MB")
    upload("net;<b>$L$</b>\n1;20,5\n1;21,5\n2;22\n2;35,5\n3;37\n3;\n".encode("utf-8-sig"))
    explorer.get_by_label("Column").select_option("<b>$L$</b>")
    shows(explorer, "Skipped 1 empty")
    expect(explorer.get_by_role("img", name="5 values of <b>$L$</b>")).to_be_visible()

    button(explorer, "Walkthrough").click()
    button(explorer, "Save").click()
    button(explorer, "Run as HTML").click()
    with explorer.expect_download() as download:
        explorer.get_by_role("link", name="Download").click()
    download.value.save_as(tmp_path / "run.html")
    saved, requests = explorer.context.new_page(), []
    saved.on("request", lambda request: requests.append(request.url))
    saved.goto((tmp_path / "run.html").as_uri())
    first = saved.locator("svg").screenshot()
    saved.get_by_label("Round", exact=True).fill("4")
    shows(saved, loglik_after(2))
    assert saved.locator("svg").screenshot() != first and len(requests) == 1


def test_every_control_has_a_label(explorer):
    for tab in "Start", "Model", "Data", "Show", "Point", "Save":
        button(explorer, tab).press("Enter")
        expect(button(explorer, tab)).to_have_attribute("aria-pressed", "true")
        explorer.wait_for_timeout(500)
        roles = re.findall(
            r"- '?(slider|button|checkbox|combobox|spinbutton|img)(.*)",
            explorer.locator(".mixlab").aria_snapshot(),
        )
        assert len(roles) > 20 and [role for role, name in roles if not name.startswith(' "')] == []


def test_running_the_cell_again_leaks_nothing(lab, page):
    count = "print('widgets', len(ipywidgets.widgets.widget._instances), 'end')"
    write_notebook(
        lab.folder / "again.ipynb", f"import ipywidgets, mixlab\ndisplay(mixlab.explore())\n{count}"
    )
    open_notebook(page, lab, "again.ipynb")
    prompt, counts = page.locator(".jp-Notebook:visible .jp-InputPrompt").first, set()
    prompt.click()
    for run in range(1, 51):
        page.keyboard.press("Control+Enter")
        expect(prompt).to_have_text(f"[{run}]:")
        counts.add(
            page.locator(".jp-OutputArea-output", has_text=re.compile(r"widgets \d+ end")).text_content()
        )
    assert len(counts) == 1
    button(page, "Forward").click()
    shows(page, "Round 1, E-step")


@pytest.mark.parametrize("size", [(1280, 720), (1366, 650), (1920, 1080)])
def test_the_dashboard_fits_the_screen_at_its_fullest(dashboard, page, size):
    def fits():
        page.wait_for_timeout(300)
        box = page.locator(".mixlab-grid").bounding_box()
        assert box["x"] + box["width"] <= size[0] and box["y"] + box["height"] <= size[1]

    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    page.goto(dashboard.url)
    expect(slider(page)).to_be_visible()
    for name, story in STORIES.items():
        button(page, name).click()
        shows_the_start_of(page, story())
        page.keyboard.press("End")
        shows(page, "has converged")
        fits()
    page.get_by_label("Pin this run").check()
    button(page, "Model").click()
    slider(page, "Components").press("End")
    expect(page.locator(".mixlab-numbers tr")).to_have_count(7)
    for tab in "Start", "Data", "Point":
        button(page, tab).click()
        fits()


def test_two_tabs_are_apart_and_ctrl_c_leaves_no_kernel(page):
    with served("dashboard", "--theme=dark") as server:
        other = page.context.new_page()
        for tab in page, other:
            tab.goto(server.url)
            expect(slider(tab)).to_be_visible()
        page.keyboard.press("End")
        shows(page, MAXIMUM)
        other.keyboard.press("ArrowRight")
        shows(other, "Round 1, E-step")
        expect(page.locator("img.mixlab-picture")).to_have_css("filter", re.compile("invert"))
        kernels = server.process.children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
        assert len(kernels) == 2 and psutil.wait_procs(kernels, 10)[1] == []


@pytest.mark.parametrize("name", ["lab", "dashboard"])
def test_servers_listen_on_loopback_and_want_the_token(request, name):
    server = request.getfixturevalue(name)
    assert {c.laddr.ip for c in server.process.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert "/login" in opener.open(server.root + "/").url
    with pytest.raises(urllib.error.HTTPError, match="403"):
        opener.open(server.root + "/api/kernels/00000000-0000-0000-0000-000000000000")
