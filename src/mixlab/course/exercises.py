"""What an exercise is: a function's name, a right answer, and the parts of its rubric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mixlab.course.attempts import Call, Outcome
from mixlab.course.recipe import Run
from mixlab.inputs import Array

TOLERANCE = 1e-6  # relative, for numbers larger than one


def differs(values: ArrayLike, right: ArrayLike) -> NDArray[np.bool_]:
    """Which of `values` are wrong. NaN always is."""
    values, right = np.asarray(values), np.asarray(right)
    return ~(abs(values - right) <= TOLERANCE * np.maximum(1, abs(right)))


@dataclass(frozen=True, eq=False)
class Part:
    """One line of a rubric. A case is a tuple of arguments, and the part needs all its cases right."""

    name: str
    points: float
    shown: Sequence[tuple] = ()  # small cases, for `check` and for grading
    draw: Callable[[np.random.Generator], Sequence[tuple]] = lambda rng: ()  # more, for grading alone
    judges: Sequence[int] = ()  # which of the returned numbers count, if not all


UNCHANGED = Part("input unchanged", 5)  # judged on the cases of all the other parts


@dataclass(frozen=True, eq=False)
class Exercise:
    name: str
    parts: Sequence[Part]
    solution: Callable | None = None  # None when the answers come from an instructor's notebook
    arguments: Sequence[str] = ()
    outputs: Sequence[str] = ()  # the names of the returned numbers, if they have names
    each: str = "number"  # otherwise, what each is about
    model: Callable[..., Run] | None = None  # what a recipe returns; without it no mistake is named
    steps: Sequence[Callable] = ()  # the steps of mixlab's EM that the student is to write

    def cases(self, seed: int | None = None) -> list[tuple[Part, tuple]]:
        """The shown cases and, given a seed, those drawn from it."""
        rng = np.random.default_rng(seed)
        return [
            (part, tuple(case))
            for part in self.parts
            for case in [*part.shown, *(() if seed is None else part.draw(rng))]
        ]

    def calls(self, cases: Sequence[tuple[Part, tuple]]) -> list[Call]:
        """What the student's side is told. Watching for borrowed steps is slow, so it is done once a part."""
        firsts = [part.shown[0] for part in self.parts if part.shown]
        return [(case, self.steps if any(case is first for first in firsts) else ()) for _, case in cases]

    def output(self, index: int) -> str:
        return self.outputs[index] if self.outputs else f"{self.each} {index + 1}"


@dataclass(frozen=True, eq=False)
class Trial:
    """One case, its right answer, and what the student's function did with it."""

    part: Part
    arguments: tuple
    right: Array
    outcome: Outcome

    @cached_property
    def values(self) -> Array | None:
        """The student's numbers, if they are of the right shape."""
        fits = self.outcome.values is not None and tuple(self.outcome.shape) == self.right.shape
        return np.array(self.outcome.values) if fits else None

    @cached_property
    def wrong(self) -> NDArray[np.bool_]:
        if self.values is None:
            return np.ones(max(self.right.size, 1), dtype=bool)
        return differs(self.values, self.right.ravel())

    @property
    def passed(self) -> bool:
        return not self.wrong[list(self.part.judges) or slice(None)].any()

    @property
    def size(self) -> list[int]:
        """For finding the simplest trial: the length of each list, and each whole number."""
        return [
            argument if isinstance(argument, int) else len(argument)
            for argument in self.arguments
            if isinstance(argument, int | list)
        ]
