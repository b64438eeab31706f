"""POP's factors of a run, and what each worker did."""

import os
import random
import re

import pytest

from harness import beside_a_busy_loop, build, execute, halolife, result

DENSE = ["--skip", "off", "--kernel", "portable"]
COLS = 1024  # whole vectors, and so without padding or margins


def workers_of(run):
    return [worker for rank in run["per_rank"] for worker in rank["workers"]]


def useful_work(rows, seams, depth):
    """At each side of a seam, a step also computes depth - 1, ..., 1 of the neighbour's rows."""
    return rows / (rows + seams * (depth - 1))


@pytest.mark.quick
@pytest.mark.parametrize("seed", range(4))
def test_the_factors_follow_from_the_workers(seed):
    draw = random.Random(seed)
    ranks, threads, depth = 1 + seed // 3, draw.randint(1, 4), draw.randint(1, 16)
    rows, torus = draw.randint(200, 900), seed % 2
    options = ["--threads", threads, "--halo-depth", depth, "--balance", "off", *DENSE]
    options += ["--boundary", "torus" if torus else "dead"]
    run = result(rows, COLS, 5 * depth, *options, ranks=ranks if ranks > 1 else None)
    workers = workers_of(run)
    assert (len(workers), sum(worker["rows"] for worker in workers)) == (ranks * threads, rows)
    assert {worker["cpu"] for worker in workers} <= os.sched_getaffinity(0)
    compute = [worker["seconds"]["compute"] for worker in workers]
    assert run["efficiency"] == pytest.approx(
        {
            "load_balance": sum(compute) / len(compute) / max(compute),
            "communication": max(compute) / run["seconds"]["evolve"],
            "useful_work": useful_work(rows, len(workers) - 1 + torus, depth),
        }
    )
    assert all(0 < w["seconds"]["cpu"] < run["seconds"]["evolve"] for w in workers)
    assert run["cpu_share"] == min(worker["cpu_share"] for worker in workers)


def test_padding_and_the_margins_of_tiles_are_not_useful(tmp_path):
    assert result(50, 48, 8, *DENSE)["efficiency"]["useful_work"] in (48 / 64, 48 / 128)
    (tmp_path / "r.rle").write_text("x = 3, y = 3\nb2o$2o$bo!\n")
    plane = result("run", "--input", tmp_path / "r.rle", "--generations", 20000, "--threads", 1)
    assert plane["efficiency"]["useful_work"] == pytest.approx((48 / 64) ** 2, abs=0.02)


def test_a_worker_without_rows_counts_as_idle():
    run = result(2, COLS, 10, "--threads", 4, *DENSE)
    busy, idle = workers_of(run)[:2], workers_of(run)[2:]
    assert [(w["rows"], w["cpu"], w["seconds"]["compute"]) for w in idle] == [(0, None, 0)] * 2
    assert [worker["rows"] for worker in busy] == [1, 1]
    assert run["efficiency"]["load_balance"] <= 0.5


def test_a_run_of_no_generations_has_no_factors():
    run = result(20, 20, 0)
    assert (run["efficiency"], run["cpu_share"]) == (None, None)


@pytest.mark.parametrize(
    ("threads", "more"), [(1, ""), (2, r"load balance \d+%, communication \d+%, ")]
)
def test_the_summary_speaks_of_communication_only_between_workers(threads, more):
    summary = halolife(64, COLS, 8, "--threads", threads, "--halo-depth", 1, *DENSE).stdout
    assert re.search(f"^efficiency  {more}useful work 100%$", summary, re.M)


def test_the_summary_says_that_other_programs_took_the_core():
    words = [build() / "halolife", 1000, 1000, 200, "--kernel", "reference", "--threads", 1]
    summary = execute([*beside_a_busy_loop(), *words]).stdout
    lost = re.search(r"^busy +other programs took the cores: .* rank 0 .* (\d+)% ", summary, re.M)
    assert 25 < int(lost[1]) < 100


def test_oversubscribed_workers_do_not_blame_other_programs():
    threads = 2 * len(os.sched_getaffinity(0))
    summary = halolife(1000, 1000, 40, "--kernel", "reference", "--threads", threads).stdout
    assert "(oversubscribed)" in summary
    assert "other programs" not in summary
