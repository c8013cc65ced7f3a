"""Fits to several columns."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import REFERENCE, data
from pytest import approx
from scipy.stats import multivariate_normal

import mixlab
from mixlab import InputError, MultivariateMixture
from mixlab.fitting import contest
from mixlab.fitting.rows import Rows

BOTH = mixlab.datasets.faithful()
RULES = "full", "diagonal", "spherical", "tied"


@pytest.mark.parametrize("known", REFERENCE["multivariate_fits"], ids=lambda fit: "{file} {k}".format(**fit))
def test_the_best_known_fits_in_any_units(known):
    x = data(known["file"])[known["columns"]].dropna()
    result = mixlab.fit(x, known["k"])
    assert result.loglik > known["loglik"] - 0.01 and not result.warnings
    if known["file"] == "quakes.csv":  # this has a higher maximum, in which the small group holds 76 quakes
        assert result.mixture.weights.min() > 0.07
    else:
        assert result.mixture.means == approx(np.array(known["means"]), rel=1e-3)
    units = np.array([-1e-9, 1e6, 2.54, 1, 60])[: x.shape[1]]
    other = mixlab.fit((x + 1000) * units, known["k"], seed=1)
    assert other.loglik + len(x) * np.log(abs(units)).sum() == approx(result.loglik, abs=0.01)


def test_the_crabs_part_into_their_species():
    crabs = mixlab.datasets.crabs()
    x = crabs.select_dtypes("number")
    assigned = mixlab.fit(x, 2).mixture.responsibilities(x).argmax(axis=1)
    assert sorted(pd.crosstab(crabs["sp"], assigned).to_numpy().ravel()) == [0, 0, 100, 100]


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_on_old_faithful(rule):
    result = mixlab.fit(BOTH, 2, covariance=rule)
    assert result.loglik == approx(REFERENCE["faithful_covariances"][rule], abs=0.01)
    assert result.mixture.covariances.shape == (2, 2, 2) and f"covariances are {rule}" in str(result)
    assert result.mixture == mixlab.fit(BOTH, 2, covariance=rule).mixture


def test_rounding_cannot_free_a_covariance_from_its_rule():
    x = np.c_[
        BOTH.eruptions, (BOTH.waiting / 60).round()
    ]  # the step in the second column is wider than any sd
    result = mixlab.fit(x, 2, covariance="spherical")
    diagonal = mixlab.fit(x, 2, covariance="diagonal")
    assert result.mixture.sds.max() < 1 and result.rounded_loglik < diagonal.rounded_loglik - 5


def test_one_column_of_a_table_is_fitted_as_a_column(waits):
    assert mixlab.fit(BOTH[["waiting"]], 2).mixture == mixlab.fit(waits, 2).mixture
    assert mixlab.fit(waits, 2, covariance="tied").mixture == mixlab.fit(waits, 2, sds="equal").mixture


@pytest.mark.parametrize(
    ("k", "draw"),
    [
        (1, lambda rng: rng.normal(size=(80, 3))),
        (1, lambda rng: np.r_[rng.normal(size=(80, 2)), np.outer([-1, -0.4, 0.3, 0.9], [1, 0.5])]),
        (1, lambda rng: (rng.normal(size=(1000, 2)) @ [[1, 0.6], [0, 0.8]] + rng.random(2)).round()),
        (2, lambda rng: np.r_[rng.normal(5, 0.3, (200, 2)), rng.normal(14, 3, (800, 2))].round()),
        (2, lambda rng: np.c_[np.r_[np.zeros(100), rng.normal(1, 2, 400)], rng.normal(size=500)].round(2)),
        (2, lambda rng: np.r_[rng.normal(size=(200, 2)), rng.normal(9, 1, (6, 2))]),
    ],
    ids=[
        "one normal",
        "four on a line",
        "rounded",
        "narrow and rounded",
        "zeros in a column",
        "six far away",
    ],
)
def test_the_right_k(k, draw):
    assert [mixlab.fit(draw(np.random.default_rng(seed))).mixture.k for seed in range(1, 3)] == [k, k]


def test_a_collapse_onto_a_line_is_held_and_named():
    x = np.r_[np.random.default_rng(0).normal(size=(60, 2)), [[4, 4], [5, 5], [6, 6]]]
    result = mixlab.fit(x, start=MultivariateMixture([0.9, 0.1], [[0, 0], [5, 5]], [np.eye(2)] * 2))
    assert result.converged and result.collapsed == (1,) and "collapsed onto a line" in str(result)


def test_a_small_far_group_is_found_in_a_long_table():
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(size=(60_000, 3)), rng.normal(3, 1, (40_000, 3)), rng.normal(-9, 0.5, (30, 3))]
    result = mixlab.fit(x, 3)
    assert result.mixture.weights * len(x) == approx([30, 60_000, 40_000], rel=0.01) and not result.warnings
    assert result.loglik == approx(result.mixture.loglik(x))


def test_a_small_group_amid_the_others_is_found_in_a_long_table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60_000, 2)) + np.array([[0, 0], [5, 0], [0, 5]])[rng.integers(3, size=60_000)]
    x = np.r_[x, rng.normal(2.5, 0.1, (60, 2))]
    for result in mixlab.fit(x), mixlab.fit(x[::-1], 4):
        assert result.mixture.k == 4 and result.mixture.weights.min() * len(x) == approx(60, abs=5)


@pytest.mark.parametrize("d", [2, 4])
def test_noise_in_a_short_table_seldom_passes_for_a_group(d):
    ks = [
        mixlab.choose_k(np.random.default_rng(seed).normal(size=(30, d)), [1, 2]).best.mixture.k
        for seed in range(10)
    ]
    assert ks.count(1) >= 8


def test_judging_maxima_a_few_at_a_time_changes_no_fit(monkeypatch):
    x = mixlab.datasets.iris().select_dtypes("number")
    together = mixlab.fit(x, 4)
    monkeypatch.setattr(contest, "JUDGED", 1)
    assert mixlab.fit(x, 4).loglik == approx(together.loglik, abs=1e-6)


def test_maxima_found_on_a_sample_are_settled_on_all_of_a_short_table():
    x = np.random.default_rng(1).gamma(3, size=(2000, 2))
    best = -7529.8956  # of 40 starts of scikit-learn
    assert mixlab.fit(x, 3, covariance="spherical").loglik == approx(best, abs=1e-3)


@pytest.mark.parametrize(("weight", "sd"), [(0.1, 0.2), (0.01, 0.3), (0.001, 0.03)])
def test_a_narrow_group_in_a_long_table_is_no_chance(weight, sd):
    truth = MultivariateMixture([1 - weight, weight], [[0, 0], [0.3, 0]], [np.eye(2), sd**2 * np.eye(2)])
    assert mixlab.fit(truth.sample(200_000, seed=1), start=truth).spurious == ()


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_groups_that_a_small_sample_hides_are_found(seed):
    """The last is narrow, holds a fiftieth of the rows, and may lie within another."""
    rng = np.random.default_rng(seed)
    roots = (np.eye(3) + rng.normal(0, 0.3, (4, 3, 3))) * np.array([1, 1, 1, 0.3])[:, None, None]
    truth = MultivariateMixture([0.45, 0.38, 0.15, 0.02], rng.normal(0, 1.2, (4, 3)), roots @ roots.mT)
    x = truth.sample(50_000, seed=seed)
    best = mixlab.fit(x, start=truth).loglik
    for result in mixlab.fit(x), mixlab.fit(x, 4):
        assert result.loglik == approx(best, abs=0.1) and not result.warnings


def test_the_score_of_a_pile_in_a_long_table_does_not_depend_on_its_sample():
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(size=(57_000, 2)), np.ones((3000, 2))]
    start = MultivariateMixture([0.95, 0.05], [[0, 0], [1, 1]], [np.eye(2), 1e-6 * np.eye(2)])
    scores = [mixlab.fit(rng.permutation(x), start=start).rounded_loglik for _ in range(3)]
    cell = Rows.of(x).resolution.prod()
    broad = multivariate_normal(x[:57_000].mean(axis=0), np.cov(x[:57_000].T)).logpdf(x[:57_000]).sum()
    assert scores == approx([broad + 57_000 * np.log(0.95) + 3000 * np.log(0.05 / cell)] * 3, abs=2)


def test_a_long_table_shows_the_step_of_each_column():
    i = np.arange(240_000)
    rare = np.where(i == 7, 0.5, 0)
    assert Rows.of(np.c_[i % 600, i // 600 * 0.25, rare]).resolution == approx([1, 0.25, 0.5])


def test_one_wild_row_or_a_diagonal_rule_is_no_reason_to_refuse_columns():
    result = mixlab.fit(np.r_[BOTH, [[99999999, 99999999]]], 3)
    assert result.collapsed == (2,) and result.mixture.means[:2, 1] == approx([54.479, 79.968], abs=1e-3)
    assert mixlab.fit(BOTH.assign(copy=BOTH.waiting), 2, covariance="diagonal").converged


def test_counts_stand_for_repeated_rows():
    counts = np.arange(len(BOTH)) % 3
    assert mixlab.fit(BOTH, 2, counts=counts).loglik == approx(
        mixlab.fit(BOTH.loc[BOTH.index.repeat(counts)], 2).loglik
    )


def test_the_bootstrap_gives_the_textbook_errors():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)) @ [[2, 1], [0, 1]], columns=["a", "b"])
    resampled, (aa, ab, _, bb) = mixlab.fit(x, 1).bootstrap(1000), x.cov().to_numpy().ravel()
    assert resampled.means[0] == approx(np.sqrt([aa / 500, bb / 500]), rel=0.1)
    table = resampled.intervals()
    assert table.loc["covariance 1: a, b", "standard error"] == approx(
        np.sqrt((aa * bb + ab**2) / 500), rel=0.15
    )
    assert len(table) == 6 and table.loc["variance 1: a", "low"] < aa < table.loc["variance 1: a", "high"]


@pytest.mark.parametrize(
    ("x", "keywords", "message"),
    [
        (BOTH.assign(site=3), {}, "3 in column 'site'. A constant column"),
        (BOTH.assign(hours=BOTH.waiting / 60), {}, "Of columns 'waiting', 'hours', one is a copy"),
        (BOTH.assign(hours=(BOTH.waiting / 60).round(2)), {}, "Of columns 'waiting', 'hours', one is a copy"),
        (BOTH.assign(cycle=BOTH.sum(axis=1)), {}, "'eruptions', 'waiting', 'cycle'.*Leave one"),
        (BOTH.assign(name="geyser"), {}, "text.*column 'name'"),
        (BOTH.mask(BOTH == 43), {}, "1 missing.*column 'waiting', at row 264.*dropna"),
        (BOTH.set_axis(["a", "a"], axis=1), {}, "Two columns are called 'a'"),
        (BOTH[:5], {}, "too few rows: 5.*needs 6"),
        (BOTH.to_numpy().T, {}, "transposed"),
        ([[1, 2], [3], [4, 5]], {}, "different lengths"),
        (np.broadcast_to(1.0, (200, 101)), {}, "limit is 100"),
        (np.broadcast_to(1.0, (30_000_000, 2)), {}, "limit is 50,000,000"),
        (BOTH, {"covariance": "diag"}, "one of 'full', 'diagonal'"),
        (BOTH, {"sds": "equal"}, "for one column"),
        (BOTH, {"method": "direct"}, "for one column"),
        (BOTH, {"floor": [1, 2, 3]}, "one for each of the 2 columns"),
        (BOTH, {"start": MultivariateMixture([0.5] * 2, np.eye(2, 3), [np.eye(3)] * 2)}, "mixture is for 3"),
        (
            BOTH,
            {"start": MultivariateMixture([0.5] * 2, [[3, 70], [0, 1e6]], [np.eye(2)] * 2)},
            "component 2",
        ),
    ],
)
def test_a_bad_table_is_named(x, keywords, message):
    with pytest.raises(InputError, match=message):
        mixlab.fit(x, 2, **keywords)


def test_the_hessian_is_for_one_column():
    with pytest.raises(InputError, match="use bootstrap"):
        mixlab.fit(BOTH, 2).standard_errors()


@given(st.integers(0, 10**6), st.sampled_from(RULES))
def test_an_awkward_table_gives_a_fit_or_a_message(seed, rule):
    rng = np.random.default_rng(seed)
    n, d, k = rng.integers(4, 40), rng.integers(2, 5), rng.integers(1, 4)
    x = rng.standard_t(rng.choice([0.5, 9]), (n, d)).round(rng.choice([0, 9])) * 10.0 ** rng.integers(
        -20, 20, d
    )
    try:
        result = mixlab.fit(x, k, covariance=rule)
    except InputError as error:
        assert any(cause in str(error) for cause in ("too few rows", "constant", "copy"))
    else:
        assert np.isfinite(result.bic) and result.mixture.loglik(x) == approx(result.loglik)
        assert "Log-likelihood" in str(result)
