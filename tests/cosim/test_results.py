"""What a co-simulation computes, against FMPy as an independent master."""

import json
import random

import pytest
from fmpy.validation import validate_fmu

import fmpy_master
from fmus import IN_FMI_2, SIZED, TYPES, contents, example, link, pack, probe
from harness import halolife, result


@pytest.mark.parametrize("name", ["Tank", "PI", "Relay"])
def test_our_fmus_are_valid(name):
    assert validate_fmu(str(example(f"{name}.fmu"))) == []


def test_the_example_agrees_with_fmpy_at_any_max_delay_and_on_any_ranks(folder):
    folder.scenario = example("heating.json")
    expected = fmpy_master.simulate(example(""), json.loads(folder.scenario.read_text()))
    assert expected["tank.temperature"][-1] == pytest.approx(60, abs=0.01)
    for ranks, delay in [(None, "6ms"), (None, "1h"), (2, "100ms"), (3, "2s")]:
        folder.run("--max-delay", delay, ranks=ranks)
        assert folder.columns() == expected


def random_scenario(folder, seed):
    """Its loops settle at once at time 0, as our master on FMPy solves none."""
    chance = random.Random(seed)
    assets, links = [], []
    for i in range(chance.randint(3, 7)):
        step = chance.choice(["700us", "2ms", "5ms", "10ms", "33ms", "2s"])
        values = {"offset": chance.random(), "keep": 0.5, "nap": chance.choice([0, 1e-4])}
        assets.append(probe(f"a{i}", chance.choice([2, 3]), step, **values))
        assets[-1] |= {"rank": chance.randrange(3)}
    for i, reader in enumerate(assets):
        for prefix in ["", "int32_", "boolean_", "enumeration_"]:
            source = chance.randrange(len(assets))
            delay = chance.choice([None, None, "1us", "7ms", "120ms"])
            if prefix or source < i:
                links.append(link(f"a{source}.{prefix}out", f"a{i}.{prefix}in", delay))
                reader["values"]["gain"] = 0.75
    record = [f"a{i}.{v}" for i in range(len(assets)) for v in ("out", "int32_out", "boolean_in")]
    chance.shuffle(record)
    every = chance.choice([None, "300us", "7ms", "50ms"])
    return folder.write(assets, links, "403ms", record=record, record_every=every)


@pytest.mark.parametrize(
    ("seed", "variant", "ranks"),
    [(1, "release", 3), (2, "asan", 2), (3, "tsan", None), (4, "tsan", 3), (5, "mpich", None)]
    + [(seed, "release", None) for seed in range(6, 12)],
)
def test_random_scenarios(folder, seed, variant, ranks):
    expected = fmpy_master.simulate(folder.path, random_scenario(folder, seed))
    for options in ([], ["--max-delay", "10s"], ["--in-process"]):
        folder.run(*options, variant=variant, ranks=ranks)
        assert folder.columns() == expected


def test_every_type_and_an_array_cross_ranks_whole(folder):
    extremes = {f"{kind.lower()}_in": -(2 ** (int(kind[3:]) - 1)) for kind in SIZED[::2]}
    extremes |= {"uint8_in": 255, "uint16_in": 65535, "uint32_in": 2**32 - 1}
    values = extremes | {
        "uint64_in": 2**63 - 1,
        "float32_in": 0.1,
        "boolean_in": True,
        "in": 5e-324,
    }
    names = ["grid_", *("" if kind == "Float64" else f"{kind.lower()}_" for kind in TYPES)]
    old = ["" if kind == "Float64" else f"{kind.lower()}_" for kind in IN_FMI_2 if kind != "String"]
    scenario = folder.write(
        [
            probe("a", grid_in=list(range(12)), rows=4, **values),
            probe("b", step="4ms", rows=4),
            probe("c", 2),
        ],
        [link(f"a.{name}out", f"b.{name}in") for name in names]
        + [link(f"b.{name}out", f"c.{name}in") for name in old],
        record=[f"b.{name}out" for name in names] + [f"c.{name}out" for name in old],
    )
    folder.run(ranks=3, variant="asan")
    columns = folder.columns()
    assert columns == fmpy_master.simulate(folder.path, scenario)
    assert columns["b.uint64_out"][0] == 2**63 - 1
    assert columns["b.grid_out[2,1]"][:2] == [3, 7]


def test_lists_within_lists_and_empty_arrays(folder):
    assets = [probe("a", grid_in=[[1, 2, 3], [4, 5, 6]]), probe("b", rows=0), probe("c", rows=0)]
    folder.write(assets, [link("b.grid_out", "c.grid_in")], record=["c.grid_out", "a.grid_in"])
    folder.run(variant="asan")
    assert [column[0] for column in folder.columns().values()] == [0, 1, 2, 3, 4, 5, 6]


def test_by_default_all_outputs_are_recorded_at_the_smallest_step(folder):
    folder.write([probe("a", 2, "30ms"), probe("b", 2, "25ms")])
    folder.run()
    outputs = ["out", "int32_out", "boolean_out", "enumeration_out"]
    assert list(folder.columns()) == ["time"] + [f"{a}.{name}" for a in "ab" for name in outputs]
    assert folder.columns()["time"] == [0, 0.025, 0.05, 0.075, 0.1]


def test_the_recorder_holds_back_assets_that_outrun_it(folder):
    assets = [probe("a", step="10us", offset=1, keep=1), probe("b", step="1s")]
    folder.write(assets, duration="1s", record=["a.out"])
    folder.run("--max-delay", "1h", variant="tsan")
    assert folder.columns()["a.out"] == list(range(1, 100002))


@pytest.mark.parametrize("dependencies", [True, False])
def test_initial_values_go_along_a_chain(folder, dependencies):
    for version in (2, 3):
        pack(folder.path / f"probe{version}.fmu", contents(version, dependencies=dependencies))
    assets = [probe(f"a{i}", 2 + i % 2, gain=2, offset=1) for i in range(6)]
    links = [link(f"a{i + 1}.out", f"a{i}.in", "1s") for i in range(5)]
    links.append(link("a0.int32_out", "a5.int32_in"))  # which only seems to close a loop
    folder.write(assets, links, record=["a0.out"])
    assert folder.run(ranks=2).stderr == ""
    assert folder.columns()["a0.out"][0] == 63


@pytest.mark.parametrize(("length", "offset"), [(6, 2.0**-60), (120, 1)])
def test_a_loop_that_is_only_apparent_settles_exactly(folder, length, offset):
    pack(folder.path / "probe3.fmu", contents(3, dependencies=False))
    links = [link(f"a{i + 1}.out", f"a{i}.in") for i in range(length - 1)]
    links.append(link("a0.int32_out", f"a{length - 1}.int32_in"))
    assets = [probe(f"a{i}", offset=offset) for i in range(length)]
    folder.write(assets, links, "10ms", record=["a0.out"])
    assert folder.run().stderr == ""
    assert folder.columns()["a0.out"][0] == length * offset


def test_a_loop_at_time_0_is_solved_or_named(folder):
    assets = [probe("a", gain=0.9, offset=1e-20), probe("b", 2)]
    links = [link("a.out", "b.in"), link("b.out", "a.in")]
    folder.write(assets, links, record=["b.out"])
    assert folder.run(ranks=2).stderr == ""
    assert folder.columns()["b.out"][0] == pytest.approx(1e-19, rel=1e-10, abs=0)

    assets += [probe("drifts", offset=1), probe("flees", gain=3, offset=1, **{"in": 2})]
    links += [link(f"{name}.out", f"{name}.in") for name in ("drifts", "flees")]
    folder.write(assets, links, record=["b.out", "drifts.in", "flees.in"])
    assert "flees.out is in or behind a loop that doesn't converge" in folder.run().stderr
    starts = [column[0] for column in folder.columns().values()]
    assert starts == pytest.approx([0, 1e-19, 1, 7], rel=1e-10, abs=0)


def test_the_default_max_delay_suits_any_steps(folder):
    folder.write([probe("a", step="7s"), probe("b", step="3s")], duration="21s")
    answer = result("cosim", folder.scenario, env=folder.env)
    assert answer | {
        "seconds": 0,
        "asset_steps_per_second": 0,
        "lag_us": 0,
        "oversubscribed": 0,
    } == {
        "assets": 2,
        "connections": 0,
        "conversions": 0,
        "ranks": 1,
        "in_process": False,
        "start_us": 0,
        "oversubscribed": 0,
        "core_step_us": 3_000_000,
        "max_delay_us": 9_000_000,
        "duration_us": 21_000_000,
        "end_us": 21_000_000,
        "ended_by": None,
        "output": None,
        "rows": 0,
        "asset_steps": 10,
        "seconds": 0,
        "asset_steps_per_second": 0,
        "lag_us": 0,
        "violations": 0,
    }
    assert "the smallest max delay that works is 9s" in folder.refusal("--max-delay", "8s")


def test_options_for_duration_pace_and_trace(folder):
    folder.write([probe("a") | {"rank": 1}, probe("b") | {"rank": 2}], duration="1h")
    trace = folder.path / "new"
    folder.output = trace / "signals.csv"
    options = ["--duration", "200ms", "--realtime", "1", "--trace", trace, "--json"]
    done = folder.run(*options, ranks=2)
    assert "b asks for rank 2, and the job has 2 ranks" in done.stderr
    assert json.loads(done.stdout)["seconds"] >= 0.2
    assert json.loads(done.stdout)["rows"] == len(folder.columns()["time"]) == 21
    assert json.loads((trace / "halolife-cosim.json").read_text())["assets"] == ["b", "a"]
    assert len((trace / "asset-1-measure.csv").read_text().splitlines()) == 21
    halolife("sync", "--duration", "10ms", "--trace", trace)
    assert not (trace / "halolife-cosim.json").exists()


def test_names_stay_text_in_a_spreadsheet(folder):
    folder.edit("probe3.fmu", 3, ('"gain"', '"5"'), ('"keep"', '"x,&quot;y"'))
    names = ["=SUM(A1)", " +1", "12", "größe"]
    record = ["=SUM(A1).out", " +1.result", "12.5", 'größe.x,"y']
    folder.write([probe(name) for name in names], record=record)
    folder.run()
    header = folder.output.read_text().splitlines()[0]
    assert header == """time,'=SUM(A1).out,' +1.result,'12.5,"größe.x,""y\""""
