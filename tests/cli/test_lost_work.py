"""A record that fails, or a second run of the same command, costs no work."""

import os
import re
import signal
from pathlib import Path

import pytest

from disturb import CHAOS, ENDLESS, background, file_fault, small_disk
from harness import build, execute, halolife, refusal, result

BOARD = ["run", "--rows", 90, "--cols", 70, *CHAOS, "--threads", 1]
RESUMING = [*BOARD, "--checkpoint", "saved.pbm", "--resume"]


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved_generation():
    return result("run", "--input", "saved.pbm", "--generations", 0)["generation"]


def unbroken(generations, *options):
    """The digest and the stats."""
    run = result(*BOARD, "--generations", generations, "--stats", "whole.csv", *options)
    return run["digest"], Path("whole.csv").read_text()


@pytest.mark.parametrize(("ranks", "every"), [(None, []), (2, ["--checkpoint-every", 1000])])
def test_stats_on_a_full_disk_go_on_whole_once_there_is_room(ranks, every, tmp_path):
    with small_disk(tmp_path / "disk", 512) as disk:
        (disk / "ballast").write_bytes(bytes(480 << 10))
        stats = ["--stats", disk / "s.csv", "--stats-every", 3]
        command = [*RESUMING, *stats, *every, "--generations", ENDLESS]
        _warning, line = halolife(*command, ranks=ranks, code=1).stderr.splitlines()
        reached = saved_generation()
        assert f"No space left on device; --resume goes on from generation {reached} " in line
        digest, rows = unbroken(reached + 50, "--stats-every", 3)
        kept = (disk / "s.csv").read_text()
        assert kept.endswith("\n")
        assert rows.startswith(kept)
        assert reached > int(kept.splitlines()[-1].split(",")[0])

        (disk / "ballast").unlink()
        run = result(*RESUMING, *stats, "--generations", reached + 50, variant="asan")
        assert (run["generations_advanced"], run["digest"]) == (50, digest)
        assert (disk / "s.csv").read_text() == rows
    assert sorted(path.name for path in tmp_path.iterdir()) == ["disk", "saved.pbm", "whole.csv"]


def test_stats_whose_sync_fails_are_kept_too():
    command = [*RESUMING, "--stats", "s.csv", "--checkpoint-every", 20, "--generations", 50]
    assert "Input/output error" in refusal(*command, env=file_fault("stats-sync"), code=1)
    assert saved_generation() == 20
    Path("s.csv").write_text(Path("s.csv").read_text()[:30] + "\0" * 99)
    assert (result(*command)["digest"], Path("s.csv").read_text()) == unbroken(50)


def test_stats_whose_latest_rows_fit_nowhere_are_set_aside():
    command = [*RESUMING, "--stats", "s.csv", "--generations"]
    done = execute(["prlimit", "--fsize=9000000", build() / "halolife", *command, ENDLESS], code=1)
    reached = saved_generation()
    assert f"are now s.csv.before-{reached + 1}" in done.stderr
    assert f"lacks the rows before generation {reached}" in halolife(*command, reached + 1).stderr


def test_stats_are_not_set_aside_over_the_file_of_another_run():
    command = [*RESUMING, "--stats", "s.csv", "--checkpoint-every", 20, "--generations", 50]
    Path("saved.pbm.latest-stats.csv").mkdir()
    held = Path("s.csv.before-21")
    with background(*BOARD, "--generations", ENDLESS, "--stats", held) as other:
        other.wait_for(held.exists)
        before = held.stat().st_ino
        assert "Input/output error" in refusal(*command, env=file_fault("stats-sync"), code=1)
        assert (saved_generation(), held.stat().st_ino) == (20, before)


@pytest.mark.parametrize("verify", [[], ["--verify"]], ids=["plain", "verified"])
def test_a_trace_on_a_full_disk(verify, tmp_path):
    command = [*RESUMING, "--stats", "s.csv", "--halo-depth", 1, *verify, "--generations"]
    with small_disk(tmp_path / "disk", 16) as disk:
        done = halolife(*command, ENDLESS, "--trace", disk, ranks=2, code=1)
    assert "No space left" in done.stderr.splitlines()[-1]
    end = saved_generation() + 9
    run = result(*command, end)
    assert run["generations_advanced"] == 9 < end
    assert (run["digest"], Path("s.csv").read_text()) == unbroken(end)


@pytest.mark.parametrize("record", ["--stats", "--frames", "--trace"])
def test_without_a_checkpoint_the_run_goes_on_to_its_output(record, tmp_path):
    with small_disk(tmp_path / "disk", 16) as disk:
        options = [record, disk / "record", "--output", "out.pbm", "--halo-depth", 1]
        done = halolife(*BOARD, "--generations", 20000, *options, ranks=2, code=1)
    warning, failure = (line for line in done.stderr.splitlines() if "No space left" in line)
    assert (warning.startswith("halolife: warning"), "warning" in failure) == (True, False)
    assert result("run", "--input", "out.pbm", "--generations", 0)["digest"] == unbroken(20000)[0]


def has_grown(path):
    return lambda: path.exists() and path.stat().st_size > 40


def test_the_first_run_is_none_the_worse(tmp_path):
    command = [*RESUMING, "--generations", ENDLESS, "--stats", "s.csv", "--stats-every", 99]
    with background(*command) as job:
        job.wait_for(has_grown(tmp_path / "s.csv"))
        refusal(*command)
        job.process.send_signal(signal.SIGUSR1)
        job.finish(75)
    assert not list(tmp_path.glob(".*"))
    assert Path("s.csv").read_text() == unbroken(saved_generation(), "--stats-every", 99)[1]


def test_a_run_that_is_slow_to_start_leaves_a_newer_ones_trace_alone(tmp_path):
    os.mkfifo("pipe")
    trace = tmp_path / "trace/asset-3-measure.csv"
    with (
        background(*BOARD, "--generations", 5, "--input", "pipe", "--trace", "trace") as late,
        Path("pipe").open("w") as pipe,
        background("sync", "--trace", "trace", "--realtime", 1, "--duration", "1h") as first,
    ):
        first.wait_for(trace.exists)
        pipe.write("3o!\n")
        pipe.close()
        assert "trace is in use" in late.finish(2).stderr
        assert trace.exists()


def test_a_requeued_job_says_that_it_waits_for_the_lock_of_its_lost_node(tmp_path):
    command = [*RESUMING, "--stats", "s.csv", "--stats-every", 99, "--generations"]
    with background(*command, ENDLESS) as lost, Path("log").open("w") as log:
        lost.wait_for(has_grown(tmp_path / "s.csv"))
        with background(*command, 5, env={"SLURM_RESTART_COUNT": "1"}, stderr=log) as requeued:
            requeued.wait_for(Path("log").read_text, timeout=20)
            mode = (tmp_path / ".s.csv.lock").stat().st_mode
            assert mode & 0o666 == 0o666, "other users take it too"
            lost.kill()
            requeued.finish(0)
    assert re.fullmatch(
        f"halolife: warning: saved.pbm is in use by another run, process {lost.process.pid} on .*; "
        "waiting up to 600 s for that to end\n",
        Path("log").read_text(),
    )


def test_long_names_that_differ_at_the_end_are_different_files(tmp_path):
    first, second = (tmp_path / ("n" * 250 + end) for end in "12")
    with background(*BOARD, "--generations", ENDLESS, "--stats", first) as job:
        job.wait_for(has_grown(first))
        halolife(*BOARD, "--generations", 5, "--stats", second)
    assert second.read_text() == unbroken(5)[1]


def test_a_file_system_without_locks(tmp_path):
    command = [*RESUMING, "--stats", "s.csv", "--trace", ".", "--generations"]
    halolife(*command, 5, env=file_fault("no-locks"))
    run = result(*command, 9, env=file_fault("no-locks"))
    assert not list(tmp_path.glob(".*"))
    assert (run["digest"], Path("s.csv").read_text()) == unbroken(9)
