"""Where the table is in a grid: its header, its first row of data and its columns of numbers."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from statistics import mode
from typing import Any

from mixlab.data.grids import Grid, Row, cells_at, filled
from mixlab.data.messages import ask, listing
from mixlab.data.notation import is_missing, is_text, is_whole, marks, proven, tidy

MISTYPED = re.compile(
    r"[\W_]*\d[\d\W]*([^\W\d]{1,2}[\d\W]*)?|\w+\.? -?\d+[.,]\d+|-?inf(inity)?|#\S+[!?]|[-–?.]+"
)
UNIT = re.compile(r"[(\[].*[)\]]|units?|-|%|°[cf]|([kcmμµn]?[mgls]|min|h|d|(day|year)s?)[23²³]?(/\w+)?")


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one per column; empty where the file gives none
    start: int  # how many rows stand above the data
    numeric: list[int]  # the columns that hold mostly numbers
    used: list[int]  # the columns that hold a name or data, other than row names
    proven: set[str]  # the decimal marks that the numeric columns prove


def find_layout(grid: Grid, header: bool | None) -> Layout:
    """The layout of `grid`, judged from its first rows: a thousand, or more if numbers start late."""
    head: list[Row] = []
    complete = False
    for _, block in grid.blocks():
        head += block
        if len(head) > 1000 and (len(head) > 100_000 or any(map(marks, chain.from_iterable(block)))):
            break
    else:
        complete = True
    rows = {i: row for i, row in enumerate(head) if filled(row)}
    first = next((i for i, row in rows.items() if any(map(marks, row))), None)
    if first is None:
        found = f" It starts with {listing(next(iter(rows.values())))}." if rows else " It is empty."
        raise ValueError(f"The file holds no numbers.{found}")
    body = [row for i, row in rows.items() if i >= first]
    width = mode(map(len, reversed(body)))
    columns = _columns(body, width)
    numeric = [j for j, cells in enumerate(columns) if _is_numeric(cells)] or list(range(width))
    lower = [j for j, cells in enumerate(_columns(body[len(body) // 2 :], width)) if filled(cells)]
    if header is False:
        at, start = None, first
    else:
        at, start = _find_header(rows, numeric, lower, header)

    names = [] if at is None else [_name(cell) for cell in head[at]]
    body = [row for row in head[start:] if filled(row)]
    labels = [row[0] for row in body]
    unique = len(set(labels)) == len(labels) and all(is_whole(cell) or not marks(cell) for cell in labels)
    # R's write.table gives the row names no header cell. After a comma, the extra cell could be decimals.
    short = len(names) == width - 1 > 0 and width - 1 in lower
    counted = width == 2 and labels == [str(i + 1) for i in range(len(labels))]
    if short and (grid.quoted or counted or (unique and grid.separator != ",")):
        names = ["", *names]
    elif len(names) == 1 and width > 1 and grid.separator != ",":
        names = []  # a title
    row_names = len(names) > 1 and not names[0] and (unique or grid.quoted)
    names = names or [""] * width
    columns = _columns(body, len(names))
    used = [j for j in range(row_names, len(names)) if names[j] or filled(columns[j])]
    # In a long file, a column that is empty so far may hold numbers further down.
    numeric = [
        j for j in used if _is_numeric(columns[j]) or (not complete and all(map(is_missing, columns[j])))
    ]
    return Layout(names, start, numeric, used, proven({cell for j in numeric for cell in columns[j]}))


def _columns(rows: list[Row], width: int) -> list[Row]:
    return [cells_at(rows, j) for j in range(width)]


def _is_numeric(cells: Row) -> bool:
    """At least half numbers: a typo must get an error when the column is read, not hide the column."""
    counts = Counter(map(_name, cells))
    numbers = sum(count for cell, count in counts.items() if marks(cell))
    return numbers > 0 and numbers >= sum(count for cell, count in counts.items() if is_text(cell))


def _name(cell: Any) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def _find_header(
    rows: dict[int, Row], numeric: list[int], used: list[int], header: bool | None
) -> tuple[int | None, int]:
    """The position of the header, if there is one, and of the first row of data."""

    def cells(i: int, columns: list[int] = numeric) -> Row:
        return [rows[i][j] for j in columns if j < len(rows[i])]

    def words(i: int) -> bool:
        return any(is_text(cell) and not MISTYPED.fullmatch(tidy(_name(cell))) for cell in cells(i))

    def fit(i: int) -> tuple[int, int]:
        """A header names many of the columns in use, and few others."""
        return len(set(map(_name, cells(i, used))) - {""}), -max(len(filled(rows[i])), len(used))

    # An export's details ("Rows, 120") hold numbers too, but start with a word and are narrower.
    top = []
    for i, row in rows.items():
        details = is_text(row[0]) and len(filled(row)) <= 2 and (len(used) > 2 or 0 in numeric)
        if any(map(marks, cells(i))) and not details:
            break
        top.append(i)
    full = [i for i in top if not any(map(marks, rows[i])) and fit(i)[0] >= len(used) - 1]
    after = max(full, key=fit, default=-1)
    first = next(i for i in rows if i > after and any(map(marks, cells(i))))
    above = [i for i in rows if i < first and not any(map(marks, cells(i)))]
    wordy = [i for i in above if words(i) or (len(rows[i]) == max(used) and is_text(rows[i][-1]))]
    if len(numeric) > 1:
        wordy = [
            i for i in wordy if len(filled(rows[i])) > 1 or len(rows[i]) == max(used) or rows[i][0] == ""
        ]
    if words(first) and all(is_whole(cell) for cell in rows[first] if marks(cell)):
        wordy.append(first)  # length, 2023, 2024

    if not wordy:
        if header is None and _could_be_names(cells(first), [cells(i) for i in rows if i > first]):
            raise ask(
                f"Row {first + 1} ({listing(map(_name, rows[first]))}) could be column names or data",
                "header",
                {True: "it holds names", False: "it holds data"},
            )
        if header:
            at = above[-1] if above and fit(above[-1])[0] >= len(used) else first
            return at, at + 1
        return None, min([first, *(i for i in above if not words(i) and len(rows[i]) > max(numeric))])

    def units(i: int) -> bool:
        return i in above and all(UNIT.fullmatch(tidy(_name(rows[i][j]))) for j in filled(rows[i]))

    at = max(wordy, key=fit)
    for i in wordy:  # of two rows that fit as well, the upper is a title if it is set apart or a phrase
        phrase = (
            len(used) == 1 and " " in re.sub(r"[(\[].*", "", _name(cells(at)[0] if cells(at) else "")).strip()
        )
        if i > at and fit(i)[0] >= fit(at)[0] and not units(i) and (phrase or at + 1 not in rows):
            at = i
    return at, at + 1 + units(at + 1)


def _could_be_names(row: Row, below: list[Row]) -> bool:
    """Are these years, or the 0, 1, 2 that pandas writes, above numbers of another kind?"""
    names = [_name(cell) for cell in row if not is_missing(cell)]
    years = all(re.fullmatch(r"(19|20)\d\d", name) for name in names)
    if not years and names != [str(j) for j in range(len(names))]:
        return False
    others = [_name(cell) for cells in below for cell in cells[-1:] if marks(cell)]
    if years:
        return bool(others) and not any(re.fullmatch(r"[12]\d\d\d", other) for other in others)
    return len(others) > 4 and not any(re.fullmatch(r"\d", other) for other in others)
