"""Reading columns of numbers from a user's file. docs/files.md has the rules."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mixlab.data.dialects import open_text
from mixlab.data.messages import Ambiguous, naming
from mixlab.data.selection import Selection
from mixlab.data.table import Table
from mixlab.data.text import MAX_BYTES, check_size
from mixlab.data.workbook import open_sheet
from mixlab.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Ambiguous", "Selection", "Table", "read_column", "read_columns", "read_table"]


def read_column(path: str | os.PathLike[str], column: str | None = None, **options: Any) -> pd.Series:
    """One column of numbers from a CSV, TSV or xlsx file, R's `write.table` or a bare list.

    `column` can be left out if only one holds numbers. The index gives each value's row in the file.
    Empty and NA cells are skipped with a warning, and counted in `.attrs["skipped"]`.

    The `options` are needed only when an error asks for one:
    decimal: "." or ",".
    sheet: the name of a workbook's sheet.
    header: the number of the row that holds the column names, or 0 if none does.
    footer: how many last rows are no data.
    encoding: such as "cp1251", if the names come out with wrong letters.
    """
    table = read_table(path, **options)
    try:
        values = table.select([] if column is None else [column]).to_pandas()
    except Ambiguous as doubt:
        if doubt.option != "counts":
            raise
        values = table.column(column)
        warnings.warn(f"{doubt.problem}. A fit needs the counts too, as `counts=`.", stacklevel=2)
    for note in values.attrs["notes"]:
        warnings.warn(note, stacklevel=2)
    return values


def read_columns(
    path: str | os.PathLike[str], columns: Sequence[str] | None = None, **options: Any
) -> pd.DataFrame:
    """Several columns of numbers from a file, by default all, as in `read_columns(path, ["length", "mass"])`.

    A row with an empty or NA cell in any of them is skipped with a warning. The rest is as for `read_column`.
    """
    values = read_table(path, **options).columns(columns)
    for note in values.attrs["notes"]:
        warnings.warn(note, stacklevel=2)
    return values


def read_table(
    source: str | os.PathLike[str] | bytes | memoryview,
    name: str | None = None,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    footer: int | None = None,
    encoding: str | None = None,
) -> Table:
    """The table in a file, or in an upload's bytes. Errors call it `name`; see `read_column` for the rest."""
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    if not isinstance(source, bytes | bytearray | memoryview):
        name = name or Path(source).name
        with Path(source).expanduser().open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    with naming(name):
        check_size(len(data := bytes(source)))
        is_workbook = data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))  # extensions are often wrong
        if sheet is not None and not is_workbook:
            raise InputError("This is a text file, which has no sheets. Leave sheet unset.")
        text = open_sheet(data, sheet) if is_workbook else open_text(data, decimal, encoding)
        return Table(text, name, decimal, header, footer)
