"""A sweep of the user's own workload, and of lists of variants."""

import hashlib
import re
import shutil

import pytest

import rules
from halolife_bench import storage
from halolife_bench import values as option_values
from halolife_bench.presentation import names
from halolife_bench.records import Board
from harness import ROOT, build, execute, result
from sweeping import ONCE, TINY, column, planned, refusal, rows, sweep, values, wrapper

ONE = [*ONCE, "--workers", 1]


def test_each_soup_has_its_own_digest(tmp_path):
    soup = ["--rule", "23/36", "--boundary", "torus", "--density", "0.123456789"]
    done = sweep(
        "strong", tmp_path, *TINY, *ONE, *soup, "--seed", f"0,{2**64 - 1}", "--", "--verify"
    )
    (found,) = storage.load(tmp_path)
    for run, seed in zip(found.runs, [0, 2**64 - 1], strict=True):
        assert run.point.workload == Board(96, 200, 20, "B36/S23", "torus", seed, 0.123456789)
        assert run.result.digest == result(96, 200, 20, *soup, "--seed", seed)["digest"]
        assert (run.point.options, run.command.split()[-2]) == ("--verify", "--verify")
        assert (run.result.nodes, run.result.peak_memory_bytes > 0) == (1, True)
        assert f"\nseed {seed}:\n" in done.stdout


def test_spellings_of_a_rule_are_one_point_and_any_name_can_be_stored(tmp_path):
    lopsided = "MAP" + "+/" * 42 + "+w"  # with B0
    spellings = f"HighLife,{rules.as_map(rules.table('B36/S23'))},{lopsided}=="
    arguments = [*TINY, *ONE, "--rule", spellings, "--boundary", "torus"]
    sweep("strong", tmp_path, *arguments, "--dry-run")
    sweep("strong", tmp_path, *arguments)
    (found,) = storage.load(tmp_path)
    assert [run.point.rule for run in found.runs] == ["B36/S23", lopsided]
    alone = result(96, 200, 20, "--rule", lopsided, "--boundary", "torus")
    assert found.runs[1].result.digest == alone["digest"]


def test_a_vast_plane_has_no_digest(tmp_path):
    (tmp_path / "blinker.rle").write_text("3o!\n")
    arguments = [*ONE, "--generations", 2_000_000, "--input", tmp_path / "blinker.rle"]
    sweep("strong", tmp_path, *arguments, "--", "--skip", "on")
    (found,) = storage.load(tmp_path)
    assert [(run.result.population, run.result.digest) for run in found.runs] == [(3, "")]


def test_an_input_brings_its_own_board(tmp_path):
    plane, torus = tmp_path / "acorn.rle", tmp_path / "=on a torus.rle"
    shutil.copy(ROOT / "examples/acorn.rle", plane)
    torus.write_text("x = 3, y = 3, rule = B36/S23:T50,40\nbo$2bo$3o!\n")
    arguments = [*ONE, "--generations", 30, "--input", f"acorn.rle,{torus.name}"]
    sweep("strong", tmp_path, *arguments, cwd=tmp_path)
    (found,) = storage.load(tmp_path)
    for run, path in zip(found.runs, [plane, torus], strict=True):
        alone = result("run", "--input", path, "--generations", 30)
        board = alone["rows"], alone["cols"], 30, alone["rule"], alone["boundary"]
        checksum = hashlib.sha256(path.read_bytes()).hexdigest()
        assert run.point.workload == Board(*board, None, None, input_sha256=checksum)
        assert (run.point.input, run.result.digest) == (path.name, alone["digest"])

    torus.write_text("x = 3, y = 1, rule = B36/S23:T50,40\n3o!\n")
    assert "which has changed since" in refusal("strong", tmp_path, *arguments, cwd=tmp_path)
    torus.write_text("x = 3, y = 1, rule = Wireworld\n3o!\n")
    assert "Wireworld" in refusal("strong", tmp_path / "new", *arguments, cwd=tmp_path)


def test_a_sweep_computes_every_cell_or_says_that_it_did_not(tmp_path):
    acorn = [*ONE, "--generations", 300, "--input", ROOT / "examples/acorn.rle"]
    sweep("strong", tmp_path / "dense", *acorn)
    sweep("strong", tmp_path / "skipping", *acorn, "--", "--skip", "on")
    (dense,), (skipping,) = (storage.load(tmp_path / n) for n in ("dense", "skipping"))
    assert dense.runs[0].result.computed_share == 1
    assert skipping.runs[0].result.computed_share < 0.5
    assert [names.series(s) for s in (dense, skipping)] == [
        "measured on 1 node",
        "measured on 1 node, counting skipped cells",
    ]


def test_a_rules_grid_gives_the_board(tmp_path):
    commands = planned("strong", tmp_path, *ONE, "--rule", "B36/S23:T50,40,23/3:P10,20")
    assert values(commands, "--rows", "--cols") == [("40", "50"), ("20", "10")]
    assert values(commands[:1], "--rule", "--boundary") == [("B36/S23", "torus")]


def test_variants_are_interleaved_after_their_warmup(tmp_path):
    log = tmp_path / "log"
    logged = wrapper(
        tmp_path / "logged", f'[[ $2 == --rows ]] && echo "$*" >>{log}; exec $real "$@"'
    )
    kernels = ["--kernel", "reference,portable", "--workers", 1, "--repeats", 2, "--warmup"]
    done = sweep("strong", tmp_path, *TINY, *kernels, *logged)
    assert re.findall(r"--kernel (\w+)", log.read_text()) == ["reference", "portable"] * 3
    assert column(tmp_path / "strong-local.csv", "kernel") == ["reference", "portable"] * 2
    assert re.findall("^(.*):$", done.stdout, re.M) == ["kernel reference", "kernel portable"]


def test_every_combination_is_planned(tmp_path):
    lists = ["--sizes", "100,200x300", "--threads", "1,2", "--halo-depth", "auto,4"]
    commands = planned("strong", tmp_path, *ONCE, *lists, "--balance", "on,off", "--workers", "2,4")
    assert len({tuple(words) for words in commands}) == len(commands) == 32
    assert sum("--halo-depth" in words for words in commands) == 16
    assert set(values(commands[:16], "-np", "--threads")) == {("2", "1"), ("1", "2")}
    assert set(values(commands, "--rows", "--cols")) == {("100", "100"), ("200", "300")}


def test_another_build_is_a_variant(tmp_path):
    _, other = wrapper(tmp_path / "clang/halolife", 'exec $real "$@"')
    both = [*TINY, *ONE, "--halolife", f"{build() / 'halolife'},{other}", "--rule", "23/36"]
    done = sweep("strong", tmp_path, *both)
    checksum = hashlib.sha256(other.read_bytes()).hexdigest()[:12]
    assert column(tmp_path / "strong-local.csv", "build")[1] == checksum
    assert "\nbuild clang:\n" in done.stdout
    sweep("strong", tmp_path, *both, "--halolife", other, "--repeats", 2)
    assert column(tmp_path / "strong-local.csv", "program") == ["", "clang", "clang"]

    other.write_text(other.read_text() + "# rebuilt\n")
    assert "begun with build" in refusal("strong", tmp_path, *both)


def test_the_size_study_gives_each_board_as_much_to_do(tmp_path):
    sweep("size", tmp_path, *ONCE, "--sizes", "100,50x2000,2000", "--updates", "1e7")
    found = rows(tmp_path / "size-local.csv")
    assert [(row["varied"], row["cols"], row["generations"]) for row in found] == [
        ("size", "100", "98"),
        ("size", "2000", "100"),
        ("size", "2000", "64"),
    ]
    listing = execute(["lscpu", "--caches=LEVEL,TYPE,ONE-SIZE", "--bytes"]).stdout
    caches = re.findall(r"(\d) +(?:Data|Unified) +(\d+)", listing)
    assert found[0]["caches"] == " ".join(f"L{level}={size}" for level, size in caches)


def test_delay_measures_the_clock_without_the_balance(tmp_path):
    assert set(values(planned("delay", tmp_path), "--balance")) == {("off",)}
    assert set(values(planned("delay", tmp_path, "--balance", "on"), "--balance")) == {("on",)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2,4,...,32", [1, 2, 4, 8, 16, 32]),
        ("1,2,4,...,20,48", [1, 2, 4, 8, 16, 20, 48]),
        ("1, 8,16,24, ..., 48", [1, 8, 16, 24, 32, 40, 48]),
        ("256,512", [256, 512]),
    ],
)
def test_lists_go_on_as_they_begin(text, expected):
    assert option_values.counts(text) == expected
