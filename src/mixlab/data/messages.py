"""The wording that the file reader's errors share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from mixlab.errors import InputError


class Ambiguous(InputError):
    """A file can be read in several ways. `choices` maps each value of `option` to its meaning in words."""

    def __init__(self, problem: str, option: str, choices: dict[Any, str]) -> None:
        self.option, self.choices = option, choices

    @property
    def problem(self) -> str:
        return self.args[0]

    def __str__(self) -> str:
        ways = " or ".join(f"{value!r} ({meaning})" for value, meaning in self.choices.items())
        return f"{self.problem}. Set {self.option} to {ways}."


def quote(cell: object) -> str:
    """A user's text as typed, on one short line and without control characters."""
    text = "".join(c if c.isprintable() else " " for c in str(cell).strip()[:81])
    return f"'{text[:80]}…'" if len(text) > 80 else f"'{text}'"


def listing(names: Iterable[object]) -> str:
    quoted = [quote(name) for name in names]
    return ", ".join(quoted if len(quoted) <= 30 else [*quoted[:30], "…"])


@contextmanager
def naming(file: str | None) -> Iterator[None]:
    """Start every error with the file's name."""
    try:
        yield
    except InputError as error:
        if file:
            error.args = (f"{quote(file)[1:-1]}: {error.args[0]}", *error.args[1:])
        raise
