"""A student's rounds beside the right ones, in the explorer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mixlab import fish
from mixlab.course.attempts import attempt
from mixlab.course.cases import FIT_TWO_SPECIES
from mixlab.course.exercises import differs
from mixlab.course.report import Report
from mixlab.em import Round

ROUNDS = 12


def beside(report: Report) -> Any:
    """The widget; or, when there is nothing to draw, None after a printed reason."""
    function = report.function
    if report.exercise is not FIT_TWO_SPECIES or function is None:
        raise ValueError("Only fit_two_species has rounds to explore. Read the report's table instead.")
    if report.attempted and not report.interrupted:
        lake = fish.lake_catch(120, seed=1), (0.7, 20.0, 4.0, 30.0, 3.0), ROUNDS, 0.5
        # A catch makes the better picture, but some mistakes show only on the report's own input.
        for lengths, start, rounds, floor in [
            lake,
            *(finding.trial.arguments for finding in report.findings[:1]),
        ]:
            theirs, right = (
                _answers(each, lengths, start, max(rounds, ROUNDS), floor)
                for each in (function, fish.fit_two_species)
            )
            same = [not differs(a, b).any() for a, b in zip(theirs, right, strict=False)]
            parting = [*same, False].index(False)
            if parting < len(right):
                break
        if theirs:
            from mixlab.explorer.view import compare

            runs = {"your function": theirs, "correct EM": right}
            drawn = {name: [Round(fish.two_species(a[:5]), a[5]) for a in run] for name, run in runs.items()}
            return compare(lengths, drawn, at=parting if parting < len(right) else 0)
    print(
        "There is nothing to draw yet: your function gives no usable answer for zero rounds. See the report."
    )
    return None


def _answers(
    function: Callable, lengths: list[float], start: tuple, rounds: int, floor: float
) -> list[list[float]]:
    """The answer after each round, for as long as it is a mixture that can be drawn."""
    answers = []
    for r in range(rounds + 1):
        values = attempt(function, (lengths, start, r, floor)).values or []
        if (
            len(values) != 6
            or not (np.abs(values) < 1e100).all()
            or min(*values[:5:2], 1 - values[0]) < 1e-100
        ):
            break
        answers.append(values)
    return answers
