"""The explorer without widgets: its timeline, stories, panels and words."""

import re

import numpy as np
import pytest
from known import FAITHFUL, flat, loglik, of_two
from pytest import approx
from scipy.stats import norm
from sklearn.cluster import KMeans

from mixlab import Mixture, fit
from mixlab.explorer import stories, words
from mixlab.explorer.picture import Picture
from mixlab.explorer.stories import STORIES, opening

MAXIMUM = FAITHFUL["maximum"]["loglik"]


def drawn(state):
    picture = Picture(state)
    picture.svg(state)
    return picture.panels


def plain(html):
    return re.sub("<.*?>", "", html)


def test_the_e_step_recolours_and_the_m_step_moves():
    def looks(position):
        histogram, shares, _ = drawn(stories.walkthrough().at(position))
        colours = np.r_[histogram.bars.layers[0].get_xy()[:, 1], shares.curves.lines[0].get_ydata()]
        return histogram.curves.total.get_ydata().tolist(), colours.tolist()

    (curves2, colours2), (curves3, colours3), (curves4, colours4) = map(looks, (2, 3, 4))
    assert curves2 == curves3 != curves4
    assert colours2 != colours3 == colours4


@pytest.mark.parametrize("n", [272, 100_000])
def test_each_bar_is_split_by_responsibility(guess, n):
    x = guess.sample(n, seed=1)
    bars = drawn(opening(x, start=guess).at(1))[0].bars
    first = norm.pdf(x, 55, 5) / (norm.pdf(x, 55, 5) + norm.pdf(x, 80, 5))
    edges = np.unique(bars.x)
    expected = np.histogram(x, edges, weights=first)[0] / n / np.diff(edges)
    assert bars.layers[0].get_xy()[: len(bars.x) : 2, 1] == approx(expected, abs=1e-6)


def test_the_axes_stay_still_through_a_run():
    state = stories.bad_start().but(bound=True, surface=True)
    picture = Picture(state)
    layers = [picture.layers(state.at(position)) for position in range(12)]
    assert len({still for still, _ in layers}) == 1 and len({moving for _, moving in layers}) == 12


def test_the_bound_touches_lies_below_and_peaks_at_the_new_parameters():
    state = stories.bad_start().but(bound=True).at(5)
    panel = drawn(state)[3]
    t, above, below = panel.T, panel.loglik.get_ydata(), panel.bound.get_ydata()
    assert (below <= above + 1e-9).all() and np.interp(0, t, below) == approx(0, abs=1e-9)
    assert t[below.argmax()] == approx(1)
    assert panel.gain.get_text() == f"gain {state.run.logliks[3] - state.run.logliks[2]:.2g}"


def test_the_surface_is_the_loglik_over_two_means(waits, guess):
    from mixlab.explorer.slices import over_means

    heights = over_means(stories.walkthrough().source.values, guess, (0, 1), np.array([50.0, 60, 85]))
    assert heights[2, 0] == approx(loglik(waits, [0.5, 0.5], [50, 85], [5, 5]))
    path = drawn(stories.walkthrough().but(surface=True).at(2))[3].so_far.get_xydata()
    assert path[-1] == approx(FAITHFUL["em_rounds_from_guess"]["1"]["means"])


def test_the_formulas_hold_the_right_numbers():
    state = stories.walkthrough().but(picked=67)
    one, two = norm.pdf(67, [55, 80], 5)
    assert f"0.500 × {one:.3g} / {(one + two) / 2:.3g} = {one / (one + two):.3f}" in plain(
        words.formula(state.at(1))
    )
    assert f"{two / (one + two):.3f}" in words.bayes_rule(state.at(1))
    sums = re.findall(r"([\d.]+)/([\d.]+)\)? = ([\d.]+)", plain(words.formula(state.at(2))))
    (w, mean, variance), shown = np.divide(*np.array(sums, float).T[:2]), [row[2] for row in sums]
    assert shown == ["0.368", "54.81", "5.97"] == [f"{w:.3f}", f"{mean:.2f}", f"{variance**0.5:.2f}"]
    assert "<mark>0.368↓" in words.numbers(state.at(2)) and "<mark>" not in words.numbers(state.at(3))


def test_bayes_rule_is_shown_where_densities_underflow(guess):
    state = opening([50, 80, 780], start=guess).but(picked=780)
    assert f"e{np.floor(norm.logpdf(780, 80, 5) / np.log(10)):.0f}" in words.bayes_rule(state)


def test_hard_assignment_is_k_means(waits):
    run = stories.bad_start().rerun(hard=True).run
    peer = KMeans(2, init=run.start.means[:, None] + 1e-9, tol=0).fit(waits.to_frame())
    assert run.history[-1].mixture.means == approx(peer.cluster_centers_.ravel())


def test_equal_spreads_reach_the_known_fit():
    run = stories.walkthrough().rerun(equal=True).run
    assert flat(run.history[-1].mixture) == approx(of_two(FAITHFUL["equal_sds"]), abs=1e-3)


def test_an_emptied_component_ends_the_run_with_a_message(waits):
    state = opening(waits, start=Mixture([0.5, 0.5], [70, 1e6], [9, 1]))
    assert state.last == 0 and "No data is left for component 2" in words.narration(state)


def test_story_walkthrough():
    logliks = stories.walkthrough().run.logliks
    assert logliks[-1] == approx(MAXIMUM, abs=1e-6)
    assert logliks[1] - logliks[0] > 0.98 * (logliks[-1] - logliks[0])


def test_story_bad_start():
    run = stories.bad_start().run
    assert run.start.means.max() < 66 and run.logliks[-1] == approx(MAXIMUM, abs=1e-6)


def test_story_slow_crawl():
    run = stories.slow_crawl().run
    assert run.rounds > 300 and not run.failure
    assert run.logliks[-1] - run.logliks[20] < 0.02 * (run.logliks[-1] - run.logliks[0])
    assert run.history[-1].mixture.weights[0] - run.history[20].mixture.weights[0] > 0.3


def test_story_local_maximum():
    state = stories.local_maximum()
    assert not state.run.warnings(state.run.rounds)
    assert state.pinned.logliks[-1] == approx(-769.615161, abs=1e-4)
    assert state.run.logliks[-1] < state.pinned.logliks[-1] - 5


def test_story_collapse():
    run = stories.collapse().run
    assert run.source.values.counts[run.source.values.x == 4] == 53
    assert not run.warnings(0) and "Component 2 has collapsed at 4:" in run.warnings(run.rounds)[0]


def test_story_identical_starts():
    state = stories.identical_starts()
    assert "identical" in state.run.warnings(state.run.rounds)[0]
    assert state.with_parameter("means", 55).run.logliks[-1] == approx(MAXIMUM, abs=1e-6)


def test_story_far_outlier():
    end, clean = stories.far_outlier().run.history[-1].mixture, FAITHFUL["maximum"]
    assert end.sds[1] / clean["sds"][1] == approx(2, abs=0.05) and clean["means"][0] - end.means[0] > 2


def test_a_story_is_found_by_any_spelling():
    assert opening(story="SLOW-crawl").story == STORIES["Slow crawl"]().story
    with pytest.raises(ValueError, match="Choose one of: Walkthrough"):
        opening(story="fast crawl")


@pytest.mark.parametrize(
    ("x", "k", "message"),
    [
        (np.zeros(1_000_001), 2, "1,000,000"),
        (range(9), 7, "limit is 6"),
        ([1, 1], 1, "one distinct"),
        ([1, 2], 3, "3 distinct"),
    ],
)
def test_the_limits(x, k, message):
    with pytest.raises(ValueError, match=message):
        opening(x, k)


def test_very_long_data_is_stepped_on_a_summary_that_says_so(guess):
    x = Mixture([0.36, 0.64], [55, 80], [6, 6]).sample(200_000, seed=1)
    state, exact = opening(x, start=guess).at(6), fit(x, start=guess, rounds=3)
    assert flat(state.mixture) == approx(flat(exact.mixture), abs=1e-5)
    assert state.loglik == approx(exact.loglik, abs=0.01) and "Approximate" in words.numbers(state)
