"""How often the default fit reaches the highest believable maximum that a much wider search finds.

The wide search is written apart from mixlab's: plain EM, no summary, 1,500 random starts of 300
rounds, the best then run to convergence. The two share the rule for what is believable.

Usage: python benchmarks/search.py [SEED]
"""

import sys

import numpy as np
from sklearn import datasets

import mixlab
from mixlab.fitting.faults import spurious


def wide_search(result, rng, starts=1500, rounds=300):
    x, counts, k = result.data.x, result.data.counts, result.mixture.k
    ends = []
    for _ in range(starts // 50):
        w = rng.dirichlet(np.full(k, 2), 50)[..., None]
        mu = rng.choice(x, (50, k, 1))
        sd = x.std() * np.exp(rng.uniform(-3.5, 0.3, (50, k, 1)))
        with np.errstate(all="ignore"):
            for _ in range(rounds):
                logs = np.log(w / sd / np.sqrt(2 * np.pi)) - ((x - mu) / sd) ** 2 / 2
                top = logs.max(1, keepdims=True)
                r = np.exp(logs - top)
                total = r.sum(1, keepdims=True)
                r *= counts / total
                size = r.sum(2, keepdims=True)
                w, mu = size / counts.sum(), (r @ x)[..., None] / size
                sd = np.sqrt((r * (x - mu) ** 2).sum(2, keepdims=True) / size).clip(result.rules.floor)
            logliks = (top + np.log(total))[:, 0] @ counts
        ends += [(logliks[i], w[i], mu[i], sd[i]) for i in np.flatnonzero(w.min(axis=(1, 2)) > 1e-6)]
    for _, *parameters in sorted(ends, key=lambda end: -end[0]):
        mixture = mixlab.Mixture(*parameters)
        if not spurious(result.data, result.rules, mixture):  # it may yet be on its way to a spike
            polished = mixlab.fit(x, counts=counts, start=mixture)
            if not polished.spurious:
                return polished.loglik, polished.mixture
    return -np.inf, None


def problems(rng):
    for load in datasets.load_iris, datasets.load_wine, datasets.load_diabetes, datasets.load_breast_cancer:
        table = load(as_frame=True).data
        for name in rng.permutation([name for name in table if table[name].nunique() > 15])[:4]:
            for k in 2, 3, 4:
                yield "public", f"{load.__name__[5:]}: {name}", table[name], k
    for _ in range(48):
        k, n = int(rng.integers(2, 6)), int(rng.choice([100, 300, 1000]))
        truth = mixlab.Mixture(
            rng.dirichlet(np.full(k, 2)), rng.uniform(0, 4 * k, k), np.exp(rng.uniform(-1.5, 0.7, k))
        )
        yield "simulated", f"n = {n}", truth.sample(n, rng.integers(1000)).round(rng.integers(1, 4)), k


if __name__ == "__main__":
    rng = np.random.default_rng(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
    gaps = {"public": [], "simulated": []}
    for kind, name, x, k in list(problems(rng)):
        result = mixlab.fit(x, k)
        loglik, mixture = wide_search(result, rng)
        gaps[kind].append(result.loglik - loglik)
        if result.loglik < loglik - 0.01:
            smallest = mixture.weights.min() * len(x)
            print(f"Missed {name}, k = {k}, by {loglik - result.loglik:.2f}; smallest group {smallest:.1f}")
    print("| data | fits | as high, within 0.01 | higher | lower |\n|---|---|---|---|---|")
    for kind, found in gaps.items():
        lower, same, higher = np.histogram(found, [-np.inf, -0.01, 0.01, np.inf])[0]
        print(f"| {kind} | {len(found)} | {same} | {higher} | {lower} |")
