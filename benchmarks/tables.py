"""Fitting several columns beside scikit-learn and mclust, each timed in its own language.

Usage: python benchmarks/tables.py [FOLDER with diabetes.csv and quakes.csv]
"""

import warnings
from functools import partial

import numpy as np
from measuring import REFERENCE, in_new_process, in_r, known_data, row, seconds, table
from sklearn.mixture import GaussianMixture

import mixlab


def groups(d, k):
    rng = np.random.default_rng(d + k)
    roots = np.eye(d) + rng.normal(0, 0.3 / d**0.5, (k, d, d))
    return mixlab.MultivariateMixture(
        np.full(k, 1 / k), rng.normal(0, 4.5 / d**0.5, (k, d)), roots @ roots.mT
    )


def twenty_rounds(k=3):
    table("rows", "columns", "mixlab, ms", "× scikit-learn", "× mclust")
    for d in 2, 5, 20:
        for n in 2_500, 100_000:
            truth, repeats = groups(d, k), max(2, 100_000 // n)
            x = truth.sample(n, seed=n)
            start = mixlab.MultivariateMixture(truth.weights, truth.means + 0.3, [1.5**2 * np.eye(d)] * k)
            peer = GaussianMixture(
                k,
                init_params="random_from_data",  # its cheapest; the start below replaces it
                weights_init=start.weights,
                means_init=start.means,
                precisions_init=np.linalg.inv(start.covariances),
                max_iter=20,
                tol=0,
            )
            own = seconds(partial(mixlab.fit, x, start=start, rounds=20), repeats)
            peers = seconds(partial(peer.fit, x), repeats), in_r("meVVV", x, k, repeats, start.means)[0]
            row(f"{n:,}", d, f"{own * 1000:.1f}", *(f"{time / own:.1f}" for time in peers))


def default_fits():
    fits, times, reached = 0, np.zeros(3), np.zeros(3, int)
    for best in REFERENCE["multivariate_fits"]:
        if (data := known_data(best["file"])) is not None:
            x, k = data[best["columns"]].dropna().to_numpy(float), best["k"]
            peer = GaussianMixture(k, n_init=10, tol=1e-8, max_iter=10_000, random_state=0)
            r_time, _, r_loglik = in_r("Mclust", x, k, 3)
            times += seconds(partial(mixlab.fit, x, k), 3), seconds(partial(peer.fit, x), 3), r_time
            logliks = mixlab.fit(x, k).loglik, peer.score(x) * len(x), r_loglik
            reached += np.array(logliks) > best["loglik"] - 0.01
            fits += 1
    table(f"{fits} default fits", "seconds", "reach the best known maximum")
    for name, time, count in zip(("mixlab", "scikit-learn", "mclust"), times, reached, strict=True):
        row(name, f"{time:.2f}", count)


def growth(d=3, k=4):
    table("rows", "mixlab, s", "MB above the data", "× scikit-learn", "log-likelihood above its")
    for n in 100_000, 1_000_000:
        x, peer = groups(d, k).sample(n, seed=1), GaussianMixture(k, random_state=0)
        time, memory = min(tuple(in_new_process(x, k)) for _ in range(3))
        ratio = seconds(partial(peer.fit, x), 3) / time
        row(
            f"{n:,}",
            f"{time:.2f}",
            f"{memory:.0f}",
            f"{ratio:.1f}",
            f"{mixlab.fit(x, k).loglik - peer.score(x) * n:.0f}",
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn warns that 20 rounds have not converged
    twenty_rounds()
    default_fits()
    growth()
