"""A notebook without what nbgrader's markers set apart: solutions, hidden tests and mark schemes."""

import copy
import re

from nbformat import NotebookNode

from mixlab.errors import InputError

CODE_STUB = "{indent}# YOUR CODE HERE\n{indent}raise NotImplementedError()\n"
TEXT_STUB = "YOUR ANSWER HERE\n"

# What says how to run and show a notebook. Editors also store notes, old sources and links to the original.
NOTEBOOK_METADATA = {"kernelspec", "language_info", "title", "authors", "rise", "toc"}
CELL_METADATA = {
    "tags", "nbgrader", "editable", "deletable", "jupyter", "cellView", "collapsed", "scrolled", "slideshow",
    "format", "raw_mimetype",
}  # fmt: skip

KINDS = "SOLUTION|HIDDEN TESTS|MARK SCHEME"
MARKER = re.compile(rf"(BEGIN|END) ({KINDS})")
REGION = re.compile(rf"^([ \t]*).*BEGIN ({KINDS}).*\n(?:(?!.*BEGIN \2).*\n)*?.*END \2.*\n", re.MULTILINE)
AUTOTEST = re.compile(r"^[ \t]*#+.*\bAUTOTEST\b.*\n", re.MULTILINE)

_EDGE, _KIND = r"(begin|start|end)", r"(solutions?|hidden[ _-]*tests?|mark(ing)?[ _-]*scheme)"
_WORDS = rf"({_EDGE}([ _-]+of)?[ \t_-]*{_KIND}|{_KIND}[ \t_-]*{_EDGE}s?)"
# Otter-Grader's marker for a single line, which nbgrader does not have.
ONE_LINE = re.compile(r"^[ \t]*[^#\s].*#[ \t]*SOLUTION( NO PROMPT)?[ \t]*$", re.MULTILINE)
SECRET_TAG = re.compile(r"solutions?|hidden[ _-]*tests?", re.IGNORECASE)
# A whole line, or the start of a comment, that says what a marker says in another case, order or spelling.
LIKE_A_MARKER = re.compile(rf"^[^\w\n]*{_WORDS}[^\w\n]*$|^.*(#|==)[ \t]*{_WORDS}\b.*$", re.I | re.MULTILINE)


def without_outputs(source: NotebookNode) -> NotebookNode:
    """A copy in which no cell has been run."""
    notebook = copy.deepcopy(source)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
            cell.metadata.pop("execution", None)
    return notebook


def without_solutions(source: NotebookNode) -> NotebookNode:
    """The students' copy. It is refused if any marker is in doubt, or if no solution is marked at all."""
    notebook = without_outputs(source)
    _keep_only(notebook.metadata, NOTEBOOK_METADATA)
    marked = False
    for number, cell in enumerate(notebook.cells, 1):
        stub = CODE_STUB if cell.cell_type == "code" else TEXT_STUB
        text = cell.source + "\n"
        if "BEGIN SOLUTION" in text:
            marked = True
        elif cell.metadata.get("nbgrader", {}).get("solution"):
            marked, text = True, stub.format(indent="")
        elif "BEGIN HIDDEN TESTS" not in text:
            _refuse_secret_tags(cell, number)
        cell.source = _cut(text, stub, number).removesuffix("\n")
        _keep_only(cell.metadata, CELL_METADATA)
        for name in list(cell.get("attachments", {})):  # such as a picture in a model answer
            if f"attachment:{name}" not in cell.source.replace("%20", " "):
                del cell.attachments[name]
    if not marked:
        raise InputError(
            "No solution is marked in this notebook, so the students would get all of it. "
            "Put each between the lines ### BEGIN SOLUTION and ### END SOLUTION."
        )
    return notebook


def _keep_only(metadata: NotebookNode, keys: set[str]) -> None:
    for key in set(metadata) - keys:
        del metadata[key]


def _refuse_secret_tags(cell: NotebookNode, number: int) -> None:
    """Other tools go by a cell's tags, so its author may think that it is hidden."""
    tags = [tag for tag in cell.metadata.get("tags", []) if SECRET_TAG.fullmatch(tag)]
    if tags:
        raise InputError(
            f"Cell {number} has the tag {tags[0]!r} but no marker, so the students would get all of it. "
            "Put it between BEGIN and END lines, or take the tag away."
        )


def _cut(text: str, stub: str, number: int) -> str:
    def replacement(region: re.Match) -> str:
        return stub.format(indent=region[1]) if region[2] == "SOLUTION" else ""

    text = AUTOTEST.sub("", REGION.sub(replacement, text))
    if marker := MARKER.search(text):
        raise InputError(f"Cell {number} has a {marker[0]} marker with no partner. Mend the source notebook.")
    if line := LIKE_A_MARKER.search(text) or ONE_LINE.search(text):
        raise InputError(
            f"Cell {number} has the line {line[0].strip()!r}, which is not a marker, so nothing there would "
            "be removed. Write BEGIN or END, then SOLUTION, HIDDEN TESTS or MARK SCHEME, in capitals."
        )
    return text
