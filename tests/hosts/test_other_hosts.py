"""The same widget in JupyterLab, Notebook 7 and marimo; Firefox; and the course on the versions in Colab."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from driving import menu, open_notebook, served, write_notebook
from hosting import (
    FIREFOX,
    MAXIMUM,
    command,
    firefox,
    loglik_after,
    started,
    use_the_walkthrough,
    wait_until_listening,
)
from known import ROOT
from playwright.sync_api import expect

MARIMO = """
import marimo

app = marimo.App(width="full")


@app.cell
def _():
    import mixlab

    mixlab.explore()
"""


def private(folder):
    """An environment that keeps a server away from the user's own settings."""
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]
    return (
        os.environ
        | dict.fromkeys(names, str(folder))
        | {"PYTHONUNBUFFERED": "1", "MARIMO_SKIP_UPDATE_CHECK": "1"}
    )


def notebook_server(python, folder, application):
    write_notebook(folder / "try.ipynb", "import mixlab\nmixlab.explore()")
    words = [python, "-m", "notebook", "--no-browser", "--allow-root", f"--{application}.ip=127.0.0.1"]
    return started(words, r"(http://127\.0\.0\.1:\d+)\S*(\?token=\w+)\s", cwd=folder, env=private(folder))


def test_jupyterlab_opens_the_course_and_hosts_the_explorer(page, tmp_path):
    page.set_viewport_size({"width": 1500, "height": 1100})
    write_notebook(tmp_path / "try.ipynb", "import mixlab\nmixlab.explore()")
    with served("lab", tmp_path) as server:
        page.goto(server.url)
        expect(page.get_by_role("heading", name="Old Faithful").first).to_be_visible()
        open_notebook(page, server, "try.ipynb")
        menu(page, "Run", "Run All Cells")
        use_the_walkthrough(page)
    assert {path.name for path in (ROOT / "notebooks").glob("*.ipynb")} < {
        path.name for path in tmp_path.iterdir()
    }


@pytest.mark.slow
def test_notebook_7(page, tmp_path):
    pytest.importorskip("notebook", minversion="7")
    page.set_viewport_size({"width": 1500, "height": 1100})
    with notebook_server(sys.executable, tmp_path, "ServerApp") as found:
        page.goto(f"{found[1]}/notebooks/try.ipynb{found[2]}")
        expect(page.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute("data-status", "idle")
        menu(page, "Run", "Run All Cells")
        use_the_walkthrough(page)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["run", "edit"])
def test_marimo(page, tmp_path, mode):
    pytest.importorskip("marimo")
    page.set_viewport_size({"width": 1500, "height": 1100})
    (tmp_path / "app.py").write_text(MARIMO, encoding="utf-8")
    (tmp_path / ".marimo.toml").write_text("[runtime]\nauto_instantiate = true\n", encoding="utf-8")
    words = [sys.executable, "-m", "marimo", mode, "app.py", "--headless", "--token"]
    with started(words, r"http://\S+access_token=[\w-]+(?=\s)", cwd=tmp_path, env=private(tmp_path)) as found:
        wait_until_listening(found[0])
        page.goto(found[0])
        use_the_walkthrough(page)


@pytest.mark.slow
@pytest.mark.skipif(not FIREFOX, reason="Firefox is not on the PATH")
def test_firefox(host, tmp_path):
    command("export", tmp_path / "run.html", check=True)
    with firefox() as tab, served("dashboard") as dashboard:
        for address in host.site, dashboard.url, (tmp_path / "run.html").as_uri():
            tab.goto(address)
            tab.shows(loglik_after(0))
            tab.press("PageDown")
            tab.press("PageDown")
            tab.shows(loglik_after(1))
            if address.startswith("http"):
                tab.drag("Drag mean 1", -40)
                tab.until("location.hash.includes('mean=')")
            tab.press("End")
            tab.shows(MAXIMUM)


@pytest.fixture(scope="module")
def colab(site, tmp_path_factory):
    """A Python with Colab's versions, on which the site's cell for Colab has been run."""
    folder = tmp_path_factory.mktemp("colab")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    pip = [python, "-m", "pip"]
    subprocess.run(
        [*pip, "install", "--quiet", "--no-compile", "-r", Path(__file__).with_name("colab.txt")], check=True
    )
    before = set(subprocess.check_output([*pip, "freeze"]).splitlines())
    cell = re.search(r"<pre>%pip (.*?)</pre>", (site / "course.html").read_text(encoding="utf-8"))[1]
    subprocess.run([*pip, *re.sub("</?span>", "", cell).split()], cwd=site, check=True)
    assert before < set(subprocess.check_output([*pip, "freeze"]).splitlines()), "the cell upgraded something"
    return python


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    sorted((ROOT / "notebooks").rglob("[0-9]*.ipynb")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_a_notebook_runs_on_colabs_versions(colab, tmp_path, path):
    code = "import sys, nbclient, nbformat; nbclient.execute(nbformat.read(sys.argv[1], 4))"
    done = subprocess.run(
        [colab, "-c", code, path], cwd=tmp_path, env=private(tmp_path), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.slow
def test_a_long_file_is_read_by_colabs_pandas(colab, tmp_path):
    (path := tmp_path / "long.csv").write_text("Art;Länge\n" + "a;1,5\n;\nb;2\n" * 1000, encoding="utf-8")
    code = "import sys, mixlab; x = mixlab.read_column(sys.argv[1]); print(x.sum(), x.attrs['skipped'])"
    assert subprocess.check_output([colab, "-c", code, path], text=True).split() == ["3500.0", "0"]


@pytest.mark.slow
def test_the_explorer_works_on_colabs_ipywidgets_7(colab, page, tmp_path):
    page.set_viewport_size({"width": 1500, "height": 1100})
    with notebook_server(colab, tmp_path, "NotebookApp") as found:
        page.goto(f"{found[1]}/notebooks/try.ipynb{found[2]}")
        page.wait_for_function(
            "window.Jupyter?.notebook?.kernel?.widget_manager && Jupyter.notebook.kernel.info_reply.status"
        )
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        use_the_walkthrough(page)
