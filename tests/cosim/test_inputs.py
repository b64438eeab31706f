"""Input signals from a CSV file. tests/cosim/test_table.c has the ways in which one is saved."""

import random

import fmpy
import numpy as np
import pytest

from fmus import example, link, probe

ROAD = (
    "time,speed [km/h],gear,brake\n0.01,0,1,false\n0.03,36,2,true\n0.03,72,3,true\n0.05,0,4,false\n"
)


def scenario(folder, text, *links, **keys):
    (folder.path / "road.csv").write_text(text)
    road = {"name": "road", "csv": "road.csv", "step": "10ms"} | keys
    connections = [link(f"road.{column}", f"car.{name}") for column, name in links]
    folder.write([probe("car"), road], connections, "60ms", record=["road.*", "car.out"])


@pytest.mark.parametrize("ranks", [None, 2])
def test_ramps_jumps_and_whole_numbers(folder, ranks):
    folder.edit("probe3.fmu", 3, ('name="in"', 'name="in" unit="m/s"'))
    scenario(folder, ROAD, ("speed", "in"), ("gear", "int8_in"), ("brake", "boolean_in"))
    assert folder.run(ranks=ranks, variant="asan").stderr == ""
    assert folder.columns() == {
        "time": [0, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06],
        "road.speed": pytest.approx([0, 0, 18, 72, 36, 0, 0]),
        "road.gear": [1, 1, 1, 3, 3, 4, 4],
        "road.brake": [0, 0, 0, 1, 1, 0, 0],
        "car.out": pytest.approx([0, 0, 0, 5, 20, 10, 0]),
    }


def test_holding_with_times_that_a_spreadsheet_has_added_up(folder):
    times = np.cumsum([0] + [0.01] * 5 + [0.010000000000000009])
    assert times[-1] > 0.06
    text = "\ufeffTime;x\r\n" + "".join(f"{time};{n}\r\n" for n, time in enumerate(times))
    scenario(folder, text.replace(".", ","), interpolation="hold", step="5ms")
    folder.run()
    assert folder.columns()["road.x"] == [n // 2 for n in range(13)]


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("time,x\n0,1\n1,fast\n", "in", 'road.csv: line 3, column 2 (x): "fast" is not a number'),
        ("time,x\n0,1\n1,1.5\n", "int32_in", "line 3, column 2 (x): it feeds an input of the type"),
        ("time,x\n0,256\n", "uint8_in", "UInt8, which needs a whole number from 0 to 255"),
        ("time,x\n0,2\n", "boolean_in", "needs a whole number from 0 to 1"),
        ("time,x\n0,9007199254740993\n", "int64_in", "to 9007199254740991"),
        ("time,x\n0,1e39\n", "float32_in", "line 2, column 2 (x): it feeds an input of the type"),
        ("time,x\n0,1\n", "grid_in", "their types are Float64 and Float64[2,3]"),
        ("time,xx\n0,1\n", "in", 'road has no variable "x"; the nearest is xx'),
    ],
)
def test_cells_that_do_not_fit(folder, text, name, words):
    scenario(folder, text, ("x", name))
    assert words in folder.refusal(variant="asan")


def test_a_file_that_misses_the_run_gets_a_warning_and_none_is_overwritten(folder):
    scenario(folder, "time,x\n1700000000,1\n1700000001,2\n")
    assert "are from 1700000000s to 1700000001s and the run is from 0s" in folder.run().stderr
    folder.output = folder.path / "road.csv"
    assert "an input and --output both name" in folder.run(code=2).stderr


@pytest.mark.parametrize("version", [2, 3])
def test_one_fmu_with_an_input_agrees_with_fmpy(folder, version):
    chance = random.Random(version)
    times = sorted([*chance.sample(range(65), 12), 32, 32])
    rows = [(time / 64, chance.random(), chance.randrange(9)) for time in times]
    lines = ["time,in,int32_in,note", *(f"{t},{x},{n},0" for t, x, n in rows)]
    (folder.path / "in.csv").write_text("\n".join(lines))
    folder.scenario = folder.path / f"probe{version}.fmu"
    options = ["--input", folder.path / "in.csv", "--step", "64Hz", "--duration", "1s"]
    done = folder.run(*options, "--set", "keep=0.5", ranks=2)
    assert "warning: column 4 of" in done.stderr
    wanted = fmpy.simulate_fmu(
        folder.scenario,
        validate=False,
        stop_time=1,
        output_interval=1 / 64,
        start_values={"keep": 0.5},
        input=np.array(rows, [("time", "f8"), ("in", "f8"), ("int32_in", "i4")]),
        output=["out", "int32_out"],
    )
    for name in "out", "int32_out":
        assert folder.columns()[f"probe{version}.{name}"] == pytest.approx(list(wanted[name]))

    (folder.path / "in.csv").write_text("time,inn\n0,1\n")
    assert "no column of in.csv names an input" in folder.refusal(*options)


def test_a_bad_cell_matters_only_in_a_column_that_is_used(folder):
    scenario(folder, "time,note,x\n0,3,1\n0.06,all well,7\n0.1,,7\n", ("x", "in"))
    cause = 'road.csv: line 3, column 2 (note): "all well" is not a number'
    assert cause in folder.refusal()
    warning = folder.run("--record", "road.x", variant="asan").stderr
    assert warning.endswith(f"{cause} (the column isn't used)\n")
    assert folder.columns()["road.x"] == pytest.approx([1, 2, 3, 4, 5, 6, 7])


def test_the_example_of_the_manual(folder):
    (folder.path / "power.csv").write_text("time,power\n0,0\n30,0\n30,2000\n")
    folder.scenario = example("Tank.fmu")
    assert folder.run("--input", folder.path / "power.csv").stderr == ""
    warmth = folder.columns()["Tank.temperature"]
    assert (len(warmth), warmth[300]) == (601, 20)
    assert warmth[-1] == pytest.approx(20 + 400 * (1 - np.exp(-5 * 30 / 4186)), rel=1e-3)
