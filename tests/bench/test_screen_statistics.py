"""A screen's verdicts on synthetic times: false alarms, power, and when it ends."""

import numpy as np
import pytest

from halolife_bench.errors import BenchError
from halolife_bench.screen import output, slowdowns, stages
from halolife_bench.screen.node import ROUNDS, Core

pytestmark = pytest.mark.quick


def white(random, shape):
    return random.normal(size=shape)


def spikes(random, shape):
    return 0.2 * white(random, shape) + 3 * random.exponential(size=shape) * (
        random.random(shape) < 0.05
    )


def lasting(random, shape):
    """Each round keeps half of the last one's noise."""
    noise = white(random, shape)
    for at in range(1, shape[1]):
        noise[:, at] = 0.5 * noise[:, at - 1] + 0.87 * noise[:, at]
    return noise


def screen(true, noise=0.0, kind_of_noise=white, seed=0, per_node=64, kinds=None):
    """A whole screen of cores with these mean times, which all drift by 10% alike."""
    random, shape = np.random.default_rng(seed), (len(true), ROUNDS * stages.MOST_STAGES)
    times = np.array(true)[:, None] * np.exp(noise * kind_of_noise(random, shape))
    times *= np.linspace(1, 1.1, shape[1])
    parts = iter(np.split(times, stages.MOST_STAGES, axis=1))

    def stage(_):
        return [
            Core(f"n{at // per_node}", at % per_node, kinds[at] if kinds else "", per_node, row)
            for at, row in enumerate(next(parts).tolist())
        ], {}

    return stages.run(stage, 0.1, 1000)


def having(verdict, found):
    return {(f.core.node, f.core.cpu) for f in found.findings if f.verdict == verdict}


def stages_of(found):
    return len(found.findings[0].core.seconds) // ROUNDS


@pytest.mark.parametrize(("tail", "tabled"), [(0.025, 2.201), (0.001, 4.025), (0.00005, 5.921)])
def test_students_t(tail, tabled):
    assert slowdowns.student(tail, 11) == pytest.approx(tabled, rel=0.005)


@pytest.mark.parametrize("cores", [2, 3, 8, 2000])
def test_an_interval_misses_about_as_often_as_its_risk(cores):
    random, missed = np.random.default_rng(cores), []
    for _ in range(4000 // cores):
        times = np.exp(0.05 * white(random, (cores, ROUNDS)))
        times[0] *= 1.3
        found = slowdowns.of_like_cores(times, 1)
        true = [0.3, 1 / 1.3 - 1] if cores == 2 else [0.3] + [0] * (cores - 1)
        missed += [not s.low <= t <= s.high for s, t in zip(found, true, strict=True)]
    assert 0 < np.mean(missed) < 1.5 * slowdowns.RISK


@pytest.mark.parametrize("kind_of_noise", [white, spikes, lasting])
@pytest.mark.parametrize(("cores", "screens"), [(2, 60), (1000, 1)])
def test_equal_cores_raise_no_alarm_at_any_noise(cores, screens, kind_of_noise):
    for noise in 0.01, 0.1, 0.5:
        for seed in range(screens):
            assert screen([1] * cores, noise, kind_of_noise, seed).excluded == []


@pytest.mark.parametrize("kind_of_noise", [white, spikes, lasting])
@pytest.mark.parametrize(("cores", "screens"), [(2, 50), (5, 20), (4096, 1)])
def test_a_slowdown_of_10_percent_is_found(cores, screens, kind_of_noise):
    slow = range(1, cores, 101)
    for seed in range(screens):
        true = [1.1 if at in slow else 1 for at in range(cores)]
        found = screen(true, 0.015, kind_of_noise, seed)
        assert having("slow", found) == {(f"n{at // 64}", at % 64) for at in slow}


@pytest.mark.parametrize("noise", [0.05, 0.15, 0.5])
def test_noise_never_clears_a_slow_core(noise):
    for seed in range(60):
        assert screen([1, 1.1], noise, seed=seed).findings[1].verdict != "fine"


def test_a_core_that_is_held_up_in_a_few_rounds_is_not_fine():
    def held_up(random, shape):
        return np.array([[0] * shape[1], [at % 6 == 0 for at in range(shape[1])]])

    assert having("slow", screen([1, 1], np.log(1.9), held_up)) == {("n0", 1)}


def test_a_passing_disturbance_is_no_alarm():
    def first_stage(random, shape):
        return np.array([[0] * shape[1], [at < ROUNDS for at in range(shape[1])]])

    assert screen([1, 1], 0.2, first_stage).excluded == []


def test_a_clear_answer_ends_the_screen():
    quiet, slow, noisy = screen([1, 1], 0.01), screen([1, 1.2], 0.01), screen([1, 1], 0.5)
    assert list(map(stages_of, [quiet, slow, noisy])) == [1, 2, stages.MOST_STAGES]
    assert output.lines(quiet)[-1].startswith("All fine")
    said = "\n".join(output.lines(noisy))
    assert "The noise is too large to tell" in said
    assert "fine" not in said


def test_no_stage_starts_that_would_end_too_late(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(stages.time, "monotonic", lambda: now[0])

    def stage(seconds):
        now[0] += seconds + 10
        return [Core("n", cpu, "", 2, [1, 1 + 9 * cpu] + [1] * (ROUNDS - 2)) for cpu in (0, 1)], {}

    assert 40 < stages.run(stage, 0.1, 55).seconds <= 55


@pytest.mark.parametrize("nodes", [2, 3, 10])
def test_a_whole_slow_node(nodes):
    found = screen([1] * 64 * (nodes - 1) + [1.1] * 64, 0.01)
    assert found.excluded == [f"n{nodes - 1}"]
    assert output.lines(found)[1].startswith(f"n{nodes - 1} all 64 cores: slow: +10.")


def test_a_slow_socket():
    assert having("slow", screen([1] * 32 + [1.1] * 32, 0.01)) == {("n0", n) for n in range(32, 64)}


def test_cores_are_compared_only_with_their_kind():
    found = screen([1, 1, 1, 1.6, 1.6, 1.8, 3], 0.01, kinds="PPPEEEL")
    assert [f.verdict for f in found.findings] == ["fine"] * 5 + ["slow", "alone"]


def test_what_goes_wrong_in_a_later_stage():
    def core(node, cpu, time=1.0, **fault):
        return Core(node, cpu, "", 2, [] if fault else [time] * ROUNDS, **fault)

    first = [core("a", 0), core("a", 1, 1.5), *(core(n, cpu) for n in "bcd" for cpu in (0, 1))]
    second = [core("a", 0), core("a", 1, 1.5), core("b", 0), core("b", 1, fault="wrong")]
    answers = iter([(first, {}), ([*second, core("c", 0)], {"d": "it failed"})])
    found = stages.run(lambda _: next(answers), 0.1, 1000)
    assert [f.verdict for f in found.findings] == ["fine", "slow", "fine", "wrong", "fine", "hung"]
    assert found.excluded == ["a", "b", "c", "d"]


def test_a_stage_that_cannot_start_keeps_the_earlier_ones():
    answers = [[Core("a", cpu, "", 2, [1.0 + cpu] * ROUNDS) for cpu in (0, 1)]]

    def stage(_):
        if not answers:
            raise BenchError("the job has ended")
        return answers.pop(), {}

    assert stages.run(stage, 0.1, 1000).excluded == ["a"]
