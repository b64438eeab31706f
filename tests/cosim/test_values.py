"""Units, ranges and items, --set, and what is recorded."""

import csv
import subprocess

import pytest

from fmus import link, probe
from harness import build, execute, halolife

pytestmark = pytest.mark.quick("src/cli/cosim", "src/fmi/host", "src/sync/ports")

UNITS = """<UnitDefinitions>
<Unit name="K"><BaseUnit K="1"/></Unit><Unit name="degC"><BaseUnit K="1" offset="273.15"/></Unit>
<Unit name="furlong"><BaseUnit m="1" factor="201.168"/></Unit>
</UnitDefinitions><TypeDefinitions>"""


def with_unit(folder, name, unit, more=""):
    """A probe whose reals all have it."""
    changes = [("<TypeDefinitions>", UNITS), ("<Float", f"<Float@{unit}@")]
    changes += [(f"@{unit}@{bits}", f'{bits} unit="{unit}" {more}') for bits in (32, 64)]
    folder.edit(f"{name}.fmu", 3, *changes)
    return {"fmu": f"{name}.fmu"}


def pair(folder, source, target, more="", **keys):
    values = {"in": 20, "float32_in": 20, "grid_in": [20] * 6}
    a = probe("a", **values) | with_unit(folder, "a", source)
    b = probe("b") | with_unit(folder, "b", target, more)
    links = [link(f"a.{kind}out", f"b.{kind}in") | keys for kind in ("", "float32_", "grid_")]
    folder.write([a, b], links, "20ms", record=["b.in", "b.float32_in", "b.grid_in"])


@pytest.mark.parametrize(
    ("source", "target", "more", "value"),
    [
        ("degC", "K", "", 293.15),
        ("degC", "degF", "", 68),
        ("degC", "K", 'relativeQuantity="true"', 20),
        ("furlong", "km", "", 4.02336),
        ("m/s", "km/h", "", 72),
        ("m/s", "m.s-1", "", 20),
    ],
)
def test_units_are_converted_at_the_start_and_in_steps(folder, source, target, more, value):
    pair(folder, source, target, more)
    done = folder.run(ranks=2 if target == "K" else None)
    assert done.stderr == ""
    assert (f"b.in gets {source} as {target}: times" in done.stdout) == (value != 20)
    _, double, single, *grid = folder.columns().values()
    assert double == pytest.approx([value] * 3, rel=1e-14)
    assert single[:2] == pytest.approx([value] * 2, rel=1e-7)
    assert [column[:2] for column in grid] == [double[:2]] * 6


def test_unlike_and_unknown_units(folder):
    pair(folder, "degC", "m")
    assert "a.out to b.in: their units, degC and m, have unlike dimensions" in folder.refusal()
    for target in "m", "K":
        pair(folder, "degC", target, convert=False)
        assert folder.run().stderr == ""
        assert folder.columns()["b.in"] == [20] * 3
    pair(folder, "degC", "smoot")
    assert "warning: b.in gets a value in degC as it is" in folder.run().stderr


def test_enumerations_must_have_the_same_items(folder):
    folder.edit("probe2.fmu", 2, ('"m1" value="1"', '"m1" value="4"'))
    assets, connection = [probe("a"), probe("b", 2)], link("a.enumeration_out", "b.enumeration_in")
    folder.write(assets, [connection])
    assert 'only the first has the item "m1" as number 1' in folder.refusal()
    folder.write(assets, [connection | {"convert": False}])
    assert folder.run().stderr == ""


def test_values_outside_a_declared_range(folder):
    folder.edit("probe2.fmu", 2, ("<Real", '<Real min="0" max="2.5"'))
    assets = [probe("a", gain=0, keep=1, offset=1, enumeration_in=7), probe("b", 2, offset=-5)]
    folder.write(assets, [link("a.out", "b.in")])
    assert folder.run().stderr.splitlines() == [
        "halolife: warning: a.enumeration_in is set to 7, which is none of its items",
        "halolife: warning: b.offset is set to -5, below its min of 0",
        "halolife: b: warning: at 20ms, its input in is 3, above its max of 2.5",
    ]


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


def test_set_goes_before_the_scenario(folder):
    folder.write([probe("a", offset=1, gain=9), probe("b", 2)], record=["a.out", "?.*_in"])
    options = sets("a.offset=7", "a.offset=.5", "a.grid_in=[1,2,3]", "a.rows=1", "b.int32_in=+4")
    options += sets("a.int64_in=9007199254740993", "b.boolean_in=True", "b.enumeration_in=m3")
    done = folder.run(*options, *sets("b.act=warning", "b.at=5e-2"), variant="asan")
    assert done.stderr == "halolife: b: warning: 100% warm\n"
    first = {name: column[0] for name, column in folder.columns().items()}
    assert (first["a.out"], first["a.grid_in[1,3]"], first["a.int64_in"]) == (0.5, 3, 2**53 + 1)
    assert (first["b.int32_in"], first["b.boolean_in"], first["b.enumeration_in"]) == (4, 1, 3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (sets("a.gain"), "--set needs NAME=VALUE"),
        (sets("a.gian=1"), '--set: a has no variable "gian"; the nearest is gain'),
        (sets("gain=1"), "is not of the form asset.variable"),
        (sets("a.gain=0,4"), "a.gain is of the type Float64, so it needs a number"),
        (sets("a.gain="), "so it needs a number"),
        (sets("a.gain=nan"), "so it needs a number"),
        (sets("a.uint64_in=9223372036854775809"), "so it needs a whole number"),
        (sets("a.enumeration_in=m4"), "so it needs the name of an item, or a whole number"),
        (sets("a.out=1"), "a.out takes no value"),
        (["--step", "1s"], "--step is for one FMU"),
        (["--input", "in.csv"], "--input is for one FMU"),
        (["--output", "-", "--json"], "both need standard output"),
    ],
)
def test_mistakes_in_options(folder, options, words):
    folder.write([probe("a")])
    assert words in folder.refusal(*options)


def header(folder, *options):
    assert folder.run(*options).stderr == ""
    return next(csv.reader(folder.output.read_text().splitlines()))[1:]


def test_wildcards(folder):
    folder.edit("probe2.fmu", 2, ('"keep"', '"x[1].y"'), ('"nap"', '"a*"'))
    for record, wanted in [
        (["b.in*", "*.in", "b.i?"], ["b.in", "b.int32_in", "b.int32_out", "a.in"]),
        (["a.res*"], ["a.resource", "a.result"]),
        (["b.x[1]*", "b.a*"], ["b.x[1].y", "b.a*"]),
        (["*draw*"], ["a.drawn", "b.drawn"]),
    ]:
        folder.write([probe("a"), probe("b", 2)], record=record)
        assert header(folder) == wanted
    assert len(header(folder, "--record", "b.*")) == 18  # all but the time and the string


def test_one_fmu_needs_no_asset_in_names(folder):
    folder.scenario = folder.edit("m.fmu", 2, ('"offset"', '"m.offset"'))
    options = ["--duration", "1s", *sets("m.offset=2", "in=3", "m.gain=4")]
    names = header(folder, *options, "--record", "out", "--record", "m.ga*", "--record", "ke*")
    assert names == ["m.out", "m.gain", "m.keep"]
    assert folder.columns()["m.out"][0] == 14


def test_outputs_that_are_left_out_are_named(folder):
    text = ('"6" causality="parameter"', '"6" causality="output"')
    folder.edit("probe2.fmu", 2, text)
    warning = "halolife: warning: the output a.act is left out of the CSV, as its type is String\n"
    folder.write([probe("a", 2)])
    assert folder.run().stderr == folder.run("--record", "a.*").stderr == warning
    assert halolife("cosim", folder.scenario).stderr == ""
    folder.edit("probe2.fmu", 2, ('"output"', '"local"'))
    assert "there are no outputs to record" in folder.run().stderr


@pytest.mark.parametrize(("options", "ranks"), [([], None), ([], 2), (["--in-process"], None)])
def test_the_csv_on_standard_output(folder, options, ranks):
    folder.write([probe("a", act="print", at=0.05), probe("b")])
    folder.run()
    done = folder.run("--output", "-", *options, ranks=ranks, cwd=folder.path)
    assert done.stdout == folder.output.read_text()
    assert "11 rows in standard output" in done.stderr
    assert not (folder.path / "-").exists()


def test_a_reader_that_has_had_enough_ends_the_run(folder):
    folder.write([probe("a")], duration="1000h")
    with subprocess.Popen(["head", "-1"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as head:
        command = [build() / "halolife", *folder.arguments("--output", "-")]
        done = execute(command, env=folder.env, stdout=head.stdin, code=1)
        assert head.stdout.read().startswith(b"time,")
    assert done.stderr == "halolife: can't write standard output: Broken pipe\n"
    assert not folder.leftovers()


def test_an_unusual_definition_of_a_known_unit_gets_a_warning(folder):
    unit = '<Unit name="L/min"><BaseUnit m="3" s="-1" factor="0.0006"/></Unit>'
    definitions = "<TypeDefinitions>", f"<UnitDefinitions>{unit}</UnitDefinitions><TypeDefinitions>"
    folder.edit("probe3.fmu", 3, definitions, ('name="out"', 'name="out" unit="L/min"'))
    b = probe("b") | with_unit(folder, "b", "m3/s")
    folder.write([probe("a", offset=1), b], [link("a.out", "b.in")], record=["b.in"])
    assert "definition of L/min, with a factor of 0.0006 and" in folder.run().stderr
    assert folder.columns()["b.in"][0] == 0.0006
