"""Where the table is among a file's rows, which count from 0 here.

One rule: the table's rows have the commonest pattern of numbers and words. Its header is the row above them
that names the most columns, and its footer is the last rows that break the pattern.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, zip_longest

import numpy as np

from mixlab.data.messages import Ambiguous, listing
from mixlab.data.notation import BLANK, NUMBER, UNIT, WORD, kind, tidy

Row = list[str]
HEAD = 1000  # how many of a file's first rows decide the layout
TAIL = 20  # and how many of its last may be a footer


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one for each column; empty where the file gives none
    start: int  # the first row of data
    body: list[Row]  # the first rows of data
    row_names: bool = False  # whether the first column holds them
    shifted: bool = False  # whether the header has no cell above them, as R writes it

    @cached_property
    def data(self) -> list[Row]:
        """The rows of the body that hold a number."""
        return [row for row in self.body if NUMBER in pattern(row)]

    @cached_property
    def cells(self) -> list[Row]:
        """The filled cells of each column of the body."""
        columns = zip_longest(self.names, *self.body, fillvalue="")
        return [list(filter(str.strip, cells)) for _, *cells in columns]


def pattern(row: Row) -> tuple[str, ...]:
    """The kinds of a row's cells, up to the last that is filled."""
    kinds = list(map(kind, row))
    while kinds and kinds[-1] == BLANK:
        kinds.pop()
    return tuple(kinds)


def find_layout(rows: list[Row], header: int | None = None) -> Layout | None:
    """The table in a file's first `rows`, if they hold numbers. `header` counts from 1, with 0 for none."""
    patterns = list(map(pattern, rows))
    votes = Counter(kinds for kinds in reversed(patterns[header:]) if NUMBER in kinds)
    if not votes:
        return None
    typical = max(votes, key=lambda kinds: votes[kinds] * kinds.count(NUMBER))
    width, first = len(typical), patterns.index(typical, header or 0)
    ids = [row[0] for row, kinds in zip(rows, patterns, strict=True) if kinds == typical]
    has_ids = width > 1 and len(set(ids)) == len(ids) and (typical[0] != NUMBER or "".join(ids).isdigit())
    paragraph = list(accumulate(not kinds for kinds in patterns))

    def names_in(i: int) -> Row:
        names = [cell.strip() for cell in rows[i]]
        return ["", *names] if has_ids and len(names) == width - 1 else names

    def over_numbers(row: Row) -> list[str]:
        return [kind(cell) for cell, below in zip(row, typical, strict=False) if below == NUMBER]

    def could_be_header(i: int) -> bool:
        """It has words above the numbers, and more of them than it has decimals. Years may be names."""
        names = names_in(i)
        decimals = sum(kind(name) == NUMBER and not name.isalnum() for name in names)
        return len(names) >= min(width, 2) and over_numbers(names).count(WORD) > decimals

    def is_title(i: int) -> bool:
        """One cell: above several columns, or a phrase, or set apart. Units below it make it a name."""
        if len(patterns[i]) > 1 or (patterns[i + 1] and _are_units(rows[i + 1])):
            return False
        return len(rows[first]) > 1 or not patterns[i + 1] or bool(re.search(r" \w", rows[i][0].strip()))

    def merit(i: int) -> tuple[int, ...]:
        """Of equals, the last paragraph's first row wins, since a slip may stand below the header."""
        names = set(names_in(i)[has_ids:width]) - {""}
        words, extra = sum(kind(name) == WORD for name in names), max(len(patterns[i]) - width, 0)
        return len(names), words, paragraph[i], not is_title(i), -extra, i if is_title(i) else -i

    at = max(filter(could_be_header, range(first)), key=merit, default=-1) if header is None else header - 1
    if at < 0:
        start = next(i for i, row in enumerate(rows) if set(over_numbers(row)) - {WORD, BLANK})
        return Layout([""] * len(rows[first]), start, rows[start:])
    names, start = names_in(at), at + 1 + (at + 1 < first and _are_units(rows[at + 1]))
    return Layout(names, start, rows[start:], has_ids and not names[0], len(names) > len(rows[at]))


def _are_units(row: Row) -> bool:
    return all(re.fullmatch(rf"[(\[].*[)\]]|units?|-?|{UNIT}", tidy(cell)) for cell in row)


def ask_about_first_row(layout: Layout) -> None:
    """Years, pandas' 0, 1, 2 or several whole numbers may be names, if nothing below is like them."""
    first, *rest = ([cell.strip() for cell in row if kind(cell) == NUMBER] for row in layout.body)
    below = [cell for row in rest for cell in row]
    for like_names, alike, least in (
        (re.fullmatch(r"((19|20)\d\d )+", " ".join([*first, ""])), r"[12]\d\d\d", 1),
        (first and first == [str(j) for j in range(len(first))], r"\d", 5),
        (first[1:] and "".join(first).isdigit(), r"-?\d+", 4),
    ):
        if like_names and len(below) >= least and not any(re.fullmatch(alike, cell) for cell in below):
            row = layout.start + 1
            choices = {row: f"row {row} holds the names", 0: "there are no names"}
            problem = f"Row {row} ({listing(layout.body[0])}) could be names or data"
            raise Ambiguous(problem, "header", choices)


def footer_length(tail: list[Row], layout: Layout, chosen: list[int]) -> int:
    """How many last rows are no data: empty rows, notes set apart, and one-off words below ids or dates."""
    first = next(j for j in range(len(layout.names)) if layout.cells[j] or j in chosen)
    has_digits = np.mean([bool(re.search(r"\d", cell)) for cell in layout.cells[first][:50] or [""]]) > 0.5
    labels, length = [row[first] for row in tail if row[first:]], 0
    for count, row in enumerate(reversed(tail), 1):
        kinds = pattern(row[first:])
        is_word = has_digits and kinds[:1] == (WORD,) and labels.count(row[first]) == 1
        is_note = is_word and len(kinds) == 1 < len(layout.names) - first
        is_label = is_word and first not in chosen and not re.search(r"\d", row[first])
        if is_note or is_label or not pattern(row):
            length = count
        elif NUMBER in kinds or WORD not in kinds:
            break
    return length


def ask_about_statistics(matrix: np.ndarray, tail: list[Row], layout: Layout, footer: int) -> None:
    """The last rows of the data, which lie above `footer` more, may be totals or averages."""
    for values in matrix.T:
        if more := _statistics_length(values, tail, layout):
            row = layout.start + 1 + len(values) - more
            problem = f"Row {row:,} is a total or an average of the rows above, unless by chance"
            raise Ambiguous(
                problem, "footer", {footer + more: "the data ends above it", footer: "it is data"}
            )


@np.errstate(all="ignore")  # values may be huge
def _statistics_length(values: np.ndarray, tail: list[Row], layout: Layout) -> int:
    """How many last rows begin with the sum, mean, median or sd of those above, in a row that stands out."""
    labels = Counter(row[0] for row in [*layout.body[: max(len(values) - 5, 0)], *tail[-5:]] if row)
    is_grouped = 2 * len(labels) <= labels.total() + 1
    for back in range(min(5, len(tail) - 1, len(values)), 0, -1):
        row, value, above = tail[-back], values[-back], values[:-back]
        recent = above[-200:][np.isfinite(above[-200:])]
        if len(recent) < 3 or not np.isfinite(value):
            continue
        digits, own_digits = _decimals(recent), _decimals(value)
        is_labelled = kind(row[0]) == WORD and labels[row[0]] == 1 and not re.search(r"\d", row[0])
        is_apart = is_labelled and (is_grouped or not pattern(tail[-back - 1]))
        is_finer = len(recent) > 7 and own_digits > digits
        if (is_apart or is_finer) and _are_statistics([value], above, own_digits):
            return back
        if value > 2 * recent.max() > 0 and _are_statistics([value], above, digits):
            return back
        is_new = is_labelled and len(recent) > 7 and digits and value not in recent
        if is_new and _are_statistics(values[-back:], above, digits):
            return back
    return 0


def _are_statistics(values: Iterable[float], of: np.ndarray, digits: int) -> bool:
    of = of[np.isfinite(of)]
    statistics = [of.sum(), of.mean(), np.median(of), of.std(ddof=1)]
    return all(np.isclose(value, statistics, rtol=1e-12, atol=10.0**-digits / 2).any() for value in values)


def _decimals(values: np.ndarray) -> int:
    return next((digits for digits in range(12) if np.all(values.round(digits) == values)), 12)
