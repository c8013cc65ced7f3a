from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import mixlab
from mixlab.fitting import quadratic
from mixlab.fitting.points import Points
from mixlab.fitting.rows import Rows
from mixlab.fitting.stacks import join, repeated, select


def groups(d, k, apart=2.0):
    rng = np.random.default_rng(d)
    roots = np.eye(d) + rng.normal(0, 0.2, (k, d, d))
    return mixlab.MultivariateMixture(np.full(k, 1 / k), rng.normal(0, apart, (k, d)), roots @ roots.mT)


def assert_one_round(x, counts, mixture, moments, loglik):
    """Against scipy's densities and numpy's weighted covariance, in each component's own sds."""
    parts = zip(*mixture.parameters, strict=True)
    log_joint = np.array([np.log(w) + multivariate_normal(mean, cov).logpdf(x) for w, mean, cov in parts])
    log_density = logsumexp(log_joint, axis=0)
    assert loglik == pytest.approx(counts @ log_density, rel=1e-11)
    for j, shares in enumerate(counts * np.exp(log_joint - log_density)):
        covariance = np.cov(x.T, aweights=shares, bias=True)
        sds = np.sqrt(covariance.diagonal())
        assert moments.weights[j] == pytest.approx(shares.sum() / counts.sum(), rel=1e-10)
        np.testing.assert_allclose(moments.means[j], np.average(x, 0, shares), rtol=1e-13, atol=1e-10)
        np.testing.assert_allclose((moments.covariances[j] - covariance) / np.outer(sds, sds), 0, atol=1e-9)


@pytest.mark.parametrize(("n", "d", "k"), [(50, 2, 2), (3000, 5, 3), (20_000, 3, 7), (900, 10, 2)])
@pytest.mark.parametrize("kept", [0, quadratic.KEPT])
def test_a_round_by_sufficient_statistics(monkeypatch, n, d, k, kept):
    monkeypatch.setattr(quadratic, "KEPT", kept)
    monkeypatch.delattr(Points, "e_step")
    mixture = groups(d, k)
    x, counts = mixture.sample(n, seed=1), 1.0 + np.arange(n) % 3
    assert_one_round(x, counts, mixture, *Rows.of(x, counts).e_step(mixture))


@pytest.mark.parametrize("apart", [30, 1e3, 1e6])
@pytest.mark.parametrize("wide", [False, True])
def test_narrow_groups_far_apart_keep_their_digits(apart, wide):
    """From a wide start, only the round's result is narrow."""
    truth = groups(2, 3, apart)
    x = truth.sample(600, seed=1)
    covariances = truth.covariances * ((0.03 * apart) ** 2 if wide else 1)
    start = mixlab.MultivariateMixture(truth.weights, truth.means, covariances)
    assert_one_round(x, np.ones(600), start, *Rows.of(x).e_step(start))


def test_a_thin_ellipse_through_the_centre_keeps_its_digits():
    along = np.r_[np.zeros(40), np.linspace(-2, 2, 9)]
    x = np.c_[along, along]
    thin = mixlab.MultivariateMixture([1], [[0, 0]], [[[1, 1 - 1e-9], [1 - 1e-9, 1]]])
    assert Rows.of(x).e_step(thin)[1] == pytest.approx(thin.loglik(x), abs=1e-10)


@pytest.mark.parametrize("resampled", [False, True])
def test_a_stack_may_hold_both_near_and_far_mixtures(resampled):
    far = groups(2, 2, 1e5)
    x = far.sample(400, seed=1)
    near = mixlab.MultivariateMixture(far.weights, far.means, far.covariances * 1e11)
    stack, data = join(repeated(near, 1), repeated(far, 1), repeated(near, 1)), Rows.of(x)
    counts = np.ones((3, 400))
    if resampled:
        counts = np.random.default_rng(0).multinomial(400, np.full(400, 1 / 400), 3).astype(float)
        data = replace(data, counts=counts)
    moments, logliks = data.e_step(stack)
    for i in range(3):
        assert_one_round(x, counts[i], select(stack, i), select(moments, i), logliks[i])
