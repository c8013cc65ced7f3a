"""What a cell holds. One rule gives the decimal mark: it is the one under which the whole column reads."""

import re
from functools import lru_cache

import numpy as np

from mixlab.data.messages import Ambiguous, quote
from mixlab.errors import InputError

BLANK, MISSING, NUMBER, WORD, OTHER = "blank", "missing", "number", "word", "other"
NA = ("", "NA", "N/A", "NaN", "-NaN", "<NA>", "null", "#N/A", "#NV", "#N/D", "#N/B", "#I/T", "#Н/Д")
PLAIN = str.maketrans("０１２３４５６７８９．，－−’\xa0\u2009\u202f", "0123456789.,--'   ")
THOUSANDS = {".": ", '", ",": ". '"}  # the separators that go with each decimal mark
WHOLE = r"(\d*|[1-9]\d?\d?(?P<gap>[{}])(\d\d\d?(?P=gap))*\d\d\d)"  # 1234, 1,234 or India's 1,23,456
SYNTAX = {  # a raised point is a decimal mark everywhere
    mark: rf"[+-]?(inf|(?=[{mark}]?\d){WHOLE.format(gaps)}([{mark}·]\d*)?(e[+-]?\d+)?)(?<!,)"
    for mark, gaps in THOUSANDS.items()
}
ANY_NA = "|".join(NA).lower()
GAP = re.compile(f"(?m)^({ANY_NA})$")
MISFIT = {mark: re.compile(f"(?am)^(?!({syntax}|{ANY_NA})$)") for mark, syntax in SYNTAX.items()}
UNIT = r"%|°[cf]|([kcmμµn]?[mgls]|min|h|d|(day|year)s?)[23²³]?(/\w+)?"
DECORATED = re.compile(rf"[<>≤≥~$€£] ?-?\d[\d.,]*|-?\d[\d.,]* ?([$€£]|{UNIT})")  # <5, $12, 12 cm
NO_WORD = re.compile(r"\W*\d[\d\W]*([^\W\d]{1,2}[\d\W]*)?|\w+\.? -?\d+[.,]\d+|#\S+[!?]|[-–?.]+")


def tidy(*cells: str) -> str:
    """A line for each cell, in lower case, with plain digits, spaces, signs and apostrophes."""
    text = "\n".join([cell.strip().replace("\n", "↵") for cell in cells]).lower()
    return text if text.isascii() else text.translate(PLAIN)


@lru_cache(20_000)
def marks(cell: str) -> list[str]:
    """The decimal marks under which `cell` is a number: both for 12 and 1,234, none for a word."""
    text = tidy(cell)
    return [mark for mark, misfit in MISFIT.items() if not misfit.match(text)]


@lru_cache(20_000)
def kind(cell: str) -> str:
    """A number with a unit is a NUMBER, so that its column is found. Dates and slips (1O.5, ?) are OTHER."""
    text = tidy(cell)[:100]
    if GAP.match(text):
        return MISSING if text else BLANK
    if marks(cell[:100]) or DECORATED.fullmatch(text):
        return NUMBER
    return OTHER if NO_WORD.fullmatch(text) else WORD


def usual_mark(separator: str) -> str:
    return "," if separator == ";" else "."


def to_floats(
    cells: list[str], name: str, row: int, decimal: str | None, nearby: set[str], separator: str
) -> np.ndarray:
    """The numbers in the column `name`, whose first cell is in `row`, with NaN for missing ones.

    A column that reads under both marks takes the one that the `nearby` columns need, or else the usual one.
    """
    distinct = list(dict.fromkeys(cells))
    text, usual = tidy(*distinct), usual_mark(separator)

    def place(match: re.Match) -> str:
        cell = distinct[text.count("\n", 0, match.start())]
        return f"Row {row + cells.index(cell):,} of {quote(name)} holds {quote(cell)}"

    misfits = {mark: MISFIT[mark].search(text) for mark in decimal or ".,"}
    fitting = {mark for mark, misfit in misfits.items() if not misfit}
    if not fitting:
        stops = sorted(filter(None, misfits.values()), key=re.Match.start)
        first, last = stops[0], stops[-1]
        if not marks(text[last.start() :].partition("\n")[0]):
            could_be_name = last.start() == 0 and kind(cells[0]) == WORD and NUMBER in map(kind, distinct)
            or_header = f", or set header to {row} if it holds the names" if could_be_name else ""
            remedy = f"Correct it or empty the cell{or_header}."
            raise InputError(f"{place(last)}, which is not a number. {remedy}")
        reason = f"decimal is set to {decimal!r}" if decimal else f"r{place(first)[1:]}"
        raise InputError(f"{place(last)}, but {reason}. Use one decimal mark throughout.")
    mark = next(min(clue) for clue in (fitting, nearby, {usual}) if len(clue) == 1)

    if doubt := not decimal and _doubtful(text, mark, len(fitting) == 1, len(nearby) == 1, separator):
        choices = {".": "decimal point", ",": "decimal comma"}
        raise Ambiguous(f"{place(doubt)}, which could have decimals or thousands", "decimal", choices)
    plain = GAP.sub("nan", text).replace("·", mark).translate(str.maketrans(mark, ".", THOUSANDS[mark]))
    number = dict(zip(distinct, map(float, plain.split()), strict=False))
    return np.fromiter(map(number.get, cells), float, len(cells))


def _doubtful(text: str, mark: str, proven: bool, proven_nearby: bool, separator: str) -> re.Match | None:
    """The first cell such as 1,234 that some other clue would not read under `mark`."""
    suspects = THOUSANDS[mark][0]
    if proven:  # 1,234 among 1.5 may be a slip, unless 1,234.5 is there too
        if re.search(r"[.,]\d\d\d[.,]", text):
            return None
    elif proven_nearby:
        if mark == usual_mark(separator) or separator not in ",;":
            return None
        suspects = ".,"
    elif re.search(r"(?m)^[+-]?\d\d\d$", text):  # 1.234 beside 980
        suspects = ".,"
    return re.search(rf"(?m)^[+-]?[1-9]\d?\d?[{suspects}]\d\d\d$", text)
