"""Calling a student's function, and recording what it did as plain data."""

import contextlib
import copy
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any

import numpy as np

from mixlab import inputs

MAX_NUMBERS = 10_000

Call = tuple[tuple, Sequence[Callable]]  # arguments, and the steps of mixlab's EM to watch for


@dataclass(frozen=True)
class Outcome:
    values: list[float] | None = None  # what was returned, flattened; None if that was not numbers
    shape: Sequence[int] = ()
    returned: str = ""  # what was returned instead of numbers
    error: str = ""  # the name of the exception
    message: str = ""
    line: str = ""  # the student's own line that raised it
    mutated: bool = False
    borrowed: int = 0  # how many of the exercise's steps were left to mixlab
    ran: bool = True  # False for a case that the run never reached


def attempt(function: Callable, arguments: tuple) -> Outcome:
    """Call `function` on a copy of `arguments`. Nothing that it raises gets out, not even an interrupt."""
    given = copy.deepcopy(arguments)
    try:
        with warnings.catch_warnings(action="ignore"):
            outcome = _read(function(*given))
    except BaseException as error:
        outcome = Outcome(error=type(error).__name__, message=f"{error!s:.500}", line=_line(error, function))
    return replace(outcome, mutated=repr(given) != repr(arguments))


def attempts(function: Callable, calls: Sequence[Call]) -> Iterator[Outcome]:
    """`attempt` each call, and count the steps of mixlab's own EM on which its answer depends."""
    for arguments, steps in calls:
        outcome = attempt(function, arguments)
        if outcome.values is not None:
            outcome = replace(
                outcome, borrowed=sum(_depends_on(step, function, arguments, outcome) for step in steps)
            )
        yield outcome
        if outcome.error in ("KeyboardInterrupt", "MemoryError"):
            return


def _depends_on(step: Callable, function: Callable, arguments: tuple, outcome: Outcome) -> bool:
    """Spoil what `step` returns, under whatever name it is called, and see whether the answer changes."""
    spoiled = []

    def spoil(frame: FrameType, event: str, result: Any) -> None:
        if event == "return" and frame.f_code == step.__code__ and result:
            spoiled.append(np.sqrt(result[0], out=result[0]))

    profiler = sys.getprofile()
    sys.setprofile(spoil)
    try:
        again = attempt(function, arguments)
    finally:
        sys.setprofile(profiler)
    return bool(spoiled) and again.values is not None and again.values != outcome.values


def _read(result: object) -> Outcome:
    if result is None:
        return Outcome(returned="None")
    with contextlib.suppress(ValueError, TypeError):
        array = inputs.numbers_in(result, "the result")  # type: ignore[arg-type]
        if array.size <= MAX_NUMBERS:
            return Outcome(array.ravel().tolist(), array.shape)
    return Outcome(returned=f"the {type(result).__name__} {result!r:.200}")


def _line(error: BaseException, function: Callable) -> str:
    """The deepest line of the traceback that is in the same module or notebook as `function`."""
    own = getattr(function, "__globals__", None)
    frames = list(traceback.walk_tb(error.__traceback__))[1:]
    frames = [(frame, number) for frame, number in frames if frame.f_globals is own] or frames[:1]
    if not frames:
        return ""
    [place] = traceback.StackSummary.extract(iter(frames[-1:]))
    return f"{place.line:.300}  # line {place.lineno}, in {place.name}".strip()
