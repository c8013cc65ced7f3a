"""How numbers are written: decimal marks, thousands separators and missing values.

Many cells travel as `lines`: one tidied string, with a line break before each cell.
"""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

MISSING = {"", "na", "n/a", "nan", "<na>", "null", "#n/a", "#nv", "#n/d", "#n/b", "#i/t", "#н/д"}
PLAIN = str.maketrans("０１２３４５６７８９．，－−’\xa0\u2009\u202f", "0123456789.,--'   ")
OTHER = {".": ",", ",": "."}
MEANING = {".": "decimal point", ",": "decimal comma"}
NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)"
        rf"(\d*|[1-9]\d?\d?(?P<gap>[{other} '])(\d\d\d?(?P=gap))*\d\d\d)"  # 1234, 1,234 or India's 1,23,456
        rf"([{mark}]\d*)?(e[+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in OTHER.items()
}


def tidy(text: str) -> str:
    """`text` in lower case, with plain digits, spaces, signs and apostrophes."""
    return text.lower() if text.isascii() else text.lower().translate(PLAIN)


def marks(cell: Any) -> set[str]:
    """The decimal marks under which `cell` is a number: both for 12 and 1,234, none for text."""
    if isinstance(cell, float):
        return set(OTHER)
    text = tidy(str(cell)).strip()
    return {mark for mark, number in NUMBER.items() if number.fullmatch(text)}


def is_missing(cell: Any) -> bool:
    return tidy(str(cell)).strip() in MISSING


def is_text(cell: Any) -> bool:
    return not is_missing(cell) and not marks(cell)


def is_whole(cell: Any) -> bool:
    return cell.is_integer() if isinstance(cell, float) else str(cell).strip().isdecimal()


def shapes(lines: str) -> list[str]:
    """Each line with every digit but a leading zero masked: -0.25 becomes -0.11.

    A million numbers have only a few dozen shapes, so those are checked in their place.
    """
    for start in "\n-+":
        lines = lines.replace(start + "0", start + "O")  # tidied text has no capitals
    masked = lines.encode().translate(bytes.maketrans(b"0123456789O", b"11111111110"))
    return masked.decode().split("\n")[1:]


def proven(cells: Iterable[Any]) -> set[str]:
    """The decimal marks that some cell needs, as 1,5 needs the comma."""
    return {mark for fits in map(marks, cells) if len(fits) == 1 for mark in fits}


def is_two_way(cell: str) -> bool:
    """Is `cell` another number under each decimal mark, like 1,234?"""
    return len(marks(cell)) == 2 and ("." in cell or "," in cell)


def decimal_mark(cells: set[str], nearby: set[str], separator: str) -> str | None:
    """The decimal mark of a column of numbers, or None if its two-way cells leave that open.

    `nearby` holds the marks that the table's columns prove.
    """
    own = proven(cells)
    doubtful = {mark for cell in cells if is_two_way(cell) for mark in OTHER if mark in cell}
    if own:
        mark = min(own)
        grouped = any(OTHER[mark] in cell and not is_two_way(cell) for cell in cells)
        return mark if grouped or OTHER[mark] not in doubtful else None  # 1,234 among 1.5 may be a slip
    if len(doubtful) != 1:
        return None if doubtful else "."
    usual = "," if separator == ";" else "."
    if len(nearby) == 1:  # the other columns tell, unless the separator speaks against them
        return None if separator in (",", ";") and usual not in nearby else min(nearby)
    hundreds = any(re.fullmatch(r"[+-]?\d\d\d", cell) for cell in cells)  # 980 beside 1.234
    return usual if doubtful == {usual} and not hundreds else None


def to_floats(lines: str, mark: str) -> NDArray[np.float64]:
    """Lines that are numbers under `mark`, or "nan"."""
    for gap in OTHER[mark] + " '":
        lines = lines.replace(gap, "")
    return np.array(lines.replace(mark, ".").split("\n")[1:], dtype=float)
