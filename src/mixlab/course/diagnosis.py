"""Which mistakes explain what a function did?

A hypothesis is a few mistakes, each made in one of its ways. It is accepted only if no trial
contradicts it and each of its mistakes has a witness: a trial that is explained with it and not without.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from mixlab.course.exercises import Exercise, Trial, differs
from mixlab.course.mistakes import CATALOGUE, Mistake
from mixlab.course.recipe import LOG_OF_FAINT, LOG_OF_SMALLEST, Recipe, Run

MOST_AT_ONCE = 3

Hypothesis = dict[Mistake, dict[str, Any]]


def diagnose(exercise: Exercise, trials: Sequence[Trial]) -> Hypothesis:
    """The fewest mistakes that account for every trial; none if the catalogue has no such set."""
    trials = sorted(trials, key=lambda trial: (trial.values is None, not trial.wrong.any(), trial.size))
    if exercise.model is None or trials[0].values is None:
        return {}
    for hypothesis in _hypotheses():
        if all(explains(exercise, hypothesis, trial) is not False for trial in trials) and all(
            any(witnesses(exercise, hypothesis, mistake, trial) for trial in trials) for mistake in hypothesis
        ):
            return hypothesis
    return {}


def witnesses(exercise: Exercise, hypothesis: Hypothesis, mistake: Mistake, trial: Trial) -> bool:
    return bool(
        trial.wrong.any()
        and explains(exercise, hypothesis, trial)
        and explains(exercise, without(mistake, hypothesis), trial) is False
    )


def explains(exercise: Exercise, hypothesis: Hypothesis, trial: Trial) -> bool | None:
    """Whether a function with these mistakes would have done this. None if there is no telling."""
    recipe, run = predict(exercise, hypothesis, trial)
    if run.breaks:
        return None
    if trial.values is not None and not differs(trial.values, run.answers).any(axis=1).all():
        return True
    if recipe.in_logs or trial.outcome.error not in (
        "",
        "ZeroDivisionError",
        "ValueError",
        "FloatingPointError",
    ):
        return False
    # What becomes of a density of 0.0 depends on the library and on the student's patches.
    if run.lowest_density < LOG_OF_SMALLEST:
        return True
    broke_down = trial.values is None or not np.isfinite(trial.values).all()
    could = run.lowest_density < LOG_OF_FAINT or (broke_down and run.lowest_joint < LOG_OF_SMALLEST)
    return None if could else False


def predict(exercise: Exercise, hypothesis: Hypothesis, trial: Trial) -> tuple[Recipe, Run]:
    assert exercise.model
    recipe = Recipe(**{name: change for way in hypothesis.values() for name, change in way.items()})
    with np.errstate(all="ignore"):
        return recipe, exercise.model(recipe, *trial.arguments)


def without(mistake: Mistake, hypothesis: Hypothesis) -> Hypothesis:
    return {other: way for other, way in hypothesis.items() if other is not mistake}


def _hypotheses() -> Iterator[Hypothesis]:
    for count in range(1, MOST_AT_ONCE + 1):
        for mistakes in combinations(CATALOGUE, count):
            for ways in product(*(mistake.ways for mistake in mistakes)):
                if len(set().union(*ways)) == sum(map(len, ways)):  # no two replace the same field
                    yield dict(zip(mistakes, ways, strict=True))
