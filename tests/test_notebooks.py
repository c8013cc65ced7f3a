"""What nbval does not check about the committed notebooks."""

from itertools import pairwise

import nbformat
import pytest
from known import ROOT

NOTEBOOKS = sorted(
    path for path in (ROOT / "notebooks").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts
)


@pytest.fixture(params=NOTEBOOKS, ids=lambda path: str(path.relative_to(ROOT)))
def notebook(request):
    assert request.param.stat().st_size < 500_000
    return nbformat.read(request.param, as_version=4)


def shown(cell):
    return str([sorted(output.get("data", {}).items())[-1:] for output in cell.get("outputs", [])])


def test_every_cell_was_run_in_order_and_cleanly(notebook):
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [
        o for cell in code for o in cell.outputs if o.output_type == "error" or o.get("name") == "stderr"
    ]
    assert "widgets" not in notebook.metadata


def test_each_figure_is_described_and_one_precedes_any_widget(notebook):
    figures = [i for i, cell in enumerate(notebook.cells) if "<Figure" in shown(cell)]
    for cell, after in pairwise(notebook.cells):
        if "<Figure" in shown(cell) and "<Figure" not in shown(after):
            assert after.cell_type == "markdown" and after.source.startswith("*"), cell.source
    assert all("<mixlab" not in shown(cell) for cell in notebook.cells[: figures[0]])
