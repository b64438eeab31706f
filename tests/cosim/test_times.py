"""Steps of any fraction of a second, and the experiment that an FMU is told of."""

import json
import math
import random
from fractions import Fraction

import pytest

from fmus import link, probe


def experiment(attributes):
    return "<ModelVariables>", f"<DefaultExperiment {attributes}/><ModelVariables>"


def flags(attributes):
    return "<CoSimulation", f"<CoSimulation {attributes}"


@pytest.mark.parametrize("seed", range(5))
def test_fractions_are_exact_at_any_max_delay(folder, seed):
    """`a` counts its steps, and `b` gives back what it last read."""
    chance = random.Random(seed)
    a, b, every, delay = (Fraction(chance.randint(1, 3), chance.randint(3, 200)) for _ in range(4))
    start = Fraction(chance.randint(-9, 9), 7)
    assets = [probe("a", step=f"{a}s", gain=0, keep=1, offset=1), probe("b", 2, f"{1 / b}Hz")]
    times = {"start": f"{start}s", "record_every": f"{every}s", "record": ["?.out", "b.time"]}
    folder.write(assets, [link("a.out", "b.in", f"{delay}s")], "3s", **times)
    rows = [n * every for n in range(3 // every + 1)]
    wanted = {
        "time": [float(start + time) for time in rows],
        "a.out": [time // a + 1 for time in rows],
        "b.out": [max((time // b - 1) * b - delay, 0) // a + 1 for time in rows],
        "b.time": pytest.approx([float(start + time // b * b) for time in rows], abs=1e-15),
    }
    for options in [], ["--max-delay", "1h", "--core-step", "1ms"]:
        done = folder.run("--json", *options, ranks=2 if options else None)
        assert folder.columns() == wanted
        assert json.loads(done.stdout)["asset_steps"] == 3 // a + 3 // b


def test_messages_results_and_traces_have_real_times(folder):
    folder.write([probe("a", step="1/30s", act="error", at=0.25)], duration="1s")
    assert folder.failure().startswith("a failed in its step from 7/30s: ")
    assert "the smallest max delay that works is 1/30s" in folder.refusal("--max-delay", "33ms")
    options = ["--duration", "0.2 s", "--realtime", "1", "--trace", folder.path / "trace", "--json"]
    answer = json.loads(folder.run(*options).stdout)
    assert (answer["core_step_us"], answer["end_us"]) == (pytest.approx(1e6 / 30), 200_000)
    assert answer["lag_us"]["max"] <= answer["max_delay_us"] == 100_000
    assert answer["seconds"] >= 0.2
    trace = (folder.path / "trace/asset-0-measure.csv").read_text().splitlines()
    assert [int(row.split(",")[2]) for row in trace[1:]] == [n * 10**6 // 30 for n in range(1, 7)]


def told(folder, *options):
    folder.run("--record", "*.tolerance", "--record", "*.stop", *options)
    return [column[0] for column in folder.columns().values()][1:]


@pytest.mark.parametrize("version", [2, 3])
def test_the_tolerance_and_the_stop_time(folder, version):
    folder.edit("own.fmu", version, experiment('tolerance="1e-4" stopTime="9"'))
    own = {"fmu": "own.fmu"}
    assets = [probe("a") | own, probe("b", version), probe("c") | own | {"tolerance": 1e-7}]
    folder.write(assets, duration="1s", start="2s")
    assert told(folder) == [1e-4, -1, 1e-7, 3, 3, 3]
    assert told(folder, "--tolerance", 0.5, "--start", "0s") == [0.5, 0.5, 0.5, 1, 1, 1]
    folder.write(assets, duration="1s", tolerance=1e-2)
    assert told(folder) == [1e-2, 1e-2, 1e-7, 1, 1, 1]
    folder.write(assets, tolerance=False, stop_time=False)
    assert told(folder) == [-1, -1, 1e-7, -1, -1, -1]


def test_the_last_step_never_ends_after_the_stop_time(folder):
    folder.write([probe("a", step="0.1s")], duration="0.3s")
    assert told(folder)[1] == 0.2 + 0.1 == math.nextafter(0.3, 1)


@pytest.mark.parametrize(("release", "stop"), [("v1.13.0-dev.1067", -1), ("v1.24.13.1", 0.1)])
def test_an_exporter_whose_fmus_leap_to_the_stop_time_is_told_none(folder, release, stop):
    tool = f'generationTool="OpenModelica Compiler OMCompiler {release}" modelName'
    folder.edit("probe2.fmu", 2, ("modelName", tool))
    folder.write([probe("a", 2, "50ms")])
    assert told(folder)[1] == stop


@pytest.mark.parametrize(
    ("version", "changes"),
    [
        (3, [flags('fixedInternalStepSize="0.0333333333"')]),
        (
            2,
            [
                flags('canHandleVariableCommunicationStepSize="false"'),
                experiment('stepSize="0.0333333333"'),
            ],
        ),
    ],
)
def test_a_step_that_an_fmu_says_it_can_not_take(folder, version, changes):
    folder.edit(f"probe{version}.fmu", version, *changes)
    for step in "10ms", "50ms":
        folder.write([probe("a", version, step)])
        assert f"a can't take a step of {step}: its FMU has a fixed step of" in folder.refusal()
    folder.write([probe("a", version, "100ms"), probe("b", version) | {"any_step": True}])
    assert folder.run().stderr == ""


def test_steps_that_deserve_a_warning(folder):
    variable = 'canHandleVariableCommunicationStepSize="true" fixedInternalStepSize="0.1"'
    folder.edit("probe3.fmu", 3, flags(variable))
    folder.edit("probe2.fmu", 2, experiment('stepSize="0.5"'))  # which is only a suggestion
    folder.write([probe("a"), probe("b", 2, "2s"), probe("c", 2)])
    assert folder.run(ranks=2).stderr.splitlines() == [
        "halolife: warning: the step of a, 10ms, is no multiple of its FMU's own, 0.1s",
        "halolife: warning: b takes no step: its step of 2s is longer than the run of 100ms",
    ]


@pytest.mark.parametrize(
    ("attributes", "options", "times"),
    [
        ('stopTime="0.1" stepSize="0.033333333333333333"', [], [0, 1 / 30, 2 / 30, 0.1]),
        ('startTime="-1" stopTime="0.5" stepSize="0.5"', [], [-1, -0.5, 0, 0.5]),
        ('startTime="1" stopTime="9"', ["--start", "8s", "--step", "2Hz"], [8, 8.5, 9]),
        ('stopTime="3"', [], [n / 200 for n in range(601)]),
        (
            f'startTime="{math.pi}" stopTime="{2 * math.pi}" stepSize="{math.pi / 7}"',
            [],
            pytest.approx([math.pi * (1 + n / 7) for n in range(8)], rel=1e-8),
        ),
        (
            f'stopTime="{math.e}" stepSize="{math.e / 500}"',
            [],
            pytest.approx([math.e * n / 500 for n in range(501)], rel=1e-8),
        ),
        ("", ["--duration", "2min", "--step", "1 min"], [0, 60, 120]),
    ],
)
def test_one_fmu_runs_by_its_default_experiment(folder, attributes, options, times):
    folder.scenario = folder.edit("my.model.FMU", 2, experiment(attributes))
    assert folder.run(*options, variant="asan").stderr == ""
    assert folder.columns()["time"] == times
    assert list(folder.columns())[1] == "my_model.out"


def test_one_fmu_with_no_stop_time_needs_a_duration(folder):
    folder.scenario = folder.path / "probe3.fmu"
    assert "suggests no stop time after its start; give --duration" in folder.refusal()


@pytest.mark.parametrize(("suggested", "step"), [(0.5, 0.5), (0.3, 0.25)])
def test_a_suggested_step_counts_if_the_fixed_one_divides_it(folder, suggested, step):
    changes = (
        flags('fixedInternalStepSize="0.25"'),
        experiment(f'stopTime="1" stepSize="{suggested}"'),
    )
    folder.scenario = folder.edit("own.fmu", 3, *changes)
    assert folder.run().stderr == ""
    assert folder.columns()["time"][1] == step
