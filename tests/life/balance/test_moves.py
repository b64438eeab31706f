"""Rows move at random generations and to random partitions, and no cell changes."""

import json
import random
import re
import signal

import numpy as np
import pytest

import boards
import rules
from disturb import CHAOS, fault
from harness import build, execute, mpirun, mpirun_each, result, usable_kernels

RULES = ["B3/S23", "B34/S34", "B36/S23", "B2/S"]


def shuffled(seed, *arguments, ranks=([],), variant="release", before=(), env=None, **options):
    """Each of `ranks` is that rank's own options."""
    program = [
        *before,
        build(variant) / "tests/life/balance/halolife-shuffled",
        *arguments,
        "--json",
    ]
    settings = {"SHUFFLE_SEED": str(seed)} | (env or {})
    return execute(mpirun_each([*program, *own] for own in ranks), env=settings, **options)


def check_seed(seed, variant, tmp_path):
    pick = random.Random(seed)
    rows = pick.choice([13, 40, 131, 300])
    cols = pick.choice([1, 65, 512, 1025, 4100, 16500] if rows < 300 else [70, 5000])
    start, generations = boards.soup(rows, cols), pick.randint(60, 150)
    if seed % 3 == 0:  # strips with no life, and edges with nothing to tell
        start[abs(np.arange(rows) - pick.randrange(rows)) > 2] = False
    rule, torus = pick.choice(RULES), pick.random() < 0.5
    if pick.random() < 0.6:
        rule = rules.any_kind(pick, torus)
    kernels = usable_kernels()[: -1 if cols > 2000 else None]
    ranks = [
        ["--threads", pick.randint(2 - (count > 1), 3), "--kernel", pick.choice(kernels)]
        for count in [1 + seed % 4] * (1 + seed % 4)
    ]
    done = shuffled(
        *(seed, "run", "--input", boards.write(tmp_path / "start.pbm", start)),
        *("--generations", generations, "--rule", rule, "--boundary", ["dead", "torus"][torus]),
        *("--halo-depth", pick.choice([1, 3, 8, 16]), "--output", tmp_path / "end.pbm"),
        *("--stats", tmp_path / "stats.csv", "--trace", tmp_path / "trace"),
        *["--verify"] * (seed % 5 == 0),
        ranks=ranks,
        variant=variant,
    )
    populations = [start.sum()]
    for _ in range(generations):
        start = boards.stepped(start, 1, rule, torus)
        populations.append(start.sum())
    assert np.array_equal(boards.read(tmp_path / "end.pbm"), start)
    stats = (tmp_path / "stats.csv").read_text().split()[1:]
    assert stats == [f"{generation},{alive}" for generation, alive in enumerate(populations)]
    for trace in (tmp_path / "trace").iterdir():
        assert trace.read_text().endswith(f", {generations}\n")
    run = json.loads(done.stdout)
    assert run["moves"] > 0
    assert sum(rank["rows"] for rank in run["per_rank"]) == rows


@pytest.mark.parametrize("seed", range(36))
def test_against_the_reference(seed, tmp_path):
    check_seed(seed, ["release", "asan", "tsan"][seed // 4 % 3], tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 500))
def test_many_more(seed, tmp_path):
    check_seed(seed, "tsan" if seed % 7 == 0 else "release", tmp_path)


@pytest.mark.parametrize(
    ("rows", "cols", "variant"), [(3000, 9000, "tsan"), (90, 3000000, "release")]
)
def test_many_messages_and_windows_of_verify(rows, cols, variant):
    command = [rows, cols, 60, *CHAOS, "--halo-depth", 4, "--verify"]
    done = shuffled(1, *command, ranks=[["--threads", n] for n in (2, 1, 3, 1)], variant=variant)
    run = json.loads(done.stdout)
    assert (run["verified"], run["digest"]) == ("windows", result(*command[:-1])["digest"])
    assert run["rows_moved"] > rows


@pytest.mark.quick
def test_frames_and_every_output_come_out_the_same(tmp_path):
    def files(name):
        outputs = [
            word for end in ("pbm", "rle", "cells") for word in ("--output", f"{name}/o.{end}")
        ]
        (tmp_path / name).mkdir()
        return [500, 3000, 70, *CHAOS, "--frames", name, "--frames-every", 7, *outputs]

    shuffled(2, *files("moved"), ranks=[["--threads", 2]] * 3, cwd=tmp_path)
    result(*files("still"), "--threads", 1, cwd=tmp_path)
    moved, still = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
        for name in ("moved", "still")
    )
    assert moved == still


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "stop"])
def test_a_signal_in_the_middle_of_a_move(number, tmp_path):
    board = [2000, 4000, 400, *CHAOS]
    command = [*board, "--checkpoint", "saved.pbm", "--checkpoint-every", 9, "--resume"]
    command += ["--stats", "s.csv", "--halo-depth", 5]
    how = {"ranks": [["--threads", 2]] * 3, "cwd": tmp_path}
    for seed in range(4):
        env = fault("move", call=3 + 2 * seed, rank=seed % 3, signal=number)
        code = shuffled(seed, *command, env=env, code=None, **how).returncode
        assert code == 75 if number == signal.SIGTERM else code % 128 == number
    run = json.loads(shuffled(9, *command, **how).stdout)
    assert 0 < run["generations_advanced"] < 400
    assert run["digest"] == result(*board, "--stats", tmp_path / "whole.csv")["digest"]
    assert (tmp_path / "s.csv").read_text() == (tmp_path / "whole.csv").read_text()


@pytest.mark.parametrize(
    ("rows", "cols", "threads"),
    [
        (90000, 60000, [1, 1, 1]),
        (9000, 600000, [4]),
        (300000, 16000, [2, 3]),
        (8192, 100000, [64, 64]),
    ],
)
def test_no_rank_holds_its_rows_twice(rows, cols, threads, tmp_path):
    # Into files, since `time` writes its line in pieces that mpirun mixes with the others'.
    before = ["sh", "-c", 'exec time -f %M -o "$PEAKS/$OMPI_COMM_WORLD_RANK" "$0" "$@"']
    log = shuffled(
        *(5, rows, cols, *([60] if threads[0] > 9 else [10, "--halo-depth", 1])),
        ranks=[["--threads", count] for count in threads],
        before=before,
        env={"SHUFFLE_TELL": "1", "PEAKS": str(tmp_path)},
    ).stderr
    for rank, count in enumerate(threads):
        held = [int(band) for band in re.findall(rf"band {rank} (\d+)", log)]
        peak = (tmp_path / str(rank)).read_text()
        assert len(held) >= 3
        most = max(*held, rows * count / sum(threads))
        assert int(peak) * 1024 <= 1.25 * most * cols / 8 + 64e6


def test_a_move_that_cannot_be_made_leaves_the_run_going():
    command = [8000, 8000, 60, "--threads", 1, "--halo-depth", 2]
    done = shuffled(1, *command, ranks=[[], []], env=fault("map", rank=1))
    run = json.loads(done.stdout)
    assert (run["moves"], [rank["rows"] for rank in run["per_rank"]]) == (0, [4000, 4000])
    assert run["digest"] == result(*command)["digest"]


@pytest.mark.parametrize(("ranks", "rows", "variant"), [(2, 75, "asan"), (3, 50, "tsan")])
def test_a_program_keeps_the_band_that_it_was_told(ranks, rows, variant):
    done = execute([*mpirun(ranks), build(variant) / "tests/life/balance/library-shuffled"])
    assert re.fullmatch(rf"{rows} rows, [1-9]\d+ moves, then 0\n", done.stdout)
