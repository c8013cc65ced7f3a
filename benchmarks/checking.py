"""How long `mixlab.check` takes, by the style of the answer and what is wrong with it.

python benchmarks/checking.py
"""

import statistics
import subprocess
import sys
import time
import timeit
from functools import partial
from pathlib import Path

import mixlab

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from course.answers import PLAIN, STYLES, define, source

# The slowest way that students write it: a call to scipy for each fish.
PER_FISH = PLAIN.replace("import math", "import math\nfrom scipy.stats import norm").replace(
    "    return value\n", "    return norm.logpdf(x, mu, sd)\n"
)
KINDS = {
    "right": lambda style: source(style),
    "one mistake": lambda style: source(style, "early-stop"),
    "two mistakes": lambda style: source(style, "stale-loglik", "underflow"),
    "unknown mistake": lambda style: (
        source(style)
        + "\nright = fit_two_species\nfit_two_species = lambda *a: [1.01 * v for v in right(*a)]"
    ),
}


def check_and_show(answer):
    mixlab.check(answer)._repr_html_()


def main():
    print(
        "| answer | " + " | ".join(f"{kind}, s" for kind in KINDS) + " |\n|---" + "|---:" * len(KINDS) + "|"
    )
    for name, style in (STYLES | {"scipy, fish by fish": PER_FISH}).items():
        calls = [partial(check_and_show, define(make(style))) for make in KINDS.values()]
        times = [statistics.median(timeit.repeat(call, number=1, repeat=3)) for call in calls]
        print(f"| {name} | " + " | ".join(f"{seconds:.2f}" for seconds in times) + " |")
    began = time.perf_counter()
    script = f"{source(PLAIN)}\nimport mixlab\nassert mixlab.check(fit_two_species).passed"
    subprocess.run([sys.executable, "-c", script], check=True)
    print(f"\nA first check in a new Python, with its imports: {time.perf_counter() - began:.2f} s.")


if __name__ == "__main__":
    main()
