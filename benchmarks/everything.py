"""Every other function, control and command, on a small and a large input. Seconds, one run each."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import mixlab
from mixlab.explorer.export import export
from mixlab.explorer.view import Explorer

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from driving import MIXLAB, chromium, served

TRUTH = mixlab.Mixture([0.25, 0.6, 0.15], [120, 170, 260], [11, 19, 30])
START = mixlab.Mixture([1 / 3] * 3, [100, 180, 240], [20] * 3)


def seconds(work, *arguments, **keywords):
    began = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - began


def drawn(plot, *arguments):
    figure = Figure()
    plot(*arguments, ax=figure.add_subplot())
    figure.savefig(tempfile.TemporaryFile())  # noqa: SIM115


def command(*words):
    return seconds(subprocess.run, [*MIXLAB, *map(str, words)], check=True, capture_output=True)


def first_picture(browser, *words):
    began = time.perf_counter()
    with served("dashboard", *words) as server, browser.new_page() as page:
        page.goto(server.url)
        page.get_by_role("slider", name="Round").wait_for()
        return time.perf_counter() - began


def timings(n, folder, browser):
    x, file = TRUTH.sample(n, seed=n), folder / "x.csv"
    pd.DataFrame({"x": x}).to_csv(file, index=False)
    result, view = mixlab.fit(x, 3), mixlab.explore(x, start=START)
    counts, edges = np.histogram(x, 40)
    changes = {
        "step": lambda state: state.at(5),
        "move a mean": lambda state: state.with_parameter("means", 110),
        "change the bins": lambda state: state.but(bins=50),
        "show both optional panels": lambda state: state.but(bound=True, surface=True),
        "six components": lambda state: state.with_components(6),
    }
    return {
        "`fit(x, 3)`": seconds(mixlab.fit, x, 3),
        "`fit(x)`, choosing k": seconds(mixlab.fit, x),
        "`fit` from a start": seconds(mixlab.fit, x, start=START),
        "`fit`, direct": seconds(mixlab.fit, x, start=START, method="direct"),
        "`fit`, proportional sds": seconds(mixlab.fit, x, 3, sds="proportional"),
        "`fit_grouped`, 40 bins": seconds(mixlab.fit_grouped, edges, counts, 3),
        "`standard_errors`": seconds(result.standard_errors),
        "`bootstrap`": seconds(result.bootstrap),
        "`fit_two_species`, 40 rounds": seconds(mixlab.fit_two_species, x, (0.5, 120, 20, 200, 20), 40, 1),
        "`read_column`": seconds(mixlab.read_column, file),
        "`pandas.read_csv`, for comparison": seconds(pd.read_csv, file),
        "`plots.fit`": seconds(drawn, mixlab.plots.fit, x, result),
        "`plots.kde`": seconds(drawn, mixlab.plots.kde, x),
        "`plots.responsibilities`": seconds(drawn, mixlab.plots.responsibilities, x, result),
        "`explore`": seconds(mixlab.explore, x, start=START),
        **{f"save as {kind}": seconds(export, view.state, kind) for kind in ("png", "html", "gif")},
        **{f"explorer: {name}": seconds(Explorer.change, view, change) for name, change in changes.items()},
        "`mixlab --help`": command("--help"),
        "`mixlab fit -k 3`": command("fit", file, "-k", 3),
        "the same, with every output": command(
            "fit", file, "-k", 3, "--json", "--plot", folder / "x.png", "--responsibilities", folder / "r.csv"
        ),
        "`mixlab export` to HTML": command("export", folder / "x.html", file, "-k", 3),
        "`mixlab dashboard`, to the first picture": first_picture(browser, file, "-k", 3),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chromium() as chrome:
        timings(100, Path(scratch), chrome)  # loads the libraries
        small, large = (timings(n, Path(scratch), chrome) for n in (700, 1_000_000))
    print("| seconds | 700 values | 1,000,000 values |\n|---|---|---|")
    for name in small:
        print(f"| {name} | {small[name]:.3f} | {large[name]:.2f} |")
