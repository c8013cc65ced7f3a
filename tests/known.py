"""Right answers from elsewhere, and the data that they are for."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

ROOT = Path(__file__).parents[1]
REFERENCE = json.loads((ROOT / "tests/reference.json").read_text())
FAITHFUL = REFERENCE["faithful_waiting"]


def data(name):
    for folder in ROOT / "src/mixlab/data", ROOT.parent / "shared/data":
        if (folder / name).exists():
            return pd.read_csv(folder / name)
    pytest.skip(f"{name} may not be bundled, and there is no shared/data beside the checkout")


def flat(mixture):
    return np.r_[mixture.weights, mixture.means, mixture.sds]


def of_two(known):
    return np.r_[known["weight1"], 1 - known["weight1"], known["means"], known["sds"]]


def loglik(x, weights, means, sds):
    """By scipy alone."""
    return logsumexp(norm.logpdf(np.asarray(x)[:, None], means, sds), b=weights, axis=1).sum()
