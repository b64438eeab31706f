"""Everything is checked before the first step, and a refusal changes no file."""

import json
import shutil
import struct
import zipfile

import pytest

from fmus import contents, link, pack, probe
from harness import build, execute, mpirun_each, refusal

A, B = probe("a"), probe("b", 2)
XML = "modelDescription.xml"


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ({"assets": []}, 'the scenario has no "assets"'),
        ({"conections": []}, 'the unknown key "conections"; the nearest is connections'),
        ({"duration": None}, 'has no "duration"; add one, or give --duration'),
        ({"duration": 10}, '"duration" of the scenario needs a time with a unit, in quotes'),
        ({"record": "a.out"}, '"record" must be a list'),
        ({"record": [1]}, 'entry 1 of "record" must be a name in quotes'),
        ({"record": ["a.otu"]}, 'a has no variable "otu"; the nearest is out'),
        ({"record": ["A.out"]}, 'there is no asset "A" for A.out; the nearest is a'),
        ({"record": ["out"]}, '"out" is not of the form asset.variable'),
        ({"record": ["a.act"]}, "a.act is a string or binary data"),
        ({"record": ["a.x*"]}, 'no variable that can be recorded matches "a.x*"'),
        ({"start": "soon"}, '"start" of the scenario needs a time with a unit'),
        ({"tolerance": 0}, '"tolerance" of the scenario must be a number above 0, or false'),
        ({"assets": [A | {"stop_time": "1s"}]}, '"stop_time" of the asset a must be true or false'),
        ({"assets": [A | {"csv": "x.csv"}]}, 'has both "fmu" and "csv"'),
        ({"assets": [probe(f"a{n}", step=f"{n}Hz") for n in range(991, 999)]}, "no common tick"),
        ({"assets": [probe("a", step="1e-15s")], "duration": "1h"}, "the limit of 1e18 ticks"),
        ({"assets": [A, A]}, "two assets are named a"),
        ({"assets": ["a"]}, 'entry 1 of "assets" must be an object'),
        ({"assets": [probe("a.b")]}, "must have no dot"),
        ({"assets": [A | {"step": None}]}, 'the asset a lacks "step"'),
        ({"assets": [A | {"step": "0ms"}]}, '"step" of the asset a must be more than 0'),
        ({"assets": [A | {"rank": -1}]}, '"rank" of the asset a must be a whole number'),
        ({"assets": [A | {"fmu": "lost.fmu"}]}, "can't read lost.fmu: No such file"),
        ({"assets": [A | {"fmu": "."}]}, "is not a file"),
        ({"assets": [probe("a", gian=1)]}, 'a has no variable "gian"; the nearest is gain'),
        ({"assets": [probe("a", out=1)]}, "a.out takes no value"),
        ({"assets": [probe("a", gain="1")]}, "a.gain is of the type Float64, so it needs a number"),
        ({"assets": [probe("a", act=1)]}, "it needs text in quotes"),
        ({"assets": [probe("a", uint8_in=256)]}, "a whole number from 0 to 255"),
        ({"assets": [probe("a", int8_in=1.5)]}, "a whole number from -128 to 127"),
        ({"assets": [probe("a", 2, enumeration_in=2**31)]}, "to 2147483647"),
        ({"assets": [probe("a", float32_in=1e39)]}, "a number up to 3.4e38"),
        ({"assets": [probe("a", boolean_in=1)]}, "true or false"),
        ({"assets": [probe("a", grid_in=[[1, 2], [3, 4], [5, 6]])]}, "Float64[2,3], so it needs a"),
        ({"assets": [probe("a", rows=2**62)]}, "values, and the limit is 10 million"),
        ({"assets": [probe("a", rows=10**6)]}, "columns, and the limit is 1000000"),
        ({"assets": [probe(f"a{i}") for i in range(4097)]}, "more than the limit of 4096 assets"),
        ({"connections": [{"from": "a.out"}]}, 'entry 1 of "connections" lacks "to"'),
        ({"connections": [link("a.out", "b.inn")]}, 'b has no variable "inn"; the nearest is in'),
        ({"connections": [link("a.in", "b.in")]}, "a.in is not an output"),
        ({"connections": [link("a.out", "b.gain")]}, "b.gain is not an input"),
        ({"connections": [link("a.out", "b.int32_in")]}, "their types are Float64 and Integer"),
        ({"connections": [link("a.grid_out", "b.in")]}, "their types are Float64[2,3] and Real"),
        (
            {"connections": [link("a.out", "b.in"), link("b.out", "b.in")]},
            "b.in has two sources: a.out and b.out",
        ),
        (
            {"connections": [link("a.out", "b.in"), link("a.out", "b.in", "1ms")]},
            "with different delays",
        ),
        (
            {
                "assets": [probe("a", step="1us"), B],
                "connections": [link("a.out", "b.in", "10000h")],
                "duration": "20000h",
            },
            "use smaller delays",
        ),
    ],
)
def test_mistakes_in_a_scenario(folder, scenario, words):
    folder.write(**{"assets": [A, B]} | scenario)
    assert words in folder.refusal(variant="asan")


def test_a_scenario_as_users_save_it(folder):
    links = [link("a.out", "b.in") | {"delay": 0}, link("a.result", "b.in")]
    text = json.dumps(folder.write([probe("a", offset=3, int8_in=2.0), B], links), indent=1)
    folder.run()
    clean = folder.output.read_text()
    folder.scenario.write_text(text, encoding="utf-8-sig", newline="\r\n")
    folder.run()
    assert folder.output.read_text() == clean

    folder.scenario.write_text(text, encoding="utf-16")
    assert folder.refusal() == "scenario.json is UTF-16, or not text; save it as UTF-8"
    folder.scenario.write_text(text.replace('"duration"', '"assets": [], "duration"'))
    assert "duplicate object key" in folder.refusal()
    folder.scenario.write_text('{\n"assets": [],\n}')
    assert folder.refusal(ranks=2).startswith("scenario.json:3:1: not JSON")
    folder.scenario = "/dev/zero"
    assert "larger than the limit of 30 MB" in folder.refusal()


def edit(old, new):
    return lambda files: files | {XML: files[XML].replace(old, new)}


def rename(old, new):
    return lambda files: {name.replace(old, new): content for name, content in files.items()}


def symbolic_link(files):
    entry = zipfile.ZipInfo("resources/link")
    entry.external_attr = 0o120777 << 16
    return files | {entry: "../../outside"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (edit("<CoSimulation", "<ModelExchange"), "is for model exchange only"),
        (edit('"2.0"', '"1.0"'), "the FMU is for FMI 1.0"),
        (edit("</ModelVariables>", ""), "modelDescription.xml:25: mismatched tag"),
        (edit('valueReference="1"', 'valueReference="x"'), 'valueReference can\'t be "x"'),
        (edit('dependencies="9"', 'dependencies="99"'), "it refers to variable 99"),
        (edit('"keep"', '"gain"'), "has two variables named gain"),
        (edit("<fmiM", '<!DOCTYPE a [<!ENTITY b "c">]><fmiM'), "a DOCTYPE with declarations"),
        (rename("linux64", "win64"), "has no binary for this platform: it has win64, but not"),
        (rename(XML, f"inner/{XML}"), "no modelDescription.xml at its top"),
        (rename("resources/deep", "../.."), "the path ../../number.txt leaves the FMU's folder"),
        (rename("resources/deep", "/absolute"), "leaves the FMU's folder"),
        (rename("resources/deep", "a\\b"), "has a backslash"),
        (symbolic_link, "is a symbolic link"),
        (lambda files: files | {"resources/deep": ""}, "clashes with another"),
        (lambda files: files | {"binaries/linux64/probe.so": "text"}, "can't load probe2.fmu"),
        (lambda files: contents(3) | {XML: files[XML]}, "lacks the function fmi2Instantiate"),
    ],
)
def test_fmus_that_can_not_run(folder, change, words):
    pack(folder.path / "probe2.fmu", change(contents(2)))
    folder.write([A, B])
    assert words in folder.refusal(variant="asan")


def test_damaged_and_oversized_archives(folder):
    path = folder.path / "probe2.fmu"
    whole = path.read_bytes()
    folder.write([A, B])

    def with_sizes(size, count):
        changed, place = bytearray(whole), 0
        for _ in range(count):
            place = whole.index(b"PK\1\2", place + 1)
            struct.pack_into("<I", changed, place + 24, size)
        return changed

    middle = len(whole) // 2
    for content, words in [
        (b"", "is damaged, or not an FMU"),
        (whole[:middle], "is damaged, or not an FMU"),
        (whole[:middle] + bytes(8) + whole[middle + 8 :], "is damaged: binaries/linux64/probe.so"),
        (with_sizes(10, 1), "isn't of the size that the archive states"),
        (with_sizes(600_000_000, 1), "has 600 MB, and the limit is 500 MB"),
        (with_sizes(2_000_000_000, 3), "would unpack to 6 GB, and the limit is 4 GB"),
    ]:
        path.write_bytes(content)
        assert words in folder.refusal(variant="asan")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_file_may_be_in_an_archive_twice_only_if_it_is_the_same(folder):
    folder.write([B], record=["b.resource"])
    for number in ("4.5", "4.6"):
        with zipfile.ZipFile(folder.path / "probe2.fmu", "a") as archive:
            archive.writestr("resources/deep/number.txt", number)
        if number == "4.5":
            folder.run()
            assert folder.columns()["b.resource"][0] == 4.5
    assert "number.txt clashes with another" in folder.refusal()


def test_the_output_replaces_nothing_that_the_run_needs(folder):
    folder.write([A])
    for path, words in [
        (folder.scenario, "the scenario and --output both name"),
        (folder.path / "probe3.fmu", "an FMU and --output both name"),
        (folder.path / "no" / "out.csv", "No such file"),
    ]:
        assert words in refusal("cosim", folder.scenario, "--output", path)
    assert "give a scenario file" in refusal("cosim")
    assert "give one scenario" in refusal("cosim", folder.scenario, "out.csv")


def test_ranks_that_see_different_fmus(folder):
    folder.write([A, B])
    other = folder.path / "other"
    other.mkdir()
    shutil.copy(folder.path / "probe2.fmu", other)
    pack(other / "probe3.fmu", contents(3) | {"resources/deep/number.txt": "9"})
    command = [build() / "halolife", "cosim", "scenario.json"]
    ranks = [["env", "-C", place, *command] for place in (folder.path, other)]
    assert "differ in the checksum of probe3.fmu" in execute(mpirun_each(ranks), code=2).stderr
