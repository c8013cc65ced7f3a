"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mixlab.errors import InputError

if TYPE_CHECKING:
    from mixlab.data.files import Selection

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUT = click.Path(dir_okay=False, path_type=Path)


def reading(command: Callable) -> Callable:
    """The options of `read_selection`."""
    for option in (
        click.option("--encoding", help="The text's encoding, such as cp1251, if names come out wrong."),
        click.option("--footer", type=int, help="How many last rows are no data, if unclear."),
        click.option("--header", type=int, help="The row of the column names, or 0 for none, if unclear."),
        click.option("--sheet", help="The sheet of a workbook, if several hold data."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if unclear."),
        click.option("--upper-edges", is_flag=True, help="With --counts, the values are bins' upper edges."),
        click.option("--counts", help="The column of counts in a frequency table, or 'none'."),
        click.option("--column", "columns", multiple=True, help="The column to read. Repeat it for several."),
    ):
        command = option(command)
    return command


def read_selection(
    file: Path | str, columns: Sequence[str], counts: str | None, upper_edges: bool, **how: Any
) -> Selection:
    """What the options of `reading` choose from `file`. A question about the file names the flags."""
    from mixlab.data.files import Ambiguous, read_table

    try:
        return read_table(file, **how).select(columns, False if counts == "none" else counts, upper_edges)
    except Ambiguous as doubt:
        ways = (f"{_flag(doubt.option, value)} ({meaning})" for value, meaning in doubt.choices.items())
        raise InputError(f"{doubt.problem}. Add {' or '.join(ways)}.") from None


def _flag(option: str, value: object) -> str:
    flag = "--" + option.replace("_", "-")
    if isinstance(value, bool):
        return flag if value else f"{flag} none"
    return f"{flag} {value}" if str(value).isalnum() else f'{flag} "{value}"'


def check_outputs(file: Path | None, *outputs: Path | None) -> None:
    """Refuse before any work if an output cannot be written, or would replace the data or another output."""
    taken = [file.resolve()] if file else []
    for out in filter(None, outputs):
        if out.resolve() in taken or (file and out.exists() and out.samefile(file)):
            raise InputError(f"{out} would be overwritten. Give each output a name of its own.")
        if not out.parent.is_dir():
            raise InputError(f"The folder {out.parent} does not exist.")
        taken.append(out.resolve())
