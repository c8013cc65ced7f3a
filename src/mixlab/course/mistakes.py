"""The catalogue of mistakes. To add one, add an entry: the checker finds it alone and with others."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mixlab.em import ROOT_2PI


class Lesson(NamedTuple):
    notebook: str
    heading: str

    @property
    def link(self) -> str:
        return f"{self.notebook}#{self.heading.replace(' ', '-')}"


@dataclass(frozen=True, eq=False)
class Mistake:
    id: str
    says: str  # what went wrong, in the student's terms
    hints: list[str]  # the gentlest first; none is the solution
    lesson: Lesson
    ways: list[dict[str, Any]]  # each way to make it, as replacements for fields of `Recipe`


BAYES = Lesson("02_inside_em.ipynb", "Bayes rule for one fish")
SPREADS = Lesson("02_inside_em.ipynb", "Weighted means and spreads")
LOGLIK = Lesson("02_inside_em.ipynb", "The log-likelihood")
FLOOR = Lesson("03_when_em_breaks.ipynb", "Collapse and the floor")
TASK = Lesson("04_two_kinds_of_fish.ipynb", "The task")


def _winner(scores: np.ndarray) -> np.ndarray:
    return np.array([scores[0] >= scores[1], scores[0] < scores[1]], dtype=float)


def _gain_became_small(gains: list[float]) -> bool:
    """Whether some tolerance would be met for the first time in this round or the last."""
    return min(gains[-2:]) <= min([0.2, *map(abs, gains[:-2])])


MUTATES_INPUT = Mistake(
    "mutates-input",
    "Your function changes the list that it was given, so the caller's data is no longer what it was.",
    [
        "Print the list before and after a call.",
        "Look for .sort(), .pop(), .append() or an assignment to an element. Work on a copy.",
    ],
    TASK,
    [],  # seen directly, by comparing the arguments before and after the call
)

CATALOGUE = [
    Mistake(
        "variance-as-sd",
        "Your spread is the variance, not the standard deviation.",
        [
            "The lengths are in cm. In what unit is a mean of squared distances?",
            "One last operation turns cm² back into cm.",
        ],
        SPREADS,
        [
            {"root": lambda variances: variances},
            {"floored": lambda root, variances, floor: np.maximum(variances, floor**2)},
        ],
    ),
    Mistake(
        "old-mean",
        "You measure each spread about the previous mean, not about the one you have just computed.",
        [
            "Which value does your mean hold at the moment when you compute the spread?",
            "Finish the new means first. A single line such as `mu, sd = ..., ...` still sees the old one.",
        ],
        SPREADS,
        [{"centre": lambda old, new: np.array(old)}],
    ),
    Mistake(
        "n-minus-one",
        "You divide the squared distances by the total weight less one.",
        [
            "The n − 1 of a sample variance corrects a bias. EM maximises the likelihood instead.",
            "The spread has the same divisor as the weighted mean.",
        ],
        SPREADS,
        [{"divisor": lambda totals: totals - 1}],
    ),
    Mistake(
        "ignores-weight",
        "Your Bayes' rule leaves out w, as if the two species were equally common.",
        [
            "If nine fish in ten are species 1, which is the better bet for a length that suits both?",
            "Each density is multiplied by its species' share of the lake before the two are compared.",
        ],
        BAYES,
        [
            {"weights_in_bayes": np.ones_like},
            {"weights_in_bayes": np.ones_like, "weights_in_loglik": np.ones_like},
            {
                "weights_in_bayes": np.ones_like,
                "weights_in_loglik": lambda weights: np.ones_like(weights) / 2,
            },
        ],
    ),
    Mistake(
        "hard-assignment",
        "You give each fish wholly to one species. EM shares it between the two.",
        [
            "A fish halfway between the means could be either. How much should it count for each?",
            "Keep the probability itself: no rounding, no argmax, no `if` that picks a side.",
        ],
        Lesson("02_inside_em.ipynb", "Soft and hard assignment"),
        [
            {"assign": lambda shares, distances: _winner(shares)},
            {"assign": lambda shares, distances: _winner(-distances)},
        ],
    ),
    Mistake(
        "stale-loglik",
        "Your log-likelihood belongs to the parameters from before the last update.",
        [
            "Which parameters were in force when you last computed it? Which do you return?",
            "It needs computing once more after the loop. That also settles the case of zero rounds.",
        ],
        LOGLIK,
        [{"lag": 1}],
    ),
    Mistake(
        "missing-constant",
        "Your normal density lacks its √(2π), so the log-likelihood is too high by 0.919 per fish.",
        [
            "The constant cancels in Bayes' rule, so the parameters hide it. Where does it not cancel?",
            "At its mean, a normal density with sd 1 is 0.3989. What does yours give?",
        ],
        LOGLIK,
        [{"log_constant": np.log(ROOT_2PI)}],
    ),
    Mistake(
        "no-floor",
        "You never apply the floor, so a standard deviation can fall below it.",
        [
            "Where does your function use its argument `floor`?",
            "In every round, a new standard deviation that is below the floor is raised to it.",
        ],
        FLOOR,
        [{"floored": lambda root, variances, floor: root(variances)}],
    ),
    Mistake(
        "floor-on-variance",
        "You compare the floor with the variance. It is a floor on the standard deviation.",
        [
            "The floor is in cm. In what unit is the number that you compare it with?",
            "Look at the order of the square root and the comparison.",
        ],
        FLOOR,
        [
            {"floored": lambda root, variances, floor: root(np.maximum(variances, floor))},
            {"floored": lambda root, variances, floor: np.where(variances < floor, floor, root(variances))},
        ],
    ),
    Mistake(
        "off-by-one-rounds",
        "You run one round more, or one fewer, than you were asked to.",
        [
            "Print a line in each round, and call your function with 0, 1 and 2 rounds.",
            "Look at the ends of your range, or at < against <=, and at any update outside the loop.",
        ],
        TASK,
        [
            {"rounds": lambda asked: asked + 1},
            {"rounds": lambda asked: asked - 1},
            {"rounds": lambda asked: max(asked, 1)},
        ],
    ),
    Mistake(
        "early-stop",
        "You stop when a round gains little. The task asks for exactly `rounds` rounds.",
        [
            "EM can crawl for a while and then climb again, so a small gain does not mean it has arrived.",
            "Look for a `break`, or a tolerance in the loop's condition.",
        ],
        Lesson("03_when_em_breaks.ipynb", "Stopping too early"),
        [{"may_stop": _gain_became_small}],
    ),
    Mistake(
        "sorted-components",
        "You reorder the species. Species 1 must stay species 1, even when its mean is the larger.",
        [
            "The caller chose which species is which. How would they know that you had swapped them?",
            "Look for a sort, or a swap after comparing the means.",
        ],
        Lesson("03_when_em_breaks.ipynb", "Swapped labels"),
        [{"may_swap": True}],
    ),
    Mistake(
        "underflow",
        "You work with the densities themselves. For a fish far from both means they are 0.0 in floating "
        "point, which gives 0/0 in Bayes' rule, or log 0 in the log-likelihood. Both places need the cure.",
        [
            "Try math.exp(-800). Adding a tiny number to it hides the error but gives a wrong answer.",
            "Write the log of the density directly, without ever calling exp on the way to it.",
            "Subtract the larger of a fish's two logs from both before you exponentiate. The log-likelihood "
            "needs the same care.",
        ],
        Lesson("03_when_em_breaks.ipynb", "Underflow"),
        [{"in_logs": False}],
    ),
    MUTATES_INPUT,
]
