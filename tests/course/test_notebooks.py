import symtable

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mixlab.cli import main
from mixlab.course.markers import without_solutions
from mixlab.lessons.assignments import ASSIGNMENTS
from mixlab.lessons.places import COURSE, SOLUTIONS

SOURCE = """\
def double(x):
    ### BEGIN SOLUTION
    return x + x
    ### END SOLUTION

### BEGIN HIDDEN TESTS
assert double(21) == 42
### END HIDDEN TESTS
### AUTOTEST double(4)
### HASHED AUTOTEST double(5)
print("ready")"""
PROSE = """\
Why ![](attachment:a)?
=== BEGIN SOLUTION ===
It is 42: ![](attachment:b)
=== END SOLUTION ===
=== BEGIN MARK SCHEME ===
Two marks for 42.
=== END MARK SCHEME ==="""


def read(path):
    return nbformat.read(path, as_version=4)


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


@pytest.mark.parametrize("source", sorted(SOLUTIONS.glob("*.ipynb")), ids=lambda path: path.name)
def test_the_committed_student_copy_is_not_stale(source):
    def cells(notebook):
        return [(cell.id, cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]

    committed = read(COURSE / source.name)
    remedy = f"Run: python -m mixlab.lessons.notebooks {source.name}"
    assert cells(committed) == cells(without_solutions(read(source))), remedy
    outputs = [output for cell in committed.cells for output in cell.get("outputs", [])]
    assert "not attempted yet" in str(outputs) and "parts pass" not in str(outputs)
    assert "error" not in [output.output_type for output in outputs]


@pytest.mark.parametrize(
    "lesson",
    sorted({m.lesson for each in ASSIGNMENTS for m in each.mistakes.values() if m.lesson}),
    ids=lambda lesson: lesson.link,
)
def test_each_lesson_link_leads_to_a_heading(lesson):
    prose = "\n".join(
        cell.source for cell in read(COURSE / lesson.notebook).cells if cell.cell_type == "markdown"
    )
    assert lesson.heading in [line.lstrip("# ") for line in prose.splitlines() if line.startswith("#")]


def test_release_leaves_no_solution_and_none_of_its_output(tmp_path):
    secret = nbformat.v4.new_output("stream", text="the answer is 42")
    whole = {"nbgrader": {"solution": True}}
    cells = [
        new_code_cell(SOURCE, outputs=[secret]),
        new_markdown_cell(PROSE, metadata=whole, attachments={name: {"image/png": "AA=="} for name in "ab"}),
        new_code_cell("answer = 42", metadata=whole),
    ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    nbformat.write(new_notebook(cells=cells), tmp_path / "task.ipynb")
    assert run("release", tmp_path / "task.ipynb", "--out", tmp_path / "out").exit_code == 0
    code, prose, unmarked = read(tmp_path / "out/task.ipynb").cells
    assert (
        code.source
        == 'def double(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()\n\nprint("ready")'
    )
    assert (code.outputs, code.execution_count) == ([], None)
    assert (prose.source, list(prose.attachments)) == ("Why ![](attachment:a)?\nYOUR ANSWER HERE", ["a"])
    assert unmarked.source == "# YOUR CODE HERE\nraise NotImplementedError()"


@pytest.mark.parametrize("marker", ["BEGIN SOLUTION", "END SOLUTION", "END HIDDEN TESTS"])
def test_a_lone_marker_is_refused(marker):
    with pytest.raises(ValueError, match=r"Cell 1 .* no partner"):
        without_solutions(new_notebook(cells=[new_code_cell(SOURCE.replace(marker, ""))]))


@pytest.mark.parametrize(
    "line",
    [
        "### Begin solution",
        "# BEGIN_SOLUTION",
        "### BEGIN  SOLUTION",
        "# solution starts",
        "x = 1  # begin solution (2 points)",
        "### begin hidden test",
        "== Begin mark scheme ==",
        "x = 1  # SOLUTION",
    ],
)
def test_a_misspelt_marker_is_refused_even_beside_good_ones(line):
    cells = [new_code_cell(SOURCE), new_code_cell(f"{line}\nsecret = 1")]
    with pytest.raises(ValueError, match=r"Cell 2 .* not a marker"):
        without_solutions(new_notebook(cells=cells))


def test_a_cell_that_only_a_tag_calls_a_solution_is_refused():
    marked, unmarked = (
        new_code_cell(each, metadata={"tags": ["solution"]}) for each in (SOURCE, "secret = 1")
    )
    with pytest.raises(ValueError, match=r"Cell 2 has the tag"):
        without_solutions(new_notebook(cells=[marked, unmarked]))


def test_a_notebook_with_nothing_marked_or_no_notebook_is_refused(tmp_path):
    nbformat.write(new_notebook(cells=[new_code_cell("secret = 1")]), tmp_path / "whole.ipynb")
    (tmp_path / "text.ipynb").write_text("secret = 1", encoding="utf-8")
    for name, says in {"whole": "No solution is marked", "text": "not a notebook"}.items():
        assert says in run("release", tmp_path / f"{name}.ipynb", "--out", tmp_path / "out").output
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["04_two_kinds_of_fish.ipynb", "10_any_number_of_groups.ipynb"])
def test_a_handouts_own_cells_leave_short_names_to_the_student(name):
    cells = [cell.source for cell in read(COURSE / name).cells if cell.cell_type == "code"]
    symbols = symtable.symtable("\n".join(cells), name, "exec").get_symbols()
    bound = [symbol.get_name() for symbol in symbols if symbol.is_assigned()]
    assert bound and all("_" in each.strip("_") for each in bound)


def test_release_overwrites_neither_work_nor_its_source(tmp_path):
    work = tmp_path / "04_two_kinds_of_fish.ipynb"
    work.write_bytes(b"my work")
    assert "--force" in run("release", "two-kinds-of-fish", "--out", tmp_path).output
    assert "solution notebook itself" in run("release", work, "--out", tmp_path, "--force").output
    assert "two-kinds-of-fish" in run("release", "fish", "--out", tmp_path).output
    assert work.read_bytes() == b"my work"


def test_lab_copies_the_student_notebooks_and_keeps_work(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("mixlab.servers.jupyterlab", lambda *arguments: opened.append(arguments))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/04_two_kinds_of_fish.ipynb").write_bytes(b"my work")
    run("lab", "--no-browser", "--port", "8890", "--ip", "127.0.0.1")
    run("lab", "--no-browser", "mine")
    assert opened == [
        (
            tmp_path / "mixlab-course",
            "01_old_faithful.ipynb",
            ["--ip", "127.0.0.1", "--no-browser", "--port=8890"],
        ),
        (tmp_path / "mine", "01_old_faithful.ipynb", ["--no-browser"]),
    ]
    names = sorted(path.name for path in COURSE.glob("*.ipynb"))
    for folder in "mixlab-course", "mine":
        assert sorted(path.name for path in (tmp_path / folder).iterdir()) == names
    assert (tmp_path / "mine/04_two_kinds_of_fish.ipynb").read_bytes() == b"my work"
    for name in names:
        copy = read(tmp_path / "mixlab-course" / name)
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in copy.cells)
        assert [cell.source for cell in copy.cells] == [cell.source for cell in read(COURSE / name).cells]


def test_an_editors_own_metadata_stays_out_of_a_handout():
    shown = {"tags": ["graded"], "editable": True, "nbgrader": {"grade_id": "q1"}}
    cell = new_code_cell(SOURCE, metadata=shown | {"notes": "The answer is 42."})
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    colab = {"colab": {"provenance": [{"file_id": "the-solution"}]}}
    handout = without_solutions(new_notebook(cells=[cell], metadata=kernel | colab))
    assert (handout.metadata, handout.cells[0].metadata) == (kernel, shown)
