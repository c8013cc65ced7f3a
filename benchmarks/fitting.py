"""Fitting beside scikit-learn, mclust and mixtools, each timed in its own language as the best of a few runs.

Needs Rscript with mclust and mixtools (Debian: r-cran-mclust, r-cran-mixtools).
Usage: python benchmarks/fitting.py [FOLDER with enzyme.csv, stamps.csv and snapper.csv]
"""

import json
import subprocess
import sys
import tempfile
import timeit
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

import mixlab

ROOT = Path(__file__).parents[1]
R = subprocess.Popen(["Rscript", ROOT / "benchmarks/fitting.R"], stdin=-1, stdout=-1, text=True, bufsize=1)
MEMORY = """
import sys, time, numpy, mixlab.fitting.api
def megabytes(field):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if field in line) / 1024
before = megabytes("VmRSS")
x = numpy.fromfile(sys.argv[1])
began = time.perf_counter()
mixlab.fit(x, int(sys.argv[2]))
print(time.perf_counter() - began, megabytes("VmHWM") - before)
"""


def seconds(work, repeats):
    return min(timeit.repeat(work, number=1, repeat=repeats))


def in_r(task, x, k, repeats, means=()):
    with tempfile.NamedTemporaryFile() as file:
        np.asarray(x, float).tofile(file.name)
        print(task, file.name, k, repeats, *means, sep="\t", file=R.stdin)
        return float(R.stdout.readline())


def simulated(n, k):
    return mixlab.Mixture(np.full(k, 1 / k), 3 * np.arange(k), np.linspace(0.8, 1.3, k)).sample(n, seed=n + k)


def table(*heads):
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def forty_rounds():
    table("values", "k", "mixlab, ms", "× scikit-learn", "× its fastest type", "× mclust", "× mixtools")
    for n in 300, 2_500, 10_000, 100_000, 1_000_000:
        for k in 2, 3, 5:
            x, repeats = simulated(n, k), max(2, min(15, 400_000 // n))
            start = mixlab.Mixture(np.full(k, 1 / k), 3 * np.arange(k) + 0.7, np.full(k, 1.5))
            peer = partial(
                GaussianMixture,
                k,
                init_params="random_from_data",  # its cheapest; the start below replaces it
                weights_init=start.weights,
                means_init=start.means[:, None],
                max_iter=40,
                tol=0,
            )
            own = seconds(partial(mixlab.fit, x, start=start, rounds=40), repeats)
            types = {"full": start.sds[:, None, None] ** -2, "spherical": start.sds**-2}
            models = [peer(covariance_type=name, precisions_init=given) for name, given in types.items()]
            peers = [seconds(partial(model.fit, x[:, None]), repeats) for model in models]
            peers += [in_r(task, x, k, repeats, start.means) for task in ("meV", "normalmixEM")]
            row(f"{n:,}", k, f"{own * 1000:.1f}", *(f"{time / own:.1f}" for time in peers))


def default_fits(folders):
    fits, times, reached = 0, np.zeros(2), np.zeros(2, int)
    for best in json.loads((ROOT / "tests/reference.json").read_text())["best_fits"]:
        for path in [folder / best["file"] for folder in folders if (folder / best["file"]).exists()][:1]:
            x, k = pd.read_csv(path)[[best["column"]]].to_numpy(float), best["k"]
            peer = GaussianMixture(k, n_init=10, tol=1e-8, max_iter=10_000, random_state=0)
            times += seconds(partial(mixlab.fit, x, k), 3), seconds(partial(peer.fit, x), 3)
            reached += np.array([mixlab.fit(x, k).loglik, peer.score(x) * len(x)]) > best["loglik"] - 0.01
            fits += 1
    table(f"{fits} default fits", "seconds", "reach the best maximum")
    row("mixlab", f"{times[0]:.2f}", reached[0])
    row("scikit-learn", f"{times[1]:.2f} ({times[1] / times[0]:.1f}×)", reached[1])


def bootstraps():
    table("1,000 bootstrap refits", "k", "mixlab, ms", "× MclustBootstrap")
    for name, x, k in [
        ("Old Faithful", mixlab.datasets.faithful().waiting, 2),
        ("galaxies", mixlab.datasets.galaxies().velocity, 3),
        ("acidity", mixlab.datasets.acidity().acidity, 2),
        ("1,000 untied values", simulated(1000, 2), 2),
        ("1,000 untied values", simulated(1000, 3), 3),
        ("20,000 untied values", simulated(20_000, 2), 2),
    ]:
        own = seconds(partial(mixlab.fit(x, k).bootstrap, 1000), 2)
        row(name, k, f"{own * 1000:.0f}", f"{in_r('bootstrap', x, k, 1) / own:.1f}")


def growth():
    table("default fit", "k", "seconds", "MB above the import")
    for k in 2, 5:
        for n in 100_000, 1_000_000, 10_000_000:
            with tempfile.NamedTemporaryFile() as file:
                simulated(n, k).tofile(file.name)
                time, memory = subprocess.check_output(
                    [sys.executable, "-c", MEMORY, file.name, str(k)]
                ).split()
            row(f"{n:,} values", k, f"{float(time):.2f}", f"{float(memory):.0f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn warns that 40 rounds have not converged
    with R:
        forty_rounds()
        default_fits([ROOT / "src/mixlab/data", *map(Path, sys.argv[1:])])
        bootstraps()
        growth()
