"""Ensembles on ranks and threads, and what becomes of one that is stopped."""

import gzip
import json
import os
import random
import signal

import pytest

from disturb import background, contents, small_disk
from harness import ROOT, build, execute, halolife, mpirun_each, refusal, result
from lifetimes import ensemble

TABLES = ("output", "summary", "stats")
MANY = ["--sizes", "5,12x9", "--densities", "0.2,0.5", "--seeds", "1-9000", "--boundary", "torus"]
MANY += ["--generations", 100]
SLOW = ["--sizes", 16, "--seeds", "1-400000", "--boundary", "torus", "--generations", 1000]
STORED = ["--rules", "Life,B2-a/S12", "--sizes", "8,300", "--seeds", "1-2", "--generations", 40]


@pytest.mark.also_mpich
@pytest.mark.quick("src/ensemble/job", "src/cli/ensemble")
def test_the_files_are_the_same_on_any_ranks_and_threads(tmp_path):
    wanted = ensemble(tmp_path, *MANY, "--threads", 1, tables=TABLES)
    assert wanted[0].count("\n") == 1 + 2 * 2 * 9000
    assert ensemble(tmp_path, *MANY, "--threads", 2, ranks=3, tables=TABLES) == wanted
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{t}.csv" for t in sorted(TABLES)]


@pytest.mark.parametrize("variant", ["asan", "tsan"])
def test_unlike_ranks_under_a_sanitizer(tmp_path, variant):
    (wanted,) = ensemble(tmp_path, *MANY)
    command = [build(variant) / "halolife", "ensemble", *MANY, "--output", tmp_path / "other.csv"]
    execute(mpirun_each([[*command, "--threads", 2], [*command, "--kernel", "portable"]]))
    assert (tmp_path / "other.csv").read_text() == wanted


def test_a_table_goes_down_a_pipe(tmp_path):
    output, summary = ensemble(tmp_path, *MANY, tables=TABLES[:2])
    done = halolife("ensemble", *MANY, "--output", "-", ranks=2, cwd=tmp_path)
    assert (done.stdout, "36000: 1 rule x 2 sizes" in done.stderr) == (output, True)
    assert halolife("ensemble", *MANY, "--summary", "-", cwd=tmp_path).stdout == summary
    totals = result("ensemble", *MANY)
    lives = [int(line.split(",")[6]) for line in output.split()[1:] if ",," not in line]
    assert (totals["finished"], totals["settled"]) == (36000, len(lives))
    assert totals["lifetime_mean"] == pytest.approx(sum(lives) / len(lives), rel=1e-5)


def test_memory_does_not_grow_with_the_soups(tmp_path):
    arguments = ["--sizes", 3, "--generations", 4, "--threads", 1, "--output", tmp_path / "s.csv"]
    few, many = (result("ensemble", *arguments, "--seeds", f"1-{n}") for n in (50_000, 2_000_000))
    assert many["peak_memory_bytes"] < few["peak_memory_bytes"] + 2e6


def size_of(path):
    return path.stat().st_blocks * 512 if path.exists() else 0


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return ensemble(tmp_path_factory.mktemp("whole"), *SLOW, tables=TABLES[:2])


@pytest.mark.xdist_group("ensemble")
def test_a_job_that_is_stopped_again_and_again_loses_and_doubles_nothing(tmp_path, whole):
    saved, output = tmp_path / "saved", tmp_path / "output.csv"
    arguments = [*SLOW, "--checkpoint", saved, "--resume"]
    finished = 0
    for ranks, number in (2, signal.SIGUSR1), (None, signal.SIGKILL), (None, signal.SIGINT):
        before = size_of(saved)
        with background("ensemble", *arguments, "--output", output, "--json", ranks=ranks) as job:
            job.wait_for(lambda before=before: size_of(saved) > before + 100_000)
            os.kill(job.rank(1) if ranks else job.process.pid, number)
            done = job.finish(-number if number == signal.SIGKILL else 75)
        if number != signal.SIGKILL:
            totals = json.loads(done.stdout)
            assert finished <= totals["resumed"] < totals["finished"] < totals["soups"]
            assert f"stopped by {number.name} after {totals['finished']} of" in done.stderr
            finished = totals["finished"]
        assert not output.exists()

    # A node that fails leaves records torn.
    with saved.open("r+b") as file:
        for place in random.Random(1).sample(range(4096, 100_000), 5):
            file.seek(place)
            file.write(b"torn")
    assert ensemble(tmp_path, *arguments, ranks=2, tables=TABLES[:2]) == whole
    assert result("ensemble", *arguments)["resumed"] == 400000


@pytest.mark.xdist_group("ensemble")
def test_a_frozen_rank_holds_up_only_the_soups_that_it_has(tmp_path, whole):
    saved, output = tmp_path / "saved", tmp_path / "output.csv"
    arguments = [*SLOW, "--threads", 1, "--checkpoint", saved, "--output", output, "--json"]
    stored = result("ensemble", *SLOW, "--checkpoint", saved, "--dry-run")["disk_bytes"]
    with background("ensemble", *arguments, ranks=2) as job:
        job.wait_for(lambda: size_of(saved) > 100_000)
        os.kill(job.rank(1), signal.SIGSTOP)
        job.wait_for(lambda: size_of(saved) > 0.6 * stored)
        os.kill(job.rank(1), signal.SIGCONT)
        totals = json.loads(job.finish(0).stdout)
    assert output.read_text() == whole[0]
    assert 0 < totals["requests"] < stored / 16384 / 4  # the chunks


def test_a_job_without_a_checkpoint_leaves_the_old_file_and_nothing_else(tmp_path):
    output = tmp_path / "old.csv"
    output.write_text("old")
    before = contents(tmp_path)
    with background("ensemble", *SLOW[:3], "1-1e8", *SLOW[4:], "--summary", output) as job:
        job.wait_for(lambda: any(size_of(path) for path in tmp_path.glob(".*.partial")))
        assert "another run" in refusal("ensemble", *SLOW, "--summary", output)
        job.process.terminate()
        assert "only a run with --checkpoint keeps them" in job.finish(1).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("table", TABLES)
def test_the_disk_space_is_reckoned_a_little_high(tmp_path, table):
    arguments = ["--rules", "Life,B2-a/S12", "--sizes", 12, "--densities", "0.01-0.7:0.007"]
    arguments += ["--seeds", f"{10**12}-{10**12 + 30}", "--generations", 50]
    arguments += ["--checkpoint", tmp_path / "saved", "--resume", f"--{table}", tmp_path / "t.csv"]
    plan = result("ensemble", *arguments, "--dry-run")
    halolife("ensemble", *arguments)
    assert 0.97 < plan["disk_bytes"] / sum(path.stat().st_size for path in tmp_path.iterdir()) < 1.3


@pytest.mark.xdist_group("ensemble")
def test_a_disk_that_fills_loses_no_soup(tmp_path, whole):
    arguments = ["ensemble", *SLOW, "--threads", 1, "--output"]
    with small_disk(tmp_path / "small", 1000) as disk:
        assert "would take" in refusal(*arguments, disk / "a.csv")
    with small_disk(tmp_path / "larger", 30000) as disk:
        saved = disk / "a.csv.checkpoint"
        with background(*arguments, disk / "a.csv") as job:
            job.wait_for(lambda: any(size_of(path) for path in disk.glob(".*.partial")))
            (disk / "another job's").write_bytes(bytes(15_000_000))
            said = job.finish(1).stderr
        assert f"No space left on device; the results are kept: add --checkpoint {saved} " in said
        resumed = [*arguments, tmp_path / "a.csv", "--checkpoint", saved, "--resume"]
        assert result(*resumed)["resumed"] == 400000
    assert (tmp_path / "a.csv").read_text() == whole[0]


def test_soups_that_never_end_keep_few_others_unsaved(tmp_path):
    arguments = ["--rules", "B34/S34", "--sizes", 32, "--densities", 0.06, "--seeds", "1-5000"]
    arguments += ["--boundary", "torus", "--threads", 1, "--checkpoint", tmp_path / "saved"]
    with background("ensemble", *arguments, "--generations", "1e7", "--json") as job:
        job.wait_for(lambda: size_of(tmp_path / "saved") > 1500 * 4096)
        job.process.terminate()
        assert 4000 < json.loads(job.finish(75).stdout)["finished"] < 5000


def test_a_checkpoint_of_the_first_format(tmp_path):
    saved = tmp_path / "saved"
    saved.write_bytes(gzip.decompress((ROOT / "tests/fixtures/ensemble-v1.gz").read_bytes()))
    wanted = ensemble(tmp_path, *STORED, tables=TABLES)
    resumed = [*STORED, "--checkpoint", saved, "--resume"]
    assert result("ensemble", *resumed, "--stats", tmp_path / "s.csv")["resumed"] == 8
    assert ensemble(tmp_path, *resumed, tables=TABLES) == wanted


def test_a_checkpoint_is_never_overwritten_or_taken_for_another(tmp_path):
    saved, pattern = tmp_path / "saved", ROOT / "examples/acorn.rle"
    usual = {"--sizes": 5, "--generations": 9, "--checkpoint": saved}

    def words(changes):
        return ["ensemble", *(word for pair in (usual | changes).items() for word in pair)]

    halolife(*words({}))
    before = contents(tmp_path)
    assert "add --resume" in refusal(*words({}))
    others = {"--sizes": 6, "--generations": 90, "--seeds": 2, "--densities": 0.4}
    others |= {"--rules": "B2-a/S12", "--boundary": "torus", "--stats": tmp_path / "s.csv"}
    for name, value in others.items():
        assert f"with other {name};" in refusal(*words({name: value}), "--resume")
    assert "no checkpoint of" in refusal(*words({"--checkpoint": pattern}), "--resume", "--dry-run")
    assert "both name" in refusal(*words({"--output": saved}), "--resume")
    assert contents(tmp_path) == before


def test_ranks_must_agree(tmp_path):
    command = [build() / "halolife", "ensemble", "--sizes", 5, "--generations", 9, "--seeds"]
    assert "--seeds" in execute(mpirun_each([[*command, "1-9"], [*command, "2-10"]]), code=2).stderr
    execute(mpirun_each([[*command, "1-9"], [*command, "1-4,5-9"]]))
