"""What a new user meets: the help's examples, mistyped words, a missing command, and 1e6."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import ROOT, build, execute, halolife, mpirun, refusal, result

AWKWARD = 'it\'s a "$HOME" *.rle'


@pytest.fixture(autouse=True)
def among_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("acorn.rle", "3-engine.rle", "acorn", AWKWARD):
        shutil.copy(ROOT / "examples/acorn.rle", name)
    for name in ("heating.json", "Tank.fmu", "PI.fmu"):
        shutil.copy(build() / "examples/cosim" / name, name)


def paste(line):
    launcher = f'mpirun() {{ command {shlex.join(mpirun(1)[:-2])} "$@"; }}'
    env = {"PATH": f"{build()}:{os.environ['PATH']}"}
    return execute(["bash", "-c", f"{launcher}\n{line}"], env=env).stdout


@pytest.mark.parametrize("command", ["", "run", "sync", "cosim", "info"])
def test_the_examples_in_the_help(command):
    text = halolife(*command.split(), "--help").stdout
    examples = re.search(r"^Examples:\n((?:.+\n)+)", text, re.M)[1].splitlines()
    assert len(examples) >= 2
    for example in examples:
        assert f"halolife {command}" in example
        assert paste(example)
        for name in re.findall(r"--(?:output|stats|checkpoint|trace) (\w\S*)", example):
            assert Path(name).exists()


def test_the_help_names_the_other_program():
    assert "halolife-bench" in halolife("--help").stdout


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("rnu 9 9 1", "run"),
        ("cosm heating.json", "cosim"),
        ("help", "--help"),
        ("--verison", "--version"),
        ("run --hlep", "--help"),
        ("9 9 1 --thraeds 2", "--threads"),
        ("9 9 1 --halo_depth=2", "--halo-depth"),
        ("9 9 1 -verify", "--verify"),
        ("9 9 1 --check saved.pbm", "--checkpoint"),
        ("9 9 1 --boundary tours", "torus"),
        ("acorn.rle 100 --ouptut a.png", "--output"),
        ("sync --asets 3", "--assets"),
        ("sync --advance lookahead", "look-ahead"),
        ("cosim heating.json --inprocess", "--in-process"),
        ("Tank.fmu --duraton 1s", "--duration"),
        ("info --JSON", "--json"),
    ],
)
def test_a_mistyped_word_gets_the_nearest(words, meant):
    assert re.search(r"the nearest is ([\w-]+)", refusal(*words.split()))[1] == meant


def test_no_is_not_taken_for_a_mistyped_on():
    assert refusal(9, 9, 1, "--skip", "no").endswith("--skip must be on or off, not 'no'")


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("acorn.rle 200", "run --input acorn.rle --generations 200"),
        ("run acorn.rle 1e3", "run --input acorn.rle --generations 1e3"),
        ("acorn.rle", "run --input acorn.rle --generations 100"),
        ("acorn 7", "run --input acorn --generations 7"),
        ("3-engine.rle 7", "run --input 3-engine.rle --generations 7"),
        (
            "acorn.rle --threads=1 7 --json",
            "run --input acorn.rle --generations 7 --threads 1 --json",
        ),
        ("acorn.rle --gen 7", "run --input acorn.rle --generations 7"),
        ("40 50 7 acorn.rle", "run --input acorn.rle --rows 40 --cols 50 --generations 7"),
        ("acorn.rle 7 new.png", "run --input acorn.rle --generations 7 --output new.png"),
        ("40 50 new.png", "run --rows 40 --cols 50 --generations 100 --output new.png"),
        ("--json acorn.rle 7", "run --input acorn.rle --generations 7 --json"),
        ("--input acorn.rle --generations 7", "run --input acorn.rle --generations 7"),
        ("run --input acorn.rle 7", "run --generations 7 --input acorn.rle"),
        ("40 50 7 new.png", "run --rows 40 --cols 50 --generations 7 --output new.png"),
        ("--assets 2", "sync --assets 2"),
        ("heating.json", "cosim heating.json"),
        ("run heating.json --json", "cosim heating.json --json"),
        ("--duration 2s heating.json a.csv", "cosim heating.json --output a.csv --duration 2s"),
        ("Tank.fmu 10", "cosim Tank.fmu --duration 10s"),
        ("Tank.fmu 1min --record *", "cosim Tank.fmu --duration 1min --record '*'"),
    ],
)
def test_a_line_gets_the_command_to_type(words, meant):
    line = refusal(*words.split()).partition("; type: ")[2]
    assert line == f"{shlex.quote(str(build() / 'halolife'))} {meant}"
    assert paste(line)


def test_the_command_to_type_is_quoted_and_said_once():
    line = refusal(AWKWARD, 100, "--json", ranks=2).partition("; type: ")[2]
    expected = result("run", "--input", "acorn.rle", "--generations", 100)
    assert json.loads(paste(line))["digest"] == expected["digest"]


@pytest.mark.parametrize(
    "words",
    [
        ["two\nlines.rle", 100],
        ["long/" * 200 + "a.rle", 100],
        ["acorn.rle", "10s"],
        ["acorn.rle", "--input", "3-engine.rle"],
        ["acorn.rle", 100, "--generations", 5],
        ["acorn.rle", 40, 50, "--rows", 60],
        ["heating.json", 1, 2],
        ["--json"],
    ],
    ids=lambda words: " ".join(map(str, words))[:30],
)
def test_a_command_that_would_not_work_is_not_suggested(words):
    assert refusal(*words).endswith("; see 'halolife --help'")


@pytest.mark.parametrize(
    "words",
    [
        "acorn.rle 3-engine.rle",
        "acorn.rle 7 old.png",
        "acorn.rle 7 new.png new.rle",
        "40 50 7 old.png",
        "40 50 7 --resume saved.pbm",
        "acorn.rle 7 --json result.json",
    ],
)
def test_a_file_with_no_certain_place_is_named_and_gets_no_command(words):
    Path("old.png").touch()
    line = refusal(*words.split())
    assert f"unexpected argument '{words.split()[-1]}'" in line
    assert "type:" not in line


def test_options_before_the_command():
    assert refusal("--json", "info").endswith("put the command info before the options")


def test_a_file_with_the_name_of_a_number_changes_nothing():
    Path("20").touch()
    assert result(20, 20, 1)["rows"] == 20


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[(text, 10**6) for text in ("1e6", "1E6", "1e+6", "0.001e9", "10000000e-1", "+1000000")],
        ("2.5e3", 2500),
        ("0e9", 0),
        ("1e18", 10**18),
        ("9.99999999999999999e17", 10**18 - 1),
    ],
)
def test_a_count_with_an_exponent_is_exact(text, number):
    assert result(9, 9, text, "--dry-run")["generations"] == number


def test_every_command_takes_an_exponent():
    seed, every = 2**64 - 1, ["--checkpoint", "saved.pbm", "--checkpoint-every"]
    spelled = result("1e2", "2.5e2", "1e1", "--seed", "1.8446744073709551615e19", *every, "5e0")
    assert spelled["digest"] == result(100, 250, 10, "--seed", seed)["digest"]
    assert result("sync", "--assets", "1e1", "--duration", "1e2ms")["assets"] == 10
    assert len(result("info", "--threads", "3e0")["placement"][0]["thread_cpus"]) == 3


@pytest.mark.parametrize(
    "text",
    ["1.5e0", "1e-1", "1e20", "1.8446744073709551616e19", "1e99999999999999999999", "1.000", "1e",
     "e3", ".e3", "1e+", "1e3.0", "1e3x1e3", "-1e3", "0x10", ""],
)  # fmt: skip
def test_what_is_no_whole_number(text):
    cause = f"--seed must be a whole number from 0 to {2**64 - 1}, not '{text}'"
    assert refusal(9, 9, 1, "--seed", text).endswith(cause)
