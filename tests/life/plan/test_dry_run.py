"""--dry-run predicts the real run, and touches nothing. test_run_refusals.py has its refusals."""

import re
import shlex

import pytest

from disturb import CHAOS, ENDLESS, background, contents
from harness import halolife, refusal, result

SETTING = (
    *("seed", "density", "input", "rows", "cols", "rule", "boundary", "generation"),
    *("version", "nodes", "ranks", "threads", "kernel", "halo_depth", "max_delay"),
)
FILES = ["--checkpoint", "c.pbm", "--stats", "s.csv", "--frames", "new/film", "--trace", "trace"]


def plan(*arguments, **options):
    return result(*arguments, "--dry-run", **options)


def setting(run):
    return {name: run[name] for name in SETTING}


@pytest.mark.parametrize(
    ("line", "ranks"),
    [
        ("301 200 9 --seed 7 --density 0.3 --rule B36/S23:T200,301 --threads 2", 3),
        ("2 50 9 --threads 2 --max-delay 5", 3),
        ("40 50 9 --threads 1 --halo-depth 99 --kernel portable", 2),
        ("run --input glider.rle --generations 500 --threads 1", 2),
    ],
)
def test_the_plan_is_what_then_runs(line, ranks, tmp_path):
    (tmp_path / "glider.rle").write_text("#CXRLE Gen=11\nbo$2bo$3o!\n")
    words = [*shlex.split(line), "--balance", "off"]
    run = result(*words, ranks=ranks, cwd=tmp_path)
    launched = plan(*words, ranks=ranks, cwd=tmp_path, variant="asan")
    assert setting(launched) == setting(run)
    assert launched["generations"] == run["generations_advanced"]
    assert launched["rows_per_rank"] == max(rank["rows"] for rank in run["per_rank"])

    alone = plan(*words, "--ranks", ranks, cwd=tmp_path, variant="asan")
    on_node = pytest.approx(launched.pop("memory_per_node_bytes"), rel=0.01)
    assert alone.pop("memory_per_node_bytes") == on_node
    assert alone == launched


@pytest.mark.parametrize(
    ("line", "ranks"),
    [
        ("100 100 5", 2),
        ("40000 40000 33 --threads 2", None),
        ("40000 40000 33 --threads 1", 2),
        ("200 4000000 33 --threads 2", None),
        ("8000000 90 33", None),
        ("2800 2800 1 --verify", 2),
        ("8192 8192 1 --output a.png --output a.pbm", 2),
    ],
)
@pytest.mark.parametrize("skip", ["on", "off"])
def test_the_planned_memory_is_that_of_a_real_run(line, ranks, skip, tmp_path):
    """With skipping, the plan has room for a change of form, which these soups don't come to."""
    words, options = [*shlex.split(line), "--balance", "off"], {"ranks": ranks, "cwd": tmp_path}
    words += ["--skip", skip]
    planned = plan(*words, **options)["memory_per_rank_bytes"]
    peak = result(*words, **options)["peak_memory_bytes"]
    assert (0.9 * planned - 25e6 if skip == "off" else 0.8 * planned - 35e6) < peak < planned + 3e6


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.quick
def test_nothing_is_computed_or_written(ranks, tmp_path):
    (tmp_path / "old.rle").write_text("kept")
    (tmp_path / "s.csv").write_text("kept")
    before = contents(tmp_path), tmp_path.stat().st_mtime_ns  # which a passing file would change
    words = [301, 70, ENDLESS, "--threads", 1, "--output", "old.rle", "--output", "a.pbm", *FILES]
    assert plan(*words, ranks=ranks, cwd=tmp_path)["writes"] == ["old.rle", "a.pbm", *FILES[1::2]]
    done = halolife(*words, "--dry-run", ranks=ranks, cwd=tmp_path)
    assert (contents(tmp_path), tmp_path.stat().st_mtime_ns) == before
    assert re.fullmatch("halolife: warning: .* on the disk of s.csv, .*\n", done.stderr)
    assert done.stdout.count("board       301 x 70, B3/S23, dead border\n") == 1
    assert f"band        {'150 to 151' if ranks else 301} rows for a rank\n" in done.stdout
    assert "fits here   yes\nwrites      old.rle (--output)\n" in done.stdout
    assert done.stdout.endswith(" trace (--trace)\n")


def test_a_board_beyond_this_node_is_planned():
    board = [10**7, 10**7, 1000, "--threads", 8]
    assert re.search(r"fits here   no: .* needs 1\d\.?\d* TB", halolife(*board, "--dry-run").stdout)
    job = plan(*board, "--ranks", 1000, "--nodes", 2)
    assert (job["ranks"], job["nodes"], job["threads"], job["fits"]) == (1000, 2, 8, False)
    # The memory bound, and the headroom for strips that change their back end.
    assert 1 < job["memory_per_rank_bytes"] / (10**14 / 8 / 1000) < 1.25 * 1.05
    assert job["memory_per_node_bytes"] == pytest.approx(500 * job["memory_per_rank_bytes"], 0.01)


def test_it_fits_exactly_where_the_run_is_not_refused():
    small = {"env": {"SLURM_MEM_PER_NODE": "200"}}
    assert plan(20000, 20000, 0, **small)["fits"]
    assert result(20000, 20000, 0, **small)["finished"]
    cause = refusal(50000, 50000, 0, **small).removeprefix("halolife: ")
    assert f"fits here   no: {cause}\n" in halolife(50000, 50000, 0, "--dry-run", **small).stdout
    assert plan(50000, 50000, 0, "--ranks", 4, "--nodes", 4, **small)["fits"]


def test_planned_ranks_have_one_thread_unless_told():
    for variable, threads in (("", 1), ("6", 6)):
        assert plan(99, 9, 1, "--ranks", 4, env={"OMP_NUM_THREADS": variable})["threads"] == threads


def test_ranks_are_either_started_or_planned():
    assert "leave out the launcher" in refusal(9, 9, 1, "--dry-run", "--ranks", 2, ranks=2)


def test_a_resumed_run(tmp_path):
    files = [*CHAOS, *FILES[:4], "--resume"]
    assert plan(30, 70, 10, *files, cwd=tmp_path)["first_generation"] == 0
    halolife(30, 70, 10, *files, cwd=tmp_path)
    before = contents(tmp_path)
    resumed = plan(30, 70, 25, *files, cwd=tmp_path, ranks=2, variant="asan")
    assert (resumed["first_generation"], resumed["generation"]) == (10, 25)
    assert "10 to 25, resumed" in halolife(30, 70, 25, *files, "--dry-run", cwd=tmp_path).stdout
    assert contents(tmp_path) == before

    def check_refusal(cause, *words):
        real = refusal(*words, cwd=tmp_path)
        assert cause in real
        assert refusal(*words, "--dry-run", cwd=tmp_path) == real

    check_refusal("of size 30 x 70", 31, 70, 25, *files)
    check_refusal("--stats-every 2", 30, 70, 25, *files, "--stats-every", 2)
    (tmp_path / "c.pbm").write_bytes((tmp_path / "c.pbm").read_bytes()[:-1])
    check_refusal("cut off", 30, 70, 25, *files)


def test_the_next_job_can_be_planned_while_one_runs(tmp_path):
    words = [200, 200, ENDLESS, "--threads", 1, "--checkpoint", "c.pbm", "--resume"]
    with background(*words, "--checkpoint-every", "1s", cwd=tmp_path) as job:
        job.wait_for((tmp_path / "c.pbm").exists)
        assert plan(*words, cwd=tmp_path)["first_generation"] > 0
        assert "in use by another run" in refusal(*words, cwd=tmp_path)


def test_a_pattern_from_standard_input(tmp_path):
    (tmp_path / "in").write_text("x = 3, y = 1, rule = B36/S23:T9,7\n3o!\n")
    with (tmp_path / "in").open() as pattern:
        piped = plan("run", "--input", "-", "--generations", 4, stdin=pattern, ranks=2)
    assert [piped[name] for name in SETTING[:7]] == [None, None, "-", 7, 9, "B36/S23", "torus"]
