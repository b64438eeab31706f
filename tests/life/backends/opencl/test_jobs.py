"""Whole jobs on devices, alone and beside CPUs, give the boards and files of any other job.

PoCL compiles anew for each rule, and on a dead border for each width modulo 8. So these keep to
few; tests/life/backends/opencl/test_opencl.c has the others.
"""

import json
import random
import re
import signal

import numpy as np
import pytest

import boards
import rules
from devices import ON_CPU, ON_DEVICE, job, job_result, pretend
from disturb import CHAOS, ENDLESS, background
from harness import ROOT, build, execute, halolife, mpirun, result

ACORN = ROOT / "examples/acorn.rle"
SHUFFLED = "tests/life/balance/halolife-shuffled"


def check_seed(seed, tmp_path):
    pick = random.Random(seed)
    torus = seed % 2 == 1
    rows = pick.choice([4, 13, 40, 131, 300])
    cols = pick.choice([1, 65, 233, 1025] if torus else [8, 248, 256, 4096])
    start, generations = boards.soup(rows, cols), pick.randint(40, 100)
    if seed % 3 == 0:  # a CPU's edges with nothing to tell
        start[abs(np.arange(rows) - pick.randrange(rows)) > 2] = False
    ranks = [ON_DEVICE, *pick.choices([ON_DEVICE, ON_CPU, ["--threads", 2]], k=1 + seed % 3)]
    pick.shuffle(ranks)
    rule = rules.lopsided(random.Random(seed // 16), b0=torus) if seed % 8 > 4 else "B3/S23"
    command = ["run", "--input", boards.write(tmp_path / "start.pbm", start), "--rule", rule]
    command += ["--boundary", ["dead", "torus"][torus], "--halo-depth", pick.choice([1, 3, 8, 16])]
    env = pretend() | {"SHUFFLE_SEED": str(seed), "HALOLIFE_PASS_DEPTH": pick.choice("28")}
    if rule != "B3/S23":  # one rank compiles it, and the others find it in PoCL's cache
        halolife(*command, "--generations", 1, *ON_DEVICE, env=env)
    command += ["--generations", generations, "--output", tmp_path / "end.pbm"]
    command += ["--stats", tmp_path / "stats.csv", *["--verify"] * (seed % 5 == 0)]
    job(
        command,
        *ranks,
        program=SHUFFLED if seed % 4 else "halolife",
        variant="asan" if seed % 5 == 1 else "release",
        env=env,
    )
    populations = [start.sum()]
    for _ in range(generations):
        start = boards.stepped(start, 1, rule, torus)
        populations.append(start.sum())
    assert np.array_equal(boards.read(tmp_path / "end.pbm"), start)
    stats = (tmp_path / "stats.csv").read_text().split()[1:]
    assert stats == [f"{generation},{alive}" for generation, alive in enumerate(populations)]


@pytest.mark.parametrize("seed", range(16))
def test_mixed_ranks_and_random_moves_against_the_reference(seed, tmp_path):
    check_seed(seed, tmp_path)


def test_two_lopsided_tables_on_mixed_ranks_with_random_moves():
    board = [131, 256, 61, "--rule", "B013/S24H", "--boundary", "torus", "--halo-depth", 3]
    done = job([*board, "--json"], ON_DEVICE, ON_CPU, ON_DEVICE, program=SHUFFLED)
    run, reference = json.loads(done.stdout), result(*board, "--kernel", "reference")
    assert run["rows_moved"] > 0
    assert 0.1 < run["population"] / (131 * 256) < 0.9
    assert run["digest"] == reference["digest"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 400))
def test_many_more(seed, tmp_path):
    check_seed(seed, tmp_path)


@pytest.mark.parametrize(
    "start", [[50, 250, 19, "--boundary", "torus"], ["run", "--input", ACORN, "--generations", 9]]
)
def test_no_race_and_no_access_out_of_bounds(start, tmp_path):
    """Oclgrind simulates a device, and tells of those on standard error."""
    command = [*start, "--stats", tmp_path / "s.csv"]
    (tmp_path / "oclgrind.icd").write_text("/usr/lib/oclgrind/liboclgrind-rt-icd.so\n")
    env = {"OCL_ICD_VENDORS": str(tmp_path), "OCLGRIND_DATA_RACES": "1", "HALOLIFE_PASS_DEPTH": "8"}
    done = job([*command, "--json"], ON_DEVICE, ON_DEVICE, env=env)
    run = json.loads(done.stdout)
    assert (run["per_rank"][0]["device"], done.stderr) == ("Oclgrind Simulator", "")
    assert run["digest"] == result(*start)["digest"]


@pytest.mark.quick
def test_more_ranks_than_rows():
    board = [2, 8, 5, "--boundary", "torus"]
    run = result(*board, *ON_DEVICE, ranks=3)
    assert run["digest"] == result(*board)["digest"]
    assert [rank["rows"] for rank in run["per_rank"]] == [1, 1, 0]


def test_a_pattern_its_frames_and_every_output_come_out_the_same(tmp_path):
    def files(name, *ranks):
        (tmp_path / name).mkdir()
        command = ["run", "--input", ACORN, "--generations", 150]
        command += ["--rows", 200, "--cols", 200, "--frames", ".", "--frames-every", 50]
        command += [f"--output={end}" for end in ("o.pbm", "o.rle", "o.cells", "-")]
        printed = job(command, *ranks, cwd=tmp_path / name).stdout
        return printed, {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    assert files("device", ON_DEVICE, ON_DEVICE) == files("cpu", ON_CPU)


def test_windows_of_verify_on_a_large_board():
    board = [3000, 4000, 40]
    run = job_result([*board, "--verify"], ON_DEVICE, ON_DEVICE)
    assert (run["verified"], run["digest"]) == ("windows", result(*board)["digest"])


def test_verify_finds_a_wrong_kernel():
    # Items lose their left margin, but not in the trial before a run.
    wrong = pretend(source="#define mul_hi(a, b) (walk->items > 3 ? 0 : (b) ? (a) >> 30 : 0)\n")
    said = halolife(100, 1024, 9, *ON_DEVICE, "--verify", env=wrong, code=1).stderr
    assert "verification failed" in said
    assert "the opencl kernel" in said


def test_a_kill_and_a_signal_and_resuming_between_devices_and_cpus(tmp_path):
    saved, board = tmp_path / "saved.pbm", [600, 500]
    options = [*CHAOS, "--checkpoint", saved, "--resume", "--stats", tmp_path / "s.csv", "--json"]
    endless = [*board, ENDLESS, *options, "--checkpoint-every", "20ms", *ON_DEVICE]
    with background(*endless, ranks=2) as run:
        run.wait_for(saved.exists)
        run.kill()
    first = saved.stat().st_ino
    with background(*endless) as run:
        run.wait_for(lambda: saved.stat().st_ino != first)
        run.process.send_signal(signal.SIGUSR1)  # which PoCL's compiler takes for itself
        stopped = json.loads(run.finish(75).stdout)
    assert 0 < stopped["generations_advanced"] < stopped["generation"]

    last = stopped["generation"] + 50
    assert json.loads(halolife(*board, last, *options).stdout)["generations_advanced"] == 50
    run = json.loads(halolife(*board, last + 30, *options, *ON_DEVICE, ranks=3).stdout)
    whole = result(*board, last + 30, *CHAOS, "--stats", tmp_path / "whole.csv")
    assert (run["generations_advanced"], run["digest"]) == (30, whole["digest"])
    assert (tmp_path / "s.csv").read_text() == (tmp_path / "whole.csv").read_text()


def test_without_a_checkpoint_the_driver_keeps_no_signal(tmp_path):
    stats = tmp_path / "s.csv"
    with background(64, 64, ENDLESS, *ON_DEVICE, "--stats", stats) as run:
        run.wait_for(lambda: stats.exists() and stats.stat().st_size > 100)
        run.process.send_signal(signal.SIGUSR1)
        run.finish(-signal.SIGUSR1)


# The reference kernel is slower than PoCL by far more than a busy machine could hide.
def test_a_device_starts_with_its_share():
    slow = [*ON_CPU, "--kernel", "reference"]
    for balance in ("off", "on"):
        run = job_result([4000, 2000, 64, "--balance", balance], ON_DEVICE, slow)
        assert run["digest"] == result(4000, 2000, 64)["digest"]
        assert run["per_rank"][0]["rows"] > 2400
        for seconds in (rank["seconds"] for rank in run["per_rank"]):
            assert 0 < seconds["compute"] + seconds["wait"] <= 1.001 * run["seconds"]["evolve"]


def test_rows_leave_a_device_that_is_slower_than_it_looks():
    env = pretend(megahertz=10**6)
    run = job_result([8000, 8000, 300], ON_DEVICE, ON_CPU, env=env)
    assert run["digest"] == result(8000, 8000, 300)["digest"]
    assert run["rows_moved"] > 3000
    assert run["per_rank"][0]["rows"] < 4000


@pytest.mark.parametrize(("cols", "boundary"), [(8000, "dead"), (7993, "torus"), (65536, "torus")])
def test_the_device_stays_within_its_bound_also_in_moves(cols, boundary):
    rows = 800000000 // cols
    options, env = ["--boundary", boundary, "--halo-depth", 1], pretend(peak=1, megahertz=10**5)
    start = job_result([rows, cols, 0, *options], ON_DEVICE, ON_CPU, env=env)
    done = job(
        [rows, cols, 6, *options, "--json"],
        ON_DEVICE,
        ON_CPU,
        program=SHUFFLED,
        env=env | {"SHUFFLE_TELL": "1", "SHUFFLE_SEED": "1"},
    )
    held = [start["per_rank"][0]["rows"], *map(int, re.findall(r"band 0 (\d+)", done.stderr))]
    run, (peak,) = json.loads(done.stdout), re.findall(r"peak (\d+), left 0\n", done.stderr)
    assert run["moves"] >= 2
    assert run["digest"] == result(rows, cols, 6, "--boundary", boundary)["digest"]
    assert run["device_memory_bytes"] == int(peak) <= 2.2 / 8 * max(held) * cols + 16e6


@pytest.mark.slow
def test_a_band_of_over_4_gb():
    board = [130000, 270000, 3, "--boundary", "torus"]
    assert result(*board, *ON_DEVICE, timeout=900)["digest"] == result(*board)["digest"]


def test_the_host_holds_no_copy_of_the_band():
    small, large = (result(rows, 40000, 1, *ON_DEVICE) for rows in (100, 20000))
    # PoCL's buffers are the host's memory too.
    grown = [large[name] - small[name] for name in ("peak_memory_bytes", "device_memory_bytes")]
    assert grown[0] < grown[1] + 0.2 * 20000 * 40000 / 8


@pytest.mark.parametrize(("ranks", "variant"), [(None, "release"), (3, "asan")])
def test_the_library(ranks, variant):
    done = execute([*mpirun(ranks), build(variant) / "tests/life/backends/opencl/library"])
    assert done.stdout == "the same\n" * (ranks or 1)
