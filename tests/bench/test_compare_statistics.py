"""compare's statistics: against counting, and on seeded times whose true ratio is known."""

import itertools
import math
import random

import pytest

from halolife_bench.compare import ratios, verdicts
from halolife_bench.compare.ratios import Times
from halolife_bench.compare.verdicts import Gate, Verdict

# Each scatters a time by about 2%.
NOISE = {
    "normal": lambda draw: draw.gauss(1, 0.02),
    "skewed": lambda draw: 1 + draw.expovariate(1 / 0.02),
    "outliers": lambda draw: draw.gauss(1, 0.02) * (3 if draw.random() < 0.05 else 1),
    "two speeds": lambda draw: draw.gauss(1, 0.001) * draw.choice((1, 1.04)),
}
REAL = {Verdict.SLOWER, Verdict.FASTER}


def studies(count, true_ratios, repeats, noise="skewed", paired=False, drift=0.0):
    """With drift, the machine's speed changes from pass to pass, for all points alike."""
    draw = random.Random(1)
    for _ in range(count):
        passes = [math.exp(draw.gauss(0, drift)) for _ in range(repeats)]
        yield [
            Times(*([f * p * NOISE[noise](draw) for p in passes] for f in (1, ratio)), paired)
            for ratio in true_ratios
        ]


def share(outcomes):
    outcomes = list(outcomes)
    return sum(outcomes) / len(outcomes)


def at_most(risk, count):
    """With three standard errors for the simulation's own chance."""
    return risk + 3 * math.sqrt(risk * (1 - risk) / count)


@pytest.mark.parametrize(("n", "m"), [(3, 3), (4, 4), (5, 5), (2, 9), (7, 4), (8, 8)])
def test_an_unpaired_interval_is_the_narrowest_that_keeps_its_risk(n, m):
    """All orders of the times of two equal sides are as likely, so the misses can be counted."""
    times = [2.0 ** (1.1**i) for i in range(n + m)]
    orders = [
        Times(a, [time for time in times if time not in a])
        for a in itertools.combinations(times, n)
    ]
    if 2 / len(orders) > 0.05:
        assert not any(order.interval() for order in orders)
        return
    below = [sum(b < a for a in order.a for b in order.b) for order in orders]
    missed = [k for k, order in zip(below, orders, strict=True) if order.interval().low > 1]
    assert len(missed) == sum(order.interval().high < 1 for order in orders)
    assert len(missed) / len(orders) <= 0.025 < share(k <= max(missed) + 1 for k in below)


@pytest.mark.parametrize(("pairs", "lowest"), [(6, 1), (8, 1), (9, 2), (12, 3), (20, 6), (100, 40)])
def test_a_paired_interval_has_the_ranks_of_the_sign_test(pairs, lowest):
    a = [10.0**-i for i in range(pairs)]
    times = Times(a, [time * (i + 1) for i, time in enumerate(a)], paired=True)
    assert times.interval() == pytest.approx((lowest, pairs + 1 - lowest))


def test_the_normal_curve_is_close_to_counting_and_never_bolder(monkeypatch):
    risks = 0.05, 0.002, 1e-5
    normal = [ratios._rank_sum_trim.__wrapped__(31, 40, risk) for risk in risks]
    monkeypatch.setattr(ratios, "MOST_COUNTED", 100)
    counted = [ratios._rank_sum_trim.__wrapped__(31, 40, risk) for risk in risks]
    assert all(0.9 * c < n <= c for n, c in zip(normal, counted, strict=True))


def test_the_ratio_of_pairs_is_their_median_and_swapping_the_sides_inverts_it():
    a, b = [1, 10, 100, 1000], [1.1, 12, 300, 500]
    assert Times(a, b, paired=True).ratio == pytest.approx(math.sqrt(1.1 * 1.2))
    for paired in (False, True):
        assert Times(a, b, paired).ratio * Times(b, a, paired).ratio == pytest.approx(1)


@pytest.mark.parametrize("noise", NOISE)
@pytest.mark.parametrize(
    ("points", "repeats", "paired", "drift"),
    [
        *((1, 5, False, 0), (24, 5, False, 0), (24, 10, False, 0)),
        *((1, 5, True, 0.02), (1, 9, True, 0.2), (24, 7, True, 0.02), (24, 10, True, 0.2)),
    ],
)
def test_equal_sides_are_called_different_in_one_study_of_twenty_at_most(
    noise, points, repeats, paired, drift
):
    count = 2000 if points == 1 else 300
    made = studies(count, [1] * points, repeats, noise, paired, drift)
    assert share(bool(REAL & set(verdicts.judge(study))) for study in made) < at_most(0.05, count)


def test_without_allowing_for_many_points_most_studies_would_raise_an_alarm():
    made = studies(200, [1] * 24, 10)
    assert share(Verdict.MAYBE_CHANCE in verdicts.judge(study) for study in made) > 0.5


@pytest.mark.parametrize("paired", [False, True])
def test_at_the_tolerance_a_gate_rarely_fails_and_just_beyond_it_rarely_passes(paired):
    made = studies(400, [1.05] * 8, 10, paired=paired)
    assert share(Gate.FAIL in verdicts.gate(study, 0.05) for study in made) < at_most(0.025, 400)
    made = studies(1000, [1, 1, 1.0501], 10, paired=paired)
    passed = (set(verdicts.gate(study, 0.05)) == {Gate.PASS} for study in made)
    assert share(passed) < at_most(0.025, 1000)


@pytest.mark.parametrize(
    ("slowed", "repeats", "paired", "noise", "power"),
    [
        (24, 5, False, "skewed", 0.9),
        (24, 5, True, "skewed", 0.9),
        (1, 10, False, "skewed", 0.9),
        (1, 10, True, "skewed", 0.9),
        (1, 20, True, "outliers", 0.9),
    ],
)
def test_a_tenth_more_time_is_found_among_24_points(slowed, repeats, paired, noise, power):
    made = studies(200, [1.1] * slowed + [1] * (24 - slowed), repeats, noise, paired)
    assert share(verdicts.judge(study)[0] is Verdict.SLOWER for study in made) > power


def test_pairs_see_through_a_drift_that_hides_the_difference_from_unpaired_runs():
    def found(paired):
        made = studies(200, [1.05], 10, paired=paired, drift=0.2)
        return share(verdicts.judge(study) == [Verdict.SLOWER] for study in made)

    assert found(paired=True) > 0.85
    assert found(paired=False) < 0.05


def test_with_fifteen_pairs_a_gate_decides():
    made = studies(200, [1] * 4, 15, paired=True, drift=0.2)
    assert share(set(verdicts.gate(study, 0.05)) == {Gate.PASS} for study in made) > 0.95
    made = studies(200, [1, 1, 1, 1.12], 15, paired=True, drift=0.2)
    assert share(Gate.FAIL in verdicts.gate(study, 0.05) for study in made) > 0.95


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("points", [1, 2, 24, 121])
def test_the_repeats_that_are_asked_for_are_the_fewest_that_do(points, paired):
    def first(repeats):
        (study,) = studies(1, [1] * points, repeats, paired=paired)
        same = [Times(times.a, times.a, paired) for times in study[1:]]
        doubled = Times(study[0].a, [2 * time for time in study[0].b], paired)
        return verdicts.judge([doubled, *same])[0]

    needed = ratios.repeats_needed(points)
    assert first(needed) is Verdict.SLOWER
    assert first(needed - 1) is (Verdict.TOO_FEW if points == 1 else Verdict.MAYBE_CHANCE)
