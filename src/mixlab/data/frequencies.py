"""Frequency tables, in which each row is a class and one column counts its members."""

import re
from dataclasses import replace

import numpy as np

from mixlab.data.layout import HEAD
from mixlab.data.messages import Ambiguous, quote
from mixlab.data.selection import Selection
from mixlab.errors import InputError

RANGE = re.compile(r"(\d+\.?\d*) ?(?:-|–|to) ?(\d+\.?\d*)")  # a class such as 10-20


def frequency_table(both: Selection, upper_edges: bool) -> Selection:
    """`both`, with its last column as the counts of the others."""
    is_count = np.arange(len(both.names)) == len(both.names) - 1
    both.refuse(is_count & ~((both.matrix >= 0) & np.isfinite(both.matrix)), "is no count. Correct it")
    table = replace(both, names=both.names[:-1], matrix=both.matrix[:, :-1], counts=both.matrix[:, -1])
    if not upper_edges:
        if table.matrix[-1].tolist() == [np.inf]:
            raise Ambiguous(
                f"{quote(table.names[0])} ends in Inf", "upper_edges", {True: "it holds upper edges"}
            )
        return table
    if table.skipped:
        raise InputError(f"{table.notes[0]} Every bin needs an edge and a count, so fill them in.")
    edges = np.append(-np.inf, table.values)
    table.refuse((edges[1:] <= edges[:-1])[:, None], "is not above the edge before it. Sort the rows")
    return replace(table, edges=edges)


def ask_about_counts(found: Selection, others: dict[str, list[str]]) -> None:
    """Ask if `found` and one of the `others`, given as cells, look like class labels and their counts."""
    no: dict[str | bool, str] = {False: "each row is one observation"}
    others = {name: cells[: len(found.rows)] for name, cells in others.items()}
    for name, cells in others.items():
        ranges = [RANGE.fullmatch(cell.strip().replace(",", ".")) for cell in cells[:50]]
        starts = [float(ends[1]) for ends in ranges if ends and float(ends[1]) < float(ends[2])]
        if len(starts) > min(len(found.rows), 50) / 2 and _are_class_labels(np.array(starts)):
            problem = f"{quote(found.names[0])} looks like counts of the classes in {quote(name)}"
            raise Ambiguous(f"{problem}. To fit those, write them as upper edges", "counts", no)
    if _are_class_labels(found.values[:HEAD]):
        choices = {name: f"{quote(name)} holds the counts" for name in others if _are_counts(others[name])}
        if choices:
            problem = f"{quote(found.names[0])} looks like the class labels of a frequency table"
            raise Ambiguous(problem, "counts", choices | no)


def _are_counts(cells: list[str]) -> bool:
    """Are they whole numbers, and no ids or years?"""
    whole = [cell.strip().replace(",", ".").removesuffix(".0") for cell in cells]
    return "".join(whole).isdecimal() and not _are_class_labels(np.array(whole, float))


def _are_class_labels(values: np.ndarray) -> bool:
    """Do the values only rise or only fall, mostly in equal steps? Measurements never do."""
    steps = np.diff(values[np.isfinite(values)])
    if len(steps) < 3 or not (steps.min() > 0 or steps.max() < 0):
        return False
    return bool(np.isclose(steps, np.median(steps), atol=0).mean() > 0.5)
