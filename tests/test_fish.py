import mpmath as mp
import pytest
from known import REFERENCE
from pytest import approx

import mixlab


@mp.workdps(30)
def extended(lengths, start, rounds, floor):
    """The homework as it is worded, on densities: mpmath's exponents have no limit."""
    xs, (w, mu1, sd1, mu2, sd2) = list(map(mp.mpf, lengths)), map(mp.mpf, start)

    def refit(shares):
        total = mp.fsum(shares)
        mean = mp.fdot(shares, xs) / total
        return (
            total / len(xs),
            mean,
            max(mp.sqrt(mp.fdot(shares, [(x - mean) ** 2 for x in xs]) / total), floor),
        )

    for done in range(rounds + 1):
        pairs = [(w * mp.npdf(x, mu1, sd1), (1 - w) * mp.npdf(x, mu2, sd2)) for x in xs]
        if done < rounds:
            w, mu1, sd1 = refit([a / (a + b) for a, b in pairs])
            _, mu2, sd2 = refit([b / (a + b) for a, b in pairs])
    return [float(v) for v in (w, mu1, sd1, mu2, sd2, mp.fsum(mp.log(a + b) for a, b in pairs))]


@pytest.mark.parametrize("example", REFERENCE["two_species"])
def test_the_worked_examples(example):
    result = mixlab.fit_two_species(*(example[name] for name in ("lengths", "start", "rounds", "floor")))
    assert type(result) is tuple and {type(value) for value in result} == {float}
    assert result == approx(example["result"], abs=1e-9)


@pytest.mark.parametrize(
    ("shift", "far", "start"),
    [
        (0, [1e6, -1e6, 1e6 + 3], (0.3, 22, 3, 37, 6)),
        (0, [1e6], (0.6, 37, 4, 22, 5)),
        (1e6, [], (0.3, 1e6 + 22, 3, 1e6 + 37, 6)),
    ],
)
def test_3000_lengths_with_readings_a_million_away(shift, far, start):
    lengths = [length + shift for length in mixlab.lake_catch(3000 - len(far), seed=1)] + far
    assert mixlab.fit_two_species(lengths, start, 6, 0.05) == approx(
        extended(lengths, start, 6, 0.05), abs=1e-6, rel=0
    )


def test_zero_rounds_return_the_start_even_below_the_floor():
    start = (0.3, 5.0, 0.01, 1.0, 2.0)
    assert mixlab.fit_two_species([1, 5], start, 0, 1) == (*start, approx(extended([1, 5], start, 0, 1)[5]))


@pytest.mark.parametrize(
    ("start", "rounds", "floor", "message"),
    [
        ((0.5, 1, 1, 2, 1), -1, 0.1, "rounds is negative"),
        ((0.5, 1, 1, 2, 1), 1.5, 0.1, "whole number"),
        ((0.5, 1, 1, 2, 1), 1, 0, "floor must be a positive"),
        ((0.5, 1, 1, 2), 1, 0.1, "Pass five"),
        ((1.2, 1, 1, 2, 1), 1, 0.1, "weight"),
        ((0.5, 1, 1, 1e6, 1), 1, 0.1, "component 2"),
    ],
)
def test_bad_input_is_named(start, rounds, floor, message):
    with pytest.raises(ValueError, match=message):
        mixlab.fit_two_species([1, 2, 3], start, rounds, floor)


def test_a_catch_is_repeatable_and_holds_the_two_species():
    catch = mixlab.lake_catch(5000, 1)
    assert catch == mixlab.lake_catch(5000, 1) != mixlab.lake_catch(5000, 2)
    assert {type(length) for length in catch} == {float}
    assert mixlab.fit(catch, 2).mixture.means == approx([24, 36], abs=0.5)
