"""Each verdict on data that bears it out, on data that refutes it, and on too little data."""

import pytest

import report_data as data
from halolife_bench.catalog import STUDIES
from halolife_bench.content import Outcome
from halolife_bench.report import command, sources, verdicts
from halolife_bench.scaling import efficiency
from halolife_bench.study import Sweep

pytestmark = pytest.mark.quick

HOLDS, FAILS, UNDECIDED = Outcome.HOLDS, Outcome.FAILS, Outcome.UNDECIDED


def on_sync(sweep):
    _, steps, assets, spread, run = command.judge([sweep], [], [])
    return {"steps": steps, "assets": assets, "spread": spread, "run": run}


def those_not_holding(sweep):
    return {name: v.outcome for name, v in on_sync(sweep).items() if v.outcome != HOLDS}


def on_rows(directory, lags, max_delay="100ms", sweeps=()):
    data.save_trace(directory, [0, 0], lags)
    traces = sources.other_traces(directory, [], max_delay and sources.clock(max_delay))
    return verdicts.every_row(sweeps, traces)


def test_a_sound_study_bears_out_every_claim():
    assert those_not_holding(data.sync()) == {}


@pytest.mark.parametrize(
    ("lags", "outcome"),
    [([0, 100_000, 0], HOLDS), ([0, 100_001, 0], FAILS), ([0, -1, 0], FAILS)],
)
def test_the_bound_is_inclusive_and_has_two_sides(tmp_path, lags, outcome):
    assert on_rows(tmp_path, lags).outcome == outcome


def test_one_bad_row_in_a_long_trace_is_found(tmp_path):
    verdict = on_rows(tmp_path, [0] * 70_001 + [120_000] + [0] * 30_000)
    assert verdict.outcome == FAILS
    assert "1 of 100,004 rows outside, with lags up to 120 ms" in verdict.evidence


def test_rows_are_not_judged_without_a_bound_or_without_rows(tmp_path):
    verdict = on_rows(tmp_path, [0, 500_000], max_delay=None)
    assert verdict.outcome == UNDECIDED
    assert "--max-delay" in verdict.evidence
    assert verdicts.every_row([data.sync()], []).outcome == UNDECIDED


def test_a_violation_in_an_untraced_run_refutes_clean_traces(tmp_path):
    sweep = data.changed(data.sync(), lambda point: point.cpu_limit == 1, violations=1)
    assert on_rows(tmp_path, [0], sweeps=[sweep]).outcome == FAILS


@pytest.mark.parametrize("breach", [{"violations": 2}, {"lag_max_us": 100_001}])
def test_a_breach_fails_only_the_claim_that_it_concerns(breach):
    at_a_step = data.changed(data.sync(), lambda point: point.step_us == 1000, **breach)
    assert those_not_holding(at_a_step) == {"steps": FAILS}
    assert "step 1 ms" in on_sync(at_a_step)["steps"].evidence
    with_many = data.changed(data.sync(), lambda point: point.assets == 8, **breach)
    assert those_not_holding(with_many) == {"assets": FAILS}


def test_one_step_size_or_one_asset_count_decides_nothing():
    assert those_not_holding(data.sync(steps=[10])) == {"steps": UNDECIDED}
    assert those_not_holding(data.sync(assets=[8])) == {"assets": UNDECIDED}


def test_the_bound_is_not_claimed_for_a_setting_that_never_ran_through():
    sweep = data.changed(data.sync(), lambda point: point.assets == 8)
    assert those_not_holding(sweep) == {"assets": UNDECIDED}
    assert on_sync(sweep)["assets"].evidence == "Every run failed at asset count 8."


@pytest.mark.parametrize(
    ("seconds", "outcome"),
    [
        pytest.param(lambda assets, ms: ms, FAILS, id="slower"),
        pytest.param(lambda assets, ms: 1, FAILS, id="no effect"),
        pytest.param(lambda assets, ms: 1 - ms / 2500, FAILS, id="under five per cent"),
        pytest.param(lambda assets, ms: ms if assets == 2 else 1 / ms, FAILS, id="one is slower"),
        pytest.param(lambda assets, ms: 9 if ms == 40 else 1 / ms, FAILS, id="slower in between"),
        pytest.param(lambda assets, ms: 1 / ms if assets == 8 else 1, UNDECIDED, id="a minority"),
        pytest.param(lambda assets, ms: 1 / ms if assets > 2 else 1, HOLDS, id="a majority"),
        pytest.param(lambda assets, ms: ms if assets == 1 else 1 / ms, HOLDS, id="a lone asset"),
    ],
)
def test_a_shorter_run(seconds, outcome):
    assert on_sync(data.sync(seconds, assets=[1, 2, 4, 8]))["run"].outcome == outcome


@pytest.mark.parametrize("spread", [lambda assets, ms: 1000 / ms, lambda assets, ms: 0])
def test_a_spread_that_does_not_grow_fails(spread):
    assert those_not_holding(data.sync(spread=spread)) == {"spread": FAILS}


def test_a_gain_within_the_noise_does_not_count():
    assert on_sync(data.sync(jitter=(0.5, 1, 1.5)))["run"].outcome == FAILS


def test_trends_need_repeats():
    assert those_not_holding(data.sync(jitter=(1, 1))) == {"spread": UNDECIDED, "run": UNDECIDED}


@pytest.mark.parametrize(
    ("seconds", "outcome"), [({8: 3, 64: 2}, HOLDS), ({8: 2, 64: 3}, FAILS), ({8: 3}, UNDECIDED)]
)
def test_life_with_a_noisy_worker(seconds, outcome):
    assert STUDIES["delay"].verdicts([data.delay(seconds)])[0].outcome == outcome


def test_one_modelled_run_of_each_point_decides():
    modelled = data.simulated_delay({8: 3, 64: 2})
    assert STUDIES["delay"].verdicts([modelled])[0].outcome == HOLDS
    measured = data.sweep("delay", modelled.timed(), platform="fabric")
    assert STUDIES["delay"].verdicts([measured])[0].outcome == UNDECIDED


def test_the_variants_of_a_delay_sweep_are_judged_apart():
    sweep = data.simulated_delay({8: 3, 64: 2})
    sweep.runs.extend(data.simulated_delay({8: 1, 64: 1.5}, asked_kernel="neon").runs)
    verdict = STUDIES["delay"].verdicts([sweep])[0]
    assert verdict.outcome == FAILS
    assert "The opposite in 1 of 2: simulated fast fabric, 1 node, kernel neon" in verdict.evidence


@pytest.mark.parametrize(
    ("base", "outcome", "evidence"),
    [
        ("1", FAILS, "50.0% on 2 cores, against 1 core"),
        ("2", HOLDS, "80.0% on 4 cores, against 2 cores"),
        ("4", UNDECIDED, "It takes a baseline and a larger point"),
    ],
)
def test_efficiency_is_judged_from_the_baseline_and_not_on_oversubscribed_cores(
    base, outcome, evidence
):
    sweep = data.scaling("strong", {1: 8, 2: 8, 4: 5, 8: 9})
    verdict = efficiency.verdict(
        STUDIES["strong"], efficiency.curves_of([sweep], efficiency.parse_baseline(base))
    )
    assert verdict.outcome == outcome
    assert evidence in verdict.evidence


@pytest.mark.parametrize(("timing", "outcome"), [("measured", UNDECIDED), ("modelled", HOLDS)])
def test_efficiency_is_not_judged_from_runs_too_short_to_time(timing, outcome):
    sweep = data.scaling("weak", {1: 1, 2: 1}, platform="fabric", timing=timing, too_short=True)
    assert efficiency.verdict(STUDIES["weak"], efficiency.curves_of([sweep])).outcome == outcome


@pytest.mark.parametrize(
    ("setting", "outcome"),
    [
        ({"rule": "B36/S23"}, HOLDS),
        ({"boundary": "torus"}, HOLDS),
        ({"seed": 2}, HOLDS),
        ({"density": 0.3}, HOLDS),
        ({"input": "a.rle", "input_sha256": "ab", "seed": None, "density": None}, HOLDS),
        ({"asked_kernel": "avx2"}, FAILS),
        ({"program": "other"}, FAILS),
    ],
)
def test_digests_may_differ_only_between_workloads(setting, outcome):
    other = data.sweep("strong", data.points("strong", {1: 2}, **setting))
    other = data.changed(other, lambda point: True, digest="f" * 16)
    assert verdicts.digests([data.scaling("strong", {1: 2}), other]).outcome == outcome


def test_digests_are_compared_across_sweeps():
    real = data.scaling("strong", {1: 2, 2: 1})
    simulated = data.scaling("strong", {4: 1}, platform="fabric")
    assert verdicts.digests([real, simulated]).outcome == HOLDS
    wrong = data.changed(simulated, lambda point: True, digest="f" * 16)
    verdict = verdicts.digests([real, wrong])
    assert verdict.outcome == FAILS
    assert "ffffffffffffffff in 3 runs, such as 4 ranks x 1 thread" in verdict.evidence
    assert verdicts.digests([Sweep(real.path, real.study, real.runs[:1])]).outcome == UNDECIDED
