"""A text file as rows of cells, by the `csv` module, and its long columns as numbers, by pandas."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mixlab.data.layout import TAIL, Layout, Row
from mixlab.data.notation import NA
from mixlab.errors import InputError

MAX_BYTES = 200_000_000
EMPTY_ROW = re.compile(rb'\n[ "\t;|,]*(?=\n)')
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
        body = io.BytesIO(data := self.data.rsplit(b"\n", footer)[0])
        start = sum(map(len, islice(body, layout.start)))  # which also reads past the header
        others = [j for j in range(width + 1) if j not in chosen]  # one more, to catch any spare cell
        gaps = [gap for gap in (*NA, "nan") if gap or not spaced]  # between spaces, "" is a lost cell
        with warnings.catch_warnings(action="ignore"):  # of columns with mixed types
            table = pd.read_csv(
                body, sep=r"\s+" if spaced else self.separator, escapechar=self.escape,
                names=range(width + 1), dtype=dict.fromkeys(others, "S1"), decimal=mark, na_values=gaps,
                keep_default_na=False, skip_blank_lines=False, skipinitialspace=True,
            )  # fmt: skip
        numbers, filled = table[chosen].to_numpy(), table[others].to_numpy() != b""
        if numbers.dtype.kind not in "if" or filled[:, -1].any() or (spaced and not filled[:, :-1].all()):
            raise ValueError("A cell is no plain number, or a row has too many or too few.")
        empty_rows = int(np.sum(np.isnan(numbers).all(axis=1) & ~filled.any(axis=1)))
        if empty_rows and width > 1:  # some of those may hold NA
            empty_rows = min(empty_rows, len(EMPTY_ROW.findall(data, start - 1)))
        return numbers, empty_rows


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The limit for a file is {MAX_BYTES // 10**6} MB, unpacked. Save fewer columns.")
