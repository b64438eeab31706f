"""Ranks that differ in their kernels, threads and memory, and what the result says of them."""

import json
import platform
import re
import socket

import pytest

from harness import build, execute, mpirun_each, refusal, require, result

BOARD = [6000, 2000, 200, "--boundary", "torus"]
HOST = re.escape(socket.gethostname().split(".")[0])
# The reference kernel is slower than any other by far more than a busy machine could hide.
FAST_AND_SLOW = (["--threads", 1], ["--threads", 1, "--kernel", "reference"])


def launch(common, *ranks, before=None, **options):
    """`before` has the words that some ranks have before the program."""
    program, before = [build() / "halolife", *common], before or {}
    commands = [[*before.get(rank, []), *program, *own] for rank, own in enumerate(ranks)]
    return execute(mpirun_each(commands), **options).stdout


def launch_json(common, *ranks, **options):
    return json.loads(launch([*common, "--json"], *ranks, **options))


def rows_of(run):
    return [rank["rows"] for rank in run["per_rank"]]


@pytest.mark.also_mpich
def test_rows_go_to_the_faster_kernel():
    run, alone = launch_json(BOARD, *FAST_AND_SLOW), result(*BOARD)
    assert (run["digest"], run["kernel"]) == (alone["digest"], "reference")
    fast, slow = run["per_rank"]
    assert (fast["kernel"], slow["kernel"]) == (alone["kernel"], "reference")
    assert fast["rows"] + slow["rows"] == 6000
    assert run["rows_moved"] >= 3000 - slow["rows"] > 1500
    assert re.match(HOST, slow["host"])
    assert 0 < slow["seconds"]["compute"] + slow["seconds"]["wait"] <= run["seconds"]["evolve"]


def test_with_the_balance_off_they_stay():
    run = launch_json([*BOARD, "--balance", "off"], *FAST_AND_SLOW)
    assert (rows_of(run), run["moves"], run["rows_moved"]) == ([3000, 3000], 0, 0)
    assert run["digest"] == result(*BOARD)["digest"]
    assert "--balance must be on or off" in refusal(*BOARD, "--balance", "yes")


@pytest.mark.parametrize(("balance", "end"), [("on", r"[1-9]\d+ rows moved"), ("off", ".* is off")])
def test_the_summary_names_the_slowest_host(balance, end):
    summary = launch([*BOARD, "--balance", balance], *FAST_AND_SLOW)
    assert re.search(rf"^balance +unequal workers: .* rank 1 on {HOST}.*; {end}$", summary, re.M)
    assert re.search(r"^engine .* kernels from \w+ to reference", summary, re.M)


@pytest.mark.also_mpich
def test_one_worker_is_not_unequal():
    assert "\nbalance" not in launch(BOARD, ["--threads", 1])


@pytest.mark.also_mpich
def test_a_rank_with_more_threads_starts_with_more_rows():
    run = launch_json([600, 100, 0], *(["--threads", count] for count in (1, 3, 2)))
    assert rows_of(run) == [100, 300, 200]
    assert ([rank["threads"] for rank in run["per_rank"]], run["threads"]) == ([1, 3, 2], 3)


@pytest.mark.also_mpich
def test_equal_bands_where_the_larger_would_not_fit():
    small = {1: ["env", "SLURM_MEM_PER_NODE=100000", "prlimit", "--as=1500000000"]}
    board = [100000, 120000, 0, "--density", 0]  # 1.5 GB
    run = launch_json(board, ["--threads", 1], ["--threads", 9], before=small)
    assert rows_of(run) == [50000, 50000]


def test_a_rank_takes_no_more_than_its_memory_allows():
    """The program is taken to need 46 MiB, the board 12.5, and a move of it 42 with the margin."""
    board = [6000, 16384, 40, "--halo-depth", 8]
    runs = [
        launch_json(board, *FAST_AND_SLOW, env={"SLURM_MEM_PER_NODE": str(mebibytes)})
        for mebibytes in (80, 103, 1000)
    ]
    none, some, all_it_wants = (rows_of(run)[0] for run in runs)
    assert 3000 == none < some < 4000 < all_it_wants
    assert len({run["digest"] for run in runs}) == 1


@pytest.mark.also_mpich
def test_auto_is_each_ranks_own_fastest_kernel():
    require(platform.machine() == "x86_64", "an older CPU is emulated for x86-64 only")
    board = [200, 3000, 50, "--threads", 1]
    old_cpu = {1: ["qemu-x86_64", "-cpu", "Nehalem"]}
    # qemu can't read another process's memory. UCX would use TCP instead, over which MPICH 4.0's
    # MPI_Finalize can hang in any program.
    env = {"OMPI_MCA_btl_vader_single_copy_mechanism": "none", "UCX_TLS": "^tcp"}
    run = launch_json(board, [], [], before=old_cpu, env=env)
    alone = result(*board)
    assert [rank["kernel"] for rank in run["per_rank"]] == [alone["kernel"], "portable"]
    assert run["digest"] == alone["digest"]
