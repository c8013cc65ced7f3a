"""A workbook's sheet as text, by calamine."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from mixlab.data.layout import HEAD, Row, find_layout
from mixlab.data.messages import Ambiguous, listing, quote
from mixlab.data.text import Text, check_size
from mixlab.errors import InputError

MAX_CELLS = 30_000_000  # a sheet is held as a full rectangle, however few of its cells are filled


def _rows(sheet: Any) -> Iterator[Row]:
    margin = [""] * (sheet.start or (0, 0))[1]  # iter_rows leaves out empty columns on the left
    return ([*margin, *map(_as_text, row)] for row in sheet.iter_rows(preserve_errors=True))


def _as_text(cell: Any) -> str:
    """A stored number gets the raised point, which leaves no doubt. An error such as #N/A has a `value`."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", "·")
    return str(getattr(cell, "value", cell))


def open_sheet(data: bytes, name: str | None) -> Text:
    """The sheet `name`, or the one visible sheet that holds numbers."""
    try:
        import python_calamine as calamine
    except ModuleNotFoundError:  # in a browser
        raise InputError("Workbooks cannot be read here. Save the sheet as CSV.") from None
    try:
        if data.startswith(b"PK"):
            _check_unpacked(zipfile.ZipFile(io.BytesIO(data)))
        book = calamine.load_workbook(io.BytesIO(data))
        shown = calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible
        names = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == shown]
        if name is not None:
            names = [each for each in book.sheet_names if each.strip().lower() == str(name).strip().lower()]
        sheets = {each: book.get_sheet_by_name(each, load_merged_cells=False) for each in names}
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"This is no workbook that can be read ({quote(error)}). Save it as CSV.") from None
    if not sheets:
        raise InputError(f"There is no sheet {quote(name)}. The sheets are {listing(book.sheet_names)}.")
    names = [each for each in names if find_layout(list(islice(_rows(sheets[each]), HEAD)))]
    if len(names) > 1:
        choices = {each: f"sheet {book.sheet_names.index(each) + 1}" for each in names}
        raise Ambiguous("Several sheets hold numbers", "sheet", choices)
    sheet = sheets[names[0]] if names else max(sheets.values(), key=lambda each: each.height)
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(_rows(sheet))
    return Text(text.getvalue().rstrip("\t\n").encode(), "\t")


def _check_unpacked(archive: zipfile.ZipFile) -> None:
    check_size(sum(part.file_size for part in archive.infolist()))
    for part in filter(re.compile("xl/worksheets/").match, archive.namelist()):
        opening = archive.open(part).read(4096).decode("latin-1")
        for letters, height in re.findall(r'dimension ref="\w+:([A-Z]+)(\d+)"', opening):
            width = sum((ord(letter) - 64) * 26**i for i, letter in enumerate(reversed(letters)))
            if width * int(height) > MAX_CELLS:
                problem = f"A sheet reaches to cell {letters}{height}; the limit is {MAX_CELLS:,} cells"
                raise InputError(f"{problem}. Copy the data to a new workbook.")
