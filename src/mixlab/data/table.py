"""A file's table, whose columns are chosen by name and read with every row checked."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice, tee
from typing import TYPE_CHECKING

import numpy as np

from mixlab.data import layout as layouts
from mixlab.data.frequencies import ask_about_counts, frequency_table
from mixlab.data.layout import HEAD, TAIL, Row, pattern
from mixlab.data.messages import listing, naming, quote
from mixlab.data.notation import NUMBER, OTHER, WORD, kind, marks, to_floats, usual_mark
from mixlab.data.selection import Selection
from mixlab.data.text import Text
from mixlab.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


class Table:
    """A file's columns. `numeric` names those to choose from; `column`, `columns` and `select` read them."""

    def __init__(
        self, text: Text, name: str | None, decimal: str | None, header: int | None, footer: int | None
    ) -> None:
        self._text, self._name, self._decimal, self._footer = text, name, decimal, footer
        rows = text.rows()
        head = list(islice(rows, TAIL))
        head += islice(rows, min(HEAD, 100_000 // max([1, *map(len, head)])))  # fewer rows of a wide table
        last = next(filter(pattern, reversed(head)), None)
        if not last:
            raise InputError("The file is empty.")
        if header and not (header in range(len(head) + 1) and pattern(head[header - 1])):
            raise InputError(f"header is {header!r}, but that is no filled row near the top of the file.")
        if footer not in (None, *range(TAIL + 1)):
            raise InputError(f"footer is {footer!r}, but it counts the last rows to leave out, up to {TAIL}.")
        if not (layout := layouts.find_layout(head, header)):
            example = f"Row {head.index(last) + 1:,} is {listing(last)}"
            raise InputError(f"The file holds no numbers. {example}. Convert dates or durations to numbers.")
        if header is None and not any(layout.names):
            layouts.ask_about_first_row(layout)
        self._layout, names, self._goes_on = layout, layout.names, next(rows, None) is not None

        used = [j for j in range(layout.row_names, len(names)) if names[j] or layout.cells[j]]
        self._labels = {j: names[j] or ("value" if len(used) == 1 else f"column {j + 1}") for j in used}
        repeated = {name for name, count in Counter(names).items() if name and count > 1}
        self._labels |= {j: f"{names[j]} (column {j + 1})" for j in used if names[j] in repeated}
        least = 0 if self._goes_on else 1  # a column that is empty so far may hold numbers further down
        votes = {j: Counter(map(kind, layout.cells[j])) for j in used}
        self._numeric = [j for j, n in votes.items() if n[NUMBER] >= max(n[WORD] + n[OTHER], least)]
        fitting = map(marks, {cell[:100] for j in self._numeric for cell in layout.cells[j]})
        self._marks = {each[0] for each in fitting if len(each) == 1}  # those that some cell needs
        self.numeric = [self._labels[j] for j in self._numeric]

    def column(self, name: str | None = None) -> pd.Series:
        """The column `name`, or the only one with numbers, as `read_column` returns it."""
        return self.select([] if name is None else [name], counts=False).to_pandas()

    def columns(self, names: Sequence[str] | None = None) -> pd.DataFrame:
        """The columns `names`, or all with numbers, as `read_columns` returns them."""
        return self.select(self.numeric if names is None else names, counts=False).to_frame()

    def select(
        self, names: Sequence[str] = (), counts: str | bool | None = None, upper_edges: bool = False
    ) -> Selection:
        """The columns `names`, or the only one with numbers, as numpy arrays.

        counts: the column that says how often each row occurs, or False for none.
            If it is left out and the file looks like a frequency table, an `Ambiguous` error asks.
        upper_edges: the values are the upper edges of the counts' bins, and the last may be Inf.
        """
        names, layout = [names] if isinstance(names, str) else list(names), self._layout
        if names and (header := self._later_header(names[0])):
            table = Table(self._text, self._name, self._decimal, header, self._footer)
            return table.select(names, counts, upper_edges)
        with naming(self._name):
            weights = [self._position(str(counts))] if counts else []
            unnamed = [j for j in self._numeric or self._labels if j not in weights]
            chosen = list(map(self._position, names)) or unnamed
            if not names and len(chosen) != 1:
                problem = "Several columns hold" if chosen and self.numeric else "No column holds mostly"
                raise InputError(f"{problem} numbers. {self._choices()}")
            if len({*chosen, *weights}) < len(chosen + weights):
                raise InputError("A column is chosen twice. Name each column once.")
            if upper_edges and (len(chosen), len(weights)) != (1, 1):
                raise InputError("Upper edges need one column of edges and one of counts. Name both.")
            found = self._read(chosen + weights)
            if counts:
                found = frequency_table(found, upper_edges)
            elif counts is None and len(chosen) == 1:
                others = {label: layout.cells[j] for j, label in self._labels.items() if j not in chosen}
                ask_about_counts(found, others)
            if not upper_edges:
                found.refuse(np.isinf(found.matrix), "is 'Inf' or too large. Correct it or empty the cell")
        return found

    def _later_header(self, name: str) -> int | None:
        """If a title or an export's details were taken for the header, the row of words that has `name`."""
        if _loose(name) not in map(_loose, [*self._layout.names, *self._labels.values(), ""]):
            for number, row in enumerate(self._layout.body[:TAIL], self._layout.start + 1):
                if WORD in pattern(row) and NUMBER not in pattern(row) and _loose(name) in map(_loose, row):
                    return number
        return None

    def _choices(self) -> str:
        return f"Choose a column: {listing(self.numeric or self._labels.values())}."

    def _position(self, name: str) -> int:
        known = {j: (label, self._layout.names[j]) for j, label in self._labels.items()}
        for key in (str, _loose):
            found = [j for j in known if key(name) in map(key, known[j])]
            if len(found) > 1:
                choices = listing(self._labels[j] for j in found)
                raise InputError(f"Several columns are called {quote(name)}. Choose one: {choices}.")
            if found:
                return found[0]
        raise InputError(f"There is no column {quote(name)}. {self._choices()}")

    def _read(self, chosen: list[int]) -> Selection:
        layout, names = self._layout, tuple(self._labels[j] for j in chosen)
        tail = self._text.tail() if self._goes_on else layout.body[-TAIL:]
        footer = layouts.footer_length(tail, layout, chosen) if self._footer is None else self._footer
        matrix, empty_rows = self._quickly(chosen, footer) or self._row_by_row(chosen, footer)
        rows, kept = layout.start + 1 + np.arange(len(matrix)), max(len(tail) - footer, 0)
        if self._footer is None:
            layouts.ask_about_statistics(matrix, tail[:kept], layout, footer)

        missing, notes = np.isnan(matrix).any(axis=1), []
        if missing.all():
            raise InputError(f"{' or '.join(map(quote, names))} is empty in every row.")
        if skipped := int(missing.sum()) - (empty_rows if len(self._labels) > 1 else 0):
            what = "empty or NA cell" if len(names) == 1 else "incomplete row"
            notes.append(f"Skipped {skipped:,} {what}{'s' if skipped > 1 else ''} in {listing(names)}.")
        if labels := [next(filter(str.strip, row)) for row in tail[kept:] if pattern(row)]:
            notes.append(f"Left out the footer below row {rows[-1]:,}: {listing(labels)}.")
        keep = ~missing if missing.any() else slice(None)
        return Selection(names, matrix[keep], rows[keep], skipped, tuple(notes))

    def _floats(self, j: int, cells: Row) -> np.ndarray:
        clues = self._decimal, self._marks, self._text.separator
        return to_floats(cells, self._labels[j], self._layout.start + 1, *clues)

    def _row_by_row(self, chosen: list[int], footer: int) -> tuple[np.ndarray, int]:
        """The chosen columns, and the number of empty rows."""
        start, width, cells, empty_rows = self._layout.start, len(self._layout.names), [], 0
        rows, ahead = tee(islice(self._text.rows(), start, None))
        for number, (row, _) in enumerate(zip(rows, islice(ahead, footer, None), strict=False), start + 1):
            if len(row) != width:  # only between spaces can an empty cell vanish
                if pattern(row[width:]) or (self._text.separator == " " and 0 < len(row) < width):
                    raise InputError(f"Row {number:,} ({listing(row)}) has {len(row)} cells, not {width}.")
                row = row + [""] * (width - len(row))
            empty_rows += not row[chosen[0]] and not pattern(row)
            for j in chosen:
                cells.append(row[j])
        columns = [self._floats(j, cells[i :: len(chosen)]) for i, j in enumerate(chosen)]
        return np.transpose(columns), empty_rows

    def _quickly(self, chosen: list[int], footer: int) -> tuple[np.ndarray, int] | None:
        """`_row_by_row` by pandas, for long text of plain numbers whose decimal mark is beyond doubt."""
        if not self._goes_on:
            return None
        mark = self._decimal or min(self._marks or {usual_mark(self._text.separator)})
        try:
            matrix, empty_rows = self._text.numbers(self._layout, chosen, footer, mark)
            for j, values in zip(chosen, matrix.T, strict=True):
                # The first cells must read alike both ways, even beside the most doubtful that may follow.
                first = [row[j] if row[j:] else "" for row in self._layout.body[:100]]
                later = {f"1{mark}111": 1.111} if mark.encode() in self._text.data else {}
                if later and not self._marks and ((abs(values) >= 100) & (values == values.round())).any():
                    later["111"] = 111
                expected = [*values[: len(first)], *later.values()]
                if not np.array_equal(self._floats(j, [*first, *later]), expected, equal_nan=True):
                    return None
        except (ImportError, ValueError):  # a browser has no pandas
            return None
        return matrix.astype(float, copy=False), empty_rows


def _loose(name: object) -> str:
    """`name` without its case, accents, spaces and underscores."""
    letters = unicodedata.normalize("NFKD", str(name).casefold())
    return "".join(c for c in letters if not c.isspace() and c != "_" and not unicodedata.combining(c))
