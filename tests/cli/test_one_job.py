"""Ranks that were given different jobs are refused before any work."""

import json
import re

import pytest

from disturb import ENDLESS, contents
from harness import build, execute, halolife, mpirun, mpirun_each, result

RUN = f"60 70 {ENDLESS}"
FILES = f"{RUN} --stats s --frames f --checkpoint c"


def launch(*jobs, **options):
    """Each job is the command of one rank."""
    return execute(mpirun_each(jobs), timeout=90, **options)


def program(line):
    return [build() / "halolife", *line.split()]


def check_refusal(done, pattern):
    assert done.stdout == ""
    assert re.fullmatch(f"halolife: the ranks differ in {pattern}\n", done.stderr), done.stderr


@pytest.mark.parametrize(
    ("common", "change", "first", "other"),
    [
        (RUN, "--rows 61", "60", "61"),
        (RUN, "--cols 71", "70", "71"),
        (RUN, "--generations 5", str(ENDLESS), "5"),
        (RUN, "--rule 23/36", "B3/S23", "B36/S23"),
        (RUN, "--boundary torus", "dead", "torus"),
        (RUN, "--seed 2", "1", "2"),
        (RUN, "--density 0.5000000000000001", "0.5", "0.5000000000000001"),
        (RUN, "--input a.rle", "none", "a.rle"),
        (RUN, "--balance off", "on", "off"),
        (RUN, "--skip off", "on", "off"),
        (RUN, "--halo-depth 2", "none", "2"),
        (RUN, "--max-delay 64", "none", "64"),
        (RUN, "--verify", "it off", "it on"),
        (RUN, "--stop-when-settled", "it off", "it on"),
        (f"{RUN} --output a.rle", "--output -", "a.rle", "a.rle,-"),
        (RUN, "--stats s", "none", "s"),
        (FILES, "--stats-every 2", "1", "2"),
        (FILES, "--frames g", "f", "g"),
        (FILES, "--frames-every 2", "1", "2"),
        (FILES, "--region -1,2,3,4e0", "none", "-1,2,3,4"),
        (RUN, "--trace t", "none", "t"),
        (RUN, "--json", "it off", "it on"),
        (RUN, "--checkpoint c", "none", "c"),
        (f"{FILES} --checkpoint-every 60", "--checkpoint-every 1m", "60", "60s"),
        (FILES, "--resume", "it off", "it on"),
        (RUN, "--dry-run", "it off", "it on"),
        ("sync", "--assets 5", "4", "5"),
        ("sync", "--step 10ms,20ms", "10ms", "10ms,20ms"),
        ("sync", "--core-step 5ms", "10ms", "5ms"),
        ("sync", "--max-delay 1s", "100ms", "1s"),
        ("sync", "--duration 1s", "10s", "1s"),
        ("sync", "--work sleep:exp:1ms", "none", "sleep:exp:1ms"),
        ("sync", "--seed 2", "1", "2"),
        ("sync", "--advance classic", "look-ahead", "classic"),
        ("sync", "--realtime 2", "none", "2"),
        ("sync", "--stall-timeout 1s", "60", "1"),
        ("sync", "--trace t", "none", "t"),
        ("sync", "--json", "it off", "it on"),
    ],
)
def test_a_setting_that_differs_is_named(common, change, first, other, tmp_path):
    (tmp_path / "a.rle").write_text("3o!\n")
    before = contents(tmp_path)
    same, odd = program(common), program(f"{common} {change}")
    done = launch(same, same, odd, cwd=tmp_path, code=2)
    check_refusal(done, f"{change.split()[0]}: rank 0 has {first}, and rank 2 has {other}")
    assert contents(tmp_path) == before


def test_another_command():
    done = launch(program(RUN), program("sync"), code=2)
    check_refusal(done, "their command: rank 0 has run, and rank 1 has sync")


@pytest.mark.parametrize(
    ("good", "bad"),
    [(RUN, f"{RUN} --colour"), (RUN, "walk"), ("sync", "sync 5"), ("info", "info 5")],
)
def test_a_mistake_on_one_rank_ends_all(good, bad):
    done = launch(program(good), program(bad), code=2)
    assert done.stderr == halolife(*bad.split(), code=2).stderr


def test_threads_kernels_and_spellings_may_differ():
    plain = result(60, 70, 40, "--boundary", "torus", "--threads", 1)
    other = "run --generations 40 --rule b3/s23:T70,60 --seed 1 --density .50 --threads 3 --json"
    done = launch(
        program("60 70 40 --boundary torus --threads 1 --json"),
        program(f"{other} --kernel portable"),
    )
    assert json.loads(done.stdout)["digest"] == plain["digest"]


def test_spellings_of_a_rule_and_its_grid_may_differ_with_an_input(tmp_path):
    (tmp_path / "a.rle").write_text("3o!")
    run = f"run --input {tmp_path / 'a.rle'} --generations 1 --json --rule"
    done = launch(
        program(f"{run} HighLife:T9,8"), program(f"{run} 23/36 --rows 8 --cols 9 --boundary torus")
    )
    assert json.loads(done.stdout)["rule"] == "B36/S23"


def test_another_version(tmp_path):
    version = halolife("--version").stdout.split()[1]
    later, copy = "9" + version[1:], tmp_path / "halolife"
    original = (build() / "halolife").read_bytes()
    copy.write_bytes(original.replace(f"{version}\0".encode(), f"{later}\0".encode()))
    copy.chmod(0o755)
    done = launch(program(RUN), [copy, *RUN.split()], code=2)
    check_refusal(done, f"their version of halolife: rank 0 has {version}, and rank 1 has {later}")


def test_the_library():
    done = execute([*mpirun(3), build("asan") / "tests/sync/unlike_ranks"])
    assert [line.split("differ in ")[1] for line in done.stdout.splitlines()] == [
        f"{setting}: rank 0 has {first}, and rank 2 has {other}"
        for setting, first, other in [
            ("the rows", 9, 10),
            ("the columns", 9, 10),
            ("the rule", "B3/S23", "B36/S23"),
            ("the rule", "B3/S23", "nonsense"),
            ("the boundary", "dead", "torus"),
            ("the generations to advance", 5, -1),
            ("the balance", "it on", "it off"),
            ("the max delay", "10us", "20us"),
            ("the core step", "none", "5us"),
            ("the rules", "look-ahead", "classic"),
            ("the real-time factor", 0, 2),
            ("the stall timeout", 60, 1),
            ("the trace", "none", "trace"),
            ("the end time", "100us", "200us"),
            ("what they create", "a board", "a time sync"),
        ]
    ]
