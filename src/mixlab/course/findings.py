"""Putting what went wrong into the student's terms, each time with the smallest input that shows it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from mixlab.course import diagnosis
from mixlab.course.attempts import attempt
from mixlab.course.exercises import UNCHANGED, Exercise, Trial, differs
from mixlab.course.mistakes import MUTATES_INPUT, Mistake

MOST_SHOWN = 12  # numbers in a list or a table

ADVICE = {
    "NameError": "Is the name spelled rightly, and has the cell that defines or imports it been run?",
    "UnboundLocalError": "Is that name set only inside a loop or an `if`? Zero rounds skip the loop.",
    "TypeError": "Check the arguments against the task. A list needs np.array(...) before arithmetic.",
    "OverflowError": "math.exp overflows above 709. Arrange to take exponentials of negative numbers only.",
}


@dataclass(frozen=True)
class Finding:
    says: str
    trial: Trial
    call: str
    evidence: str = ""
    table: list[tuple[str, str, str, bool]] = field(default_factory=list)  # name, yours, right, differs
    mistake: Mistake | None = None


def find(exercise: Exercise, trials: Sequence[Trial], function: Callable | None) -> list[Finding]:
    """What is wrong in `trials`. With the `function` at hand, the inputs are made smaller still."""

    def smallest(shows: Callable[[Trial], bool]) -> Trial:
        trial = next(filter(shows, sorted(trials, key=lambda trial: trial.size)))
        while function and (simpler := next(filter(shows, _simpler(exercise, trial, function)), None)):
            trial = simpler
        return trial

    findings = []
    if not all(trial.passed for trial in trials):
        hypothesis = diagnosis.diagnose(exercise, trials)
        for mistake in hypothesis:
            trial = smallest(partial(diagnosis.witnesses, exercise, hypothesis, mistake))
            _, otherwise = diagnosis.predict(exercise, diagnosis.without(mistake, hypothesis), trial)
            findings.append(_finding(exercise, trial, otherwise.answers[0], mistake))
        if not hypothesis:
            errors = Counter(trial.outcome.error for trial in trials if trial.wrong.any())
            for error, _ in errors.most_common(2):  # so that an error on a rare input hides no other
                trial = smallest(partial(_fails_with, error))
                findings.append(_finding(exercise, trial, trial.right.ravel().tolist()))
    if UNCHANGED in exercise.parts and any(trial.outcome.mutated for trial in trials):
        trial = smallest(lambda trial: trial.outcome.mutated)
        findings.append(Finding(MUTATES_INPUT.says, trial, call(exercise, trial), mistake=MUTATES_INPUT))
    return findings


def _fails_with(error: str, trial: Trial) -> bool:
    return bool(trial.wrong.any()) and trial.outcome.error == error


def interruption(exercise: Exercise, trial: Trial) -> Finding:
    says = "You interrupted the check. If your function seemed stuck, look for a loop that never ends."
    return Finding(says, trial, call(exercise, trial))


def _simpler(exercise: Exercise, trial: Trial, function: Callable) -> Iterator[Trial]:
    """The same trial with fewer rounds or one fish less, where right answers would still agree."""
    assert exercise.solution
    given = dict(zip(exercise.arguments, trial.arguments, strict=True))
    columns = {name: value for name, value in given.items() if isinstance(value, list)}
    changes: list[dict] = [{"rounds": rounds} for rounds in range(given.get("rounds", 0))]
    if (n := len(given["lengths"])) > 2:
        changes += [{name: x[:i] + x[i + 1 :] for name, x in columns.items()} for i in range(n)]
    for change in changes:
        simpler = replace(trial, arguments=tuple((given | change).values()))
        if not diagnosis.predict(exercise, {}, simpler)[1].breaks:
            right = np.array(exercise.solution(*simpler.arguments))
            outcome = attempt(function, simpler.arguments)
            if outcome.error == "KeyboardInterrupt":
                return
            yield replace(simpler, right=right, outcome=outcome)


def _finding(
    exercise: Exercise, trial: Trial, otherwise: Sequence[float], mistake: Mistake | None = None
) -> Finding:
    """`otherwise` is what the function would have returned but for this mistake."""
    if trial.values is None:
        says, evidence = _no_numbers(exercise, trial)
        if mistake:
            says, evidence = mistake.says, f"{says} {evidence}".strip()
        return Finding(says, trial, call(exercise, trial), evidence, mistake=mistake)
    first = int(differs(trial.values, otherwise).argmax())
    name = exercise.output(first)
    when = ""
    if "rounds" in exercise.arguments:
        rounds = trial.arguments[exercise.arguments.index("rounds")]
        when = f" after round {rounds}" if rounds else " at round 0, before any update"
    if mistake:
        says = mistake.says
    elif np.isfinite(trial.values).all():
        says = (
            "Your answer differs from the right one, and matches no mistake that the checker knows. Work "
            "this input by hand. Does your function use only its arguments, and no number from the notebook?"
        )
    else:
        says = (
            "Your answer holds a number that is not finite (nan or inf). Look for a value never set, "
            "a division by zero, or the log or square root of a number that is not positive."
        )
    evidence = f"It first shows in {name}{when}."
    if name == "loglik" and trial.wrong.sum() == 1 and when.startswith(" after"):
        evidence += " The five parameters are right here, so look at how the log-likelihood is computed."
    rows = range(len(trial.values))[max(0, first - MOST_SHOWN + 1) :][:MOST_SHOWN]
    table = [
        (exercise.output(i), f"{trial.values[i]:.8g}", f"{trial.right.flat[i]:.8g}", bool(trial.wrong[i]))
        for i in rows
    ]
    return Finding(says, trial, call(exercise, trial), evidence, table, mistake)


def _no_numbers(exercise: Exercise, trial: Trial) -> tuple[str, str]:
    outcome = trial.outcome
    if outcome.error:
        raised = f"{outcome.error}: {outcome.message}".removesuffix(": ").removesuffix(".")
        return f"Your function raised {raised}.", ADVICE.get(outcome.error, "")
    wanted = _amount(trial.right.shape) + (f": ({', '.join(exercise.outputs)})" if exercise.outputs else "")
    if outcome.returned == "None":
        return "Your function returned None.", f"Does it end with a `return`? It should return {wanted}."
    return (
        f"Your function returned {outcome.returned or _amount(outcome.shape)}.",
        f"It should return {wanted}.",
    )


def _amount(shape: Sequence[int]) -> str:
    if len(shape) > 1:
        return f"a table of shape {tuple(shape)}"
    return f"a sequence of {shape[0]} number{'s' * (shape[0] != 1)}" if shape else "a single number"


def call(exercise: Exercise, trial: Trial) -> str:
    """The trial as a line of Python."""

    def written(argument: object) -> str:
        if isinstance(argument, list) and len(argument) > MOST_SHOWN:
            return f"{repr(argument[:MOST_SHOWN])[:-1]}, … {len(argument) - MOST_SHOWN:,} more]"
        return repr(argument)

    return f"{exercise.name}({', '.join(map(written, trial.arguments))})"
