"""--stop-when-settled, against periods that are known or found by brute force."""

import json
import math

import numpy as np
import pytest

import boards
import shapes
from harness import build, execute, halolife, mpirun, result

pytestmark = pytest.mark.quick("src/analysis/period")


def settle(tmp_path, start, *options, generations=10**9, torus=False, **how):
    run = ["run", "--input", boards.write(tmp_path / "start.pbm", start), "--stop-when-settled"]
    run += ["--generations", generations, "--boundary", ["dead", "torus"][torus]]
    return result(*run, *options, **how)


def brute_force(board, torus):
    """The first generation of the cycle, and its length."""
    seen = {}
    while (key := board.tobytes()) not in seen:
        seen[key] = len(seen)
        board = boards.stepped(board, 1, torus=torus)
    return seen[key], len(seen) - seen[key]


@pytest.mark.parametrize(
    ("placed", "period"),
    [
        ([], 1),
        ([(shapes.BLOCK, 9, 9)], 1),
        ([(shapes.BLINKER, 9, 9)], 2),
        ([(shapes.PULSAR_SEED, 15, 15)], 3),
        ([(shapes.PENTADECATHLON_SEED, 15, 15)], 15),
        ([(shapes.PENTADECATHLON_SEED, 15, 15), (shapes.BLINKER, 50, 5)], 30),
        ([(shapes.GLIDER, 0, 0)], 4 * math.lcm(60, 70)),
    ],
)
def test_the_least_period(tmp_path, placed, period):
    start = shapes.board(60, 70, *placed)
    reply = settle(tmp_path, start, "--output", tmp_path / "end.pbm", torus=True)
    assert (reply["period"], reply["finished"]) == (period, True)
    assert reply["generation"] <= 64 + 4 * (period if period <= 32 else math.lcm(period, 32))
    end = boards.stepped(start, reply["generation"], torus=True)
    assert np.array_equal(boards.read(tmp_path / "end.pbm"), end)


@pytest.mark.parametrize("side", range(5, 25, 2))
def test_soups_against_brute_force(tmp_path, side):
    start, torus = boards.soup(side, side + 3), side % 4 == 1
    first, period = brute_force(start, torus)
    reply = settle(tmp_path, start, torus=torus, variant="asan", ranks=[None, 3][side % 3 == 0])
    assert reply["period"] == period
    assert reply["generation"] >= first + period


@pytest.mark.parametrize(("shape", "period"), [(shapes.BLOCK, 1), (shapes.PULSAR_SEED, 6)])
def test_a_crowded_board_is_looked_at_less_often(tmp_path, shape, period):
    start = np.tile(shapes.board(6, 6, (shapes.BLOCK, 0, 0)), (200, 200))
    start[:30] = shapes.board(30, 1200, (shape, 12, 20), *[(shapes.BLINKER, 9, 90)] * (period > 1))
    replies = [settle(tmp_path, start, "--skip", skip) for skip in ("on", "off")]
    assert [reply["period"] for reply in replies] == [period] * 2
    assert replies[0]["generation"] == replies[1]["generation"] > 32


@pytest.mark.parametrize("seed", range(3))
def test_the_copy_follows_rows_that_move(tmp_path, seed):
    start = shapes.board(40, 160, (shapes.GLIDER, 0, 0), (shapes.BLINKER, 20, 0))
    alone = settle(tmp_path, start, torus=True)
    run = ["run", "--input", tmp_path / "start.pbm", "--generations", 10**6, "--boundary", "torus"]
    program = [
        build("asan") / "tests/life/backends/adaptive/halolife-restless",
        *run,
        "--stop-when-settled",
    ]
    done = execute([*mpirun(2 + seed), *program, "--json"], env={"SHUFFLE_SEED": str(seed)})
    moved = json.loads(done.stdout)
    assert moved["moves"] > 10
    assert (moved["period"], moved["generation"]) == (640, alone["generation"])


def test_at_the_last_generation_it_looks_ahead_and_keeps_its_results(tmp_path):
    start = shapes.board(40, 40, (shapes.PULSAR_SEED, 15, 15))
    records = ["--trace", tmp_path / "trace", "--stats", tmp_path / "stats.csv"]
    for generations, period in [(5, None), (31, 3)]:
        reply = settle(tmp_path, start, *records, "--threads", 1, generations=generations)
        plain = result("run", "--input", tmp_path / "start.pbm", "--generations", generations)
        assert (reply["period"], plain["period"]) == (period, None)
        assert (reply["generation"], reply["digest"]) == (generations, plain["digest"])
        (trace,) = (tmp_path / "trace").iterdir()
        assert trace.read_text().endswith(f", {generations}\n")
        assert (tmp_path / "stats.csv").read_text().split()[-1].startswith(f"{generations},")


def test_the_border_of_a_plane_gives_no_period(tmp_path):
    """A full rectangle is still under this rule only because nothing is born outside the board."""
    (tmp_path / "full.rle").write_text("x = 3, y = 3, rule = B3/S012345678\n3o$3o$3o!\n")
    run = ["run", "--input", tmp_path / "full.rle", "--generations", 0, "--stop-when-settled"]
    reply = result(*run)
    assert reply["period"] is None
    assert result(*run, "--rows", 3, "--cols", 3)["period"] == 1


def test_it_leaves_a_checkpoint_and_says_why_it_stopped(tmp_path):
    run = [20, 20, 10**6, "--stop-when-settled", "--checkpoint", tmp_path / "saved.pbm", "--resume"]
    first = result(*run, "--output", tmp_path / "end.pbm")
    assert np.array_equal(boards.read(tmp_path / "saved.pbm"), boards.read(tmp_path / "end.pbm"))
    again = halolife(*run).stdout
    assert f" of 1000000, from {first['generation']}\n" in again
    assert f"settled     yes, with period {first['period']}\n" in again
    assert "settled     no repeat was found\n" in halolife(99, 99, 9, "--stop-when-settled").stdout
