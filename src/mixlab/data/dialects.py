"""How a text file was written: its encoding, its line ends, its quotes and its separator."""

import codecs
import io
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from mixlab.data.layout import HEAD, Layout, Row, find_layout, pattern
from mixlab.data.messages import Ambiguous, quote
from mixlab.data.notation import NUMBER, OTHER, WORD, kind, marks
from mixlab.data.text import LIST, Text
from mixlab.errors import InputError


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


def _tables(head: Text) -> dict[str, Layout]:
    """The table under each separator that frees numbers in most rows. `csv.Sniffer` trips on 1,5."""
    tables = {}
    for separator in [*(each for each in "\t;|, " if each.encode() in head.data), LIST]:
        rows: list[Row] = []
        with suppress(InputError):  # the rows before a broken quote are evidence enough
            rows.extend(replace(head, separator=separator).rows())
        if layout := find_layout(rows):
            width = max(map(len, layout.data[len(layout.data) // 2 :]))  # below any details of an export
            if separator == LIST or min(len(layout.names), width) > 1:
                tables[separator] = layout
    most = max((len(layout.data) for layout in tables.values()), default=0)
    return {separator: layout for separator, layout in tables.items() if len(layout.data) > most / 2}


def _separator(head: Text, decimal: str | None) -> str:
    """A tab, semicolon or bar wins outright. A comma or space may be part of a number, so it needs merit."""
    tables = _tables(head)
    if not tables:
        return max("\t;|,", key=head.data.decode(errors="ignore").count)
    if (first := next(iter(tables))) not in ", ":
        return first
    merits = {each: _merit(each, layout, tables.get(LIST)) for each, layout in tables.items()}
    best, *rivals = (each for each in merits if merits[each] == max(merits.values()))
    may_be_torn = tables[best].shifted and not re.search(rb'"|\.\d', head.data)  # or has R's row names
    if best == "," and (not decimal if rivals else may_be_torn and decimal != "."):
        line = best.join(tables[best].data[0])
        if rivals and marks(line) == ["."]:  # 1,234.5 has a decimal point either way
            raise InputError(f"{quote(line)} is one number or several columns. Add a first line of names.")
        problem = f"The comma in a line such as {quote(line)} can be read in two ways"
        choices = {",": "it marks decimals"} if rivals else {}
        raise Ambiguous(problem, "decimal", choices | {".": "it separates columns"})
    return rivals[0] if best == decimal and rivals else best


def _merit(separator: str, layout: Layout, unsplit: Layout | None) -> tuple[int, int]:
    """A comma or space may be part of a number. The header tells, or else the numbers that it tears."""
    named = sum(kind(name) == WORD and (separator != " " or "," not in name) for name in layout.names)
    if unsplit and separator != LIST:  # each line could be one number
        if re.search(", " if separator == "," else r" \(", unsplit.names[0]):  # as in "length, cm"
            named = int(separator == ",")
        numbered = len(layout.data) > 2 and all(row[0] == str(i) for i, row in enumerate(layout.data, 1))
        if layout.shifted and not numbered:
            named = 0
    cells = [cell for row in layout.body for cell in row]
    torn = sum(kind(cell) == OTHER or bool(re.fullmatch(r"0\d+|-0", cell)) for cell in cells)
    return named, -torn - sum(len(row) != len(layout.names) for row in layout.data)
