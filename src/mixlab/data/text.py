"""A text file as rows of cells, by the `csv` module, and its long columns as numbers, by pandas."""

import codecs
import csv
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mixlab.data.layout import HEAD, TAIL, Layout, Row, find_layout, pattern
from mixlab.data.messages import Ambiguous, quote
from mixlab.data.notation import NA, NUMBER, OTHER, WORD, kind, marks
from mixlab.errors import InputError

MAX_BYTES = 200_000_000
LIST = "\x1f"  # stands in for the separator where there is one column


@dataclass(frozen=True)
class Text:
    data: bytes  # in UTF-8, with \n between lines
    separator: str = LIST
    escape: str | None = None

    def rows(self, strict: bool = True) -> Iterator[Row]:
        lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(self.data), "utf-8")
        if self.separator == " ":  # numpy starts its header with "# ", and prose has stray quotes
            lines, strict = (line.strip().removeprefix("# ") for line in lines), False
        reader = csv.reader(
            lines, delimiter=self.separator, escapechar=self.escape, skipinitialspace=True, strict=strict
        )
        done = 0
        try:
            for row in reader:
                yield row
                done += 1
        except csv.Error as error:
            raise InputError(f"Row {done + 1:,} cannot be split ({error}). Check its quotes.") from None

    def tail(self) -> list[Row]:
        lines = self.data[-1_000_000:].rsplit(b"\n", TAIL)[1:]
        return list(replace(self, data=b"\n".join(lines)).rows(strict=False))

    def numbers(self, layout: Layout, chosen: list[int], footer: int, mark: str) -> tuple[np.ndarray, int]:
        """The `chosen` columns and the number of empty rows. A ValueError unless all cells are plain."""
        import pandas as pd

        width, spaced = len(layout.names), self.separator == " "
        body = self.data.split(b"\n", layout.start)[-1].rsplit(b"\n", footer)[0]
        others = [j for j in range(width + 1) if j not in chosen]  # one more, to catch any spare cell
        gaps = [gap for gap in (*NA, "nan") if gap or not spaced]  # between spaces, "" is a lost cell
        with warnings.catch_warnings(action="ignore"):  # of columns with mixed types
            table = pd.read_csv(
                io.BytesIO(body), sep=r"\s+" if spaced else self.separator, escapechar=self.escape,
                names=range(width + 1), dtype=dict.fromkeys(others, "S1"), decimal=mark, na_values=gaps,
                keep_default_na=False, skip_blank_lines=False, skipinitialspace=True,
            )  # fmt: skip
        numbers, filled = table[chosen].to_numpy(), table[others].to_numpy().view(bool)
        if numbers.dtype.kind not in "if" or filled[:, -1].any() or (spaced and not filled[:, :-1].all()):
            raise ValueError("A cell is no plain number, or a row has too many or too few.")
        empty_rows = int(np.sum(np.isnan(numbers).all(axis=1) & ~filled.any(axis=1)))
        if empty_rows and width > 1:  # some of those may hold NA
            empty_rows = min(empty_rows, len(re.findall(rb'\n[ "\t;|,]*(?=\n)', body)))
        return numbers, empty_rows


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The limit for a file is {MAX_BYTES // 10**6} MB, unpacked. Save fewer columns.")


def open_text(data: bytes, decimal: str | None, encoding: str | None) -> Text:
    data = data.removeprefix(codecs.BOM_UTF8)
    if encoding or not data.isascii():
        import ftfy

        try:
            decoded, encoding = (data.decode(encoding), encoding) if encoding else ftfy.guess_bytes(data)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"The text cannot be decoded ({error}). Save it as CSV UTF-8.") from None
        data = data if encoding == "utf-8" else decoded.removeprefix("\ufeff").encode(errors="replace")
    if len(re.findall(rb"[\0-\b\x0e-\x1f]", data[:1000])) > 4 + len(data[:1000]) / 20:
        raise InputError("This is neither text nor a workbook. Save the data as CSV UTF-8 or xlsx.")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    end = data.find(b"\n", len(data.rstrip(b"\n\t ,;|")))  # spreadsheets leave rows of bare separators
    data = data[:end] if end >= 0 else data
    escape = "\\" if re.search(rb'\\"[^\s,;]', data[:100_000]) else None  # R writes \" where CSV has ""
    if declared := re.match(rb'(?i)"?sep=([ -~\t])"?\n', data):  # a line that Excel obeys and hides
        return Text(data[declared.end() :], declared[1].decode(), escape)
    head = Text(b"".join(islice(io.BytesIO(data[:1_000_000]), HEAD // 4)), LIST, escape)
    text = Text(data, _separator(head, decimal), escape)
    first, *rest = list(islice(filter(pattern, text.rows()), 2)) or [[]]
    if not rest and first[1:] and kind(first[0]) == NUMBER:  # a list on one line
        return Text("\n".join(first).encode())
    return text


def _separator(head: Text, decimal: str | None) -> str:
    """The separator that frees numbers in most of the first rows. `csv.Sniffer` knows no decimal commas."""
    layouts: dict[str, Layout] = {}
    for separator in [*(each for each in "\t;|, " if each.encode() in head.data), LIST]:
        rows: list[Row] = []
        with suppress(InputError):  # the rows before a broken quote are evidence enough
            rows.extend(replace(head, separator=separator).rows())
        if layout := find_layout(rows):
            layouts[separator] = layout
    data = {each: [row for row in layouts[each].body if NUMBER in pattern(row)] for each in layouts}
    viable = [
        each
        for each, rows in data.items()
        if 2 * len(rows) > max(map(len, data.values()))
        and (each == LIST or min(len(layouts[each].names), max(map(len, rows[len(rows) // 2 :]))) > 1)
    ] or [max("\t;|,", key=head.data.decode(errors="ignore").count)]
    if viable[0] not in ", " or viable[0] not in layouts:
        return viable[0]
    merits = {each: _merit(each, layouts[each], layouts[LIST] if LIST in viable else None) for each in viable}
    best, *rivals = (each for each in viable if merits[each] == max(merits.values()))
    may_be_torn = layouts[best].shifted and not re.search(rb'"|\.\d', head.data)  # or has R's row names
    if best == "," and (not decimal if rivals else may_be_torn and decimal != "."):
        line = best.join(data[best][0])
        if rivals and marks(line) == ["."]:  # 1,234.5 has a decimal point either way
            raise InputError(f"{quote(line)} is one number or several columns. Add a first line of names.")
        choices = ({",": "it marks decimals"} if rivals else {}) | {".": "it separates columns"}
        raise Ambiguous(
            f"The comma in a line such as {quote(line)} can be read in two ways", "decimal", choices
        )
    return rivals[0] if best == decimal and rivals else best


def _merit(separator: str, layout: Layout, unsplit: Layout | None) -> tuple[int, int]:
    """A comma or space may be part of a number. The header tells, or else the numbers that it tears."""
    named = sum(kind(name) == WORD and (separator != " " or "," not in name) for name in layout.names)
    rows = [row for row in layout.body if NUMBER in pattern(row)]
    if unsplit and separator != LIST:  # each line could be one number
        if re.search(", " if separator == "," else r" \(", unsplit.names[0]):  # as in "length, cm"
            named = int(separator == ",")
        if layout.shifted and [row[0] for row in rows] != list(map(str, range(1, max(len(rows), 3) + 1))):
            named = 0
    cells = [cell for row in layout.body for cell in row]
    torn = sum(kind(cell) == OTHER or bool(re.fullmatch(r"0\d+|-0", cell)) for cell in cells)
    return named, -torn - sum(len(row) != len(layout.names) for row in rows)
