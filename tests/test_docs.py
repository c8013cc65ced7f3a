"""The manual's examples run, and its links lead somewhere. tests/grading runs those of grading.md."""

import re
import shlex

import pandas as pd
import pytest
from click.testing import CliRunner
from known import ROOT
from matplotlib import pyplot

import mixlab
from mixlab.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def catch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"net": 1, "length": mixlab.lake_catch(200, 1)}).to_csv("catch.csv", index=False)


@pytest.mark.parametrize("page", ["README.md", "docs/reference.md", "docs/files.md"])
def test_the_python_examples_run(page):
    pyplot.switch_backend("agg")
    exec("\n".join(blocks(page, "python")), names := {"mixlab": mixlab})
    pyplot.close("all")
    assert len(names["x"]) in (200, 272)


def test_the_commands_run(tmp_path):
    for line in "".join(blocks("docs/reference.md", "sh")).splitlines():
        assert CliRunner().invoke(main, shlex.split(line)[1:]).exit_code == 0, line
    assert {"fit.png", "shares.csv", "run.html", "crawl.gif"} < {path.name for path in tmp_path.iterdir()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
