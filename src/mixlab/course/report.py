"""The checker's report, and how it shows itself in a notebook and in a terminal."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import jinja2

from mixlab.course import findings
from mixlab.course.exercises import UNCHANGED, Exercise, Part, Trial
from mixlab.course.findings import Finding
from mixlab.course.mistakes import MUTATES_INPUT

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("mixlab.course"),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["fill"] = lambda text: "\n".join(textwrap.fill(line, 100) for line in text.splitlines())


class Report:
    """What `check` found. `passed` and `mistakes` are for programs; display it to read it."""

    BORROWS = "This answer leaves work to mixlab's own EM. A step that you did not write earns no marks."

    def __init__(self, exercise: Exercise, trials: Sequence[Trial], function: Callable | None = None) -> None:
        """`function` is absent when it ran in another process."""
        self.exercise, self.trials, self.function = exercise, trials, function
        ran = [trial for trial in trials if trial.outcome.ran]
        self.attempted = any(trial.outcome.error != "NotImplementedError" for trial in ran)
        self.interrupted = bool(function) and ran[-1].outcome.error == "KeyboardInterrupt"
        self.borrows = any(trial.outcome.borrowed for trial in trials)
        self.parts = {part: self._passed(part) for part in exercise.parts}
        self.passed = all(self.parts.values())
        self.findings: list[Finding] = []
        if self.interrupted:
            self.findings = [findings.interruption(exercise, ran[-1])]
        elif self.attempted and not self.passed:
            self.findings = findings.find(exercise, ran, function)
        self.mistakes = [finding.mistake.id for finding in self.findings if finding.mistake]
        self.explained = any(mistake != MUTATES_INPUT.id for mistake in self.mistakes)
        self._hints = (hint for finding in self.findings if finding.mistake for hint in finding.mistake.hints)

    def _passed(self, part: Part) -> bool | None:
        """None if the run stopped before there was any telling."""
        outcomes = [trial.outcome for trial in self.trials]
        if part is UNCHANGED:
            mutated = any(outcome.mutated for outcome in outcomes)
            return not mutated if mutated or any(outcome.values for outcome in outcomes) else None
        own = [trial for trial in self.trials if trial.part is part]
        if any(trial.outcome.ran and not trial.passed for trial in own):
            return False
        return all(trial.outcome.ran for trial in own) or None

    @property
    def headline(self) -> str:
        if not self.attempted:
            return f"{self.exercise.name}: not attempted yet."
        if self.passed:
            return f"{self.exercise.name}: all {len(self.parts)} parts pass."
        return f"{self.exercise.name}: {sum(map(bool, self.parts.values()))} of {len(self.parts)} parts pass."

    def hint(self) -> None:
        """Print the next hint."""
        print(next(self._hints, "There are no more hints."))

    def explore(self) -> Any:
        """The explorer, with your function beside the right one, at the round where they part."""
        from mixlab.course.beside import beside

        return beside(self)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return TEMPLATES.get_template("report.txt").render(report=self).strip()

    def _repr_html_(self) -> str:
        return TEMPLATES.get_template("report.html").render(report=self)
