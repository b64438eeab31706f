"""A run counts all that it writes, and never fills the room that its board needs."""

import os
import signal
from pathlib import Path

import pytest

from disturb import CHAOS, ENDLESS, background, contents, small_disk
from harness import ROOT, halolife, refusal, result

BOARD = ["run", "--rows", 1000, "--cols", 1000, *CHAOS, "--threads", 1]  # 125 kB as a snapshot


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """With room for two snapshots and a half."""
    monkeypatch.chdir(tmp_path)
    with small_disk(tmp_path / "mount", 310) as path:
        Path("disk").symlink_to(path)
        yield Path("disk")


@pytest.mark.parametrize(
    ("present", "options", "fits"),
    [
        ("", "--checkpoint disk/c.pbm --checkpoint-every 5 --output disk/a.pbm", True),
        ("", "--checkpoint disk/c.pbm --output disk/a.pbm --output disk/b.pbm", False),
        ("", "--checkpoint disk/c.pbm --output disk/a.pbm --output b.pbm", True),
        ("other", "--checkpoint disk/c.pbm", True),
        ("other", "--checkpoint disk/c.pbm --checkpoint-every 5", False),
        ("other", "--checkpoint disk/c.pbm --checkpoint-every 1h", False),
        ("other", "--output disk/a.pbm --output link.pbm", False),
        ("a.pbm", "--output disk/a.pbm --output disk/b.pbm", True),
        ("b.pbm", "--output disk/a.pbm --output disk/b.pbm", False),
    ],
)
def test_snapshots_and_their_second_copies_count_together(present, options, fits, disk):
    Path("link.pbm").symlink_to("disk/linked.pbm")
    if present:
        (disk / present).write_bytes(b"x" * 125_100)
    command, before = [*BOARD, "--generations", 10, *options.split()], contents(disk)
    assert result(*command, "--dry-run")["fits"] == fits
    if fits:
        halolife(*command)
    else:
        assert "would take 125 kB, a bit for every cell; with" in refusal(*command, ranks=2)
        assert contents(disk) == before


@pytest.mark.parametrize("option", ["--checkpoint", "--output"])
@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
def test_a_snapshot_of_a_vast_plane_is_refused_with_advice(tmp_path, option, dry_run):
    run = ["run", "--input", ROOT / "examples/gosper-gun.rle", "--generations", 10**8]
    message = refusal(*run, option, tmp_path / "vast.pbm", *dry_run)
    assert "vast.pbm would take 1.25 PB" in message
    assert "an .rle or .rle.gz takes room for the live cells alone" in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("record", ["--stats", "--frames", "--trace"])
@pytest.mark.parametrize("name", ["saved.pbm", "saved.rle"])
def test_records_leave_room_for_the_checkpoint(record, name, disk):
    start = ["run", "--input", ROOT / "examples/acorn.rle", "--rows", 600, "--cols", 600]
    command = [*start, "--checkpoint", disk / name, "--resume", "--checkpoint-every", 200]
    done = halolife(*command, record, disk / "record", "--generations", ENDLESS, code=1)
    warning, failure = done.stderr.splitlines()
    assert "would take at least" in warning
    reached = result("run", "--input", disk / name, "--generations", 0)["generation"]
    assert f"to save its board; --resume goes on from generation {reached} " in failure
    assert reached > 20
    if record == "--stats":
        assert (disk / "record").read_text().split()[-1].startswith(f"{reached},")


def test_stats_leave_room_for_a_first_checkpoint_of_many_live_cells(disk):
    command = ["run", "--rows", 1300, "--cols", 1300, "--density", 0.1, "--generations", 10**6]
    command += ["--checkpoint", disk / "saved.rle", "--stats", disk / "s.csv"]
    assert "--resume goes on from generation" in halolife(*command, code=1).stderr
    assert (disk / "saved.rle").stat().st_size > 100e3


def test_records_leave_room_for_the_output(disk):
    command = ["run", "--rows", 600, "--cols", 600, *CHAOS, "--generations", 50]
    done = halolife(*command, "--frames", disk, "--output", disk / "out.pbm", ranks=2, code=1)
    assert "going on without it, for the output" in done.stderr
    saved = result("run", "--input", disk / "out.pbm", "--generations", 0)
    assert saved["digest"] == result(*command)["digest"]


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_disk_that_others_fill_leaves_the_last_checkpoint(ranks, disk):
    command = [*BOARD, "--checkpoint", disk / "saved.pbm", "--resume"]
    halolife(*command, "--generations", 10)
    stats = Path("s.csv")
    with background(*command, "--generations", ENDLESS, "--stats", stats, ranks=ranks) as job:
        job.wait_for(lambda: stats.exists() and stats.stat().st_size > 100)
        (disk / "ballast").write_bytes(b"x" * 100_000)
        before = {path: found for path, found in contents(disk).items() if path.name[0] != "."}
        os.kill(job.rank(0) if ranks else job.process.pid, signal.SIGUSR1)
        assert "can't write disk/saved.pbm: No space left" in job.finish(1).stderr
    assert contents(disk) == before
