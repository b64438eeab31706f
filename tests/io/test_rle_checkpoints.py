"""Checkpoints of the live cells alone."""

import gzip
import json
import os
import random
import re
import shutil
import signal
import struct
from pathlib import Path

import pytest
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

import golly
from disturb import CHAOS, ENDLESS, background, contents, small_disk
from harness import ROOT, halolife, refusal, result

PLANE = ["run", "--input", "r.rle", "--threads", 1]
SAVING = [*PLANE, "--checkpoint", "saved.rle", "--resume"]


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r.rle").write_text("#CXRLE Pos=7,-300 Gen=1000\nb2o$2o$bo!\n")


def outcome(*command, **options):
    reply = result(*command, "--output", "end.rle", "--stats", "s.csv", **options)
    return reply["digest"], Path("end.rle").read_text(), Path("s.csv").read_text()


@pytest.mark.parametrize("name", ["saved.rle", "saved.RLE.gz"])
@pytest.mark.parametrize(
    "start", [PLANE, ["run", "--rows", 90, "--cols", 333, *CHAOS]], ids=["plane", "soup"]
)
def test_it_resumes_on_other_ranks_and_goes_further(start, name):
    expected = outcome(*start, "--generations", 1201)
    ways = [(0, None, 1), (301, 3, 2), (700, None, 3), (1201, 2, 1), (1201, None, 1)]
    for generations, ranks, threads in ways:
        command = [*start, "--checkpoint", name, "--resume", "--threads", threads]
        found = outcome(*command, "--generations", generations, ranks=ranks, variant="asan")
    assert found == expected
    assert Path(name).read_bytes().startswith(b"\x1f\x8b" if name.endswith("gz") else b"#CXRLE")


def test_a_signal_saves_a_run_with_no_end_in_sight():
    stats = Path("s.csv")
    command = [*SAVING, "--generations", ENDLESS, "--stats", stats, "--stats-every", 1000, "--json"]
    with background(*command, ranks=2) as job:
        job.wait_for(lambda: stats.exists() and stats.stat().st_size > 100)
        os.kill(job.rank(1), signal.SIGUSR1)
        generation = json.loads(job.finish(75).stdout)["generation"]
    assert Path("saved.rle").stat().st_size < 1000
    further = ["--generations", generation - 1000 + 40]
    assert result(*SAVING, *further, "--output", "a.rle")["generations_advanced"] == 40
    halolife(*PLANE, *further, "--output", "b.rle")
    assert Path("a.rle").read_text() == Path("b.rle").read_text()


@pytest.mark.parametrize(("ranks", "megabytes"), [(None, 50), (4, 180)])
def test_it_resumes_in_the_memory_that_its_run_had(ranks, megabytes):
    """Ash has many runs of cells in each tile, and gliders make the box around it vast."""
    halolife(1500, 1500, 0, "--output", "soup.rle")
    Path("r.rle").write_text(re.sub(":.*", "", Path("soup.rle").read_text()))
    how = {"ranks": ranks, "env": {"SLURM_MEM_PER_NODE": str(megabytes)}}
    halolife(*SAVING, "--generations", 20000, **how)
    assert result(*SAVING, "--generations", 20100, **how)["computed_share"] < 0.01


def test_golly_and_input_open_it():
    halolife(*SAVING, "--generations", 150)
    assert golly.survey("saved.rle").generation == 1150
    assert golly.cells("saved.rle") == golly.cells("r.rle", 150)
    halolife("run", "--input", "saved.rle", "--generations", 9, "--output", "end.rle")
    assert golly.cells("end.rle") == golly.cells("r.rle", 159)
    assert "halolife" not in Path("end.rle").read_text()


def test_a_pattern_that_has_died_out():
    Path("r.rle").write_text("o!\n")
    halolife(*SAVING, "--generations", 5)
    assert result(*SAVING, "--generations", 9, ranks=2)["generations_advanced"] == 4


def test_its_checksums_are_as_the_manual_says():
    def digest(cells):
        ends = [(x + 1, y) for x, y in cells], cells
        after, before = (sum(xxh3_64_intdigest(struct.pack("<2q", *p)) for p in ps) for ps in ends)
        return f"{(after - before) % 2**64:016x}"

    halolife(*SAVING, "--generations", 150)
    lines = Path("saved.rle").read_text().splitlines(keepends=True)
    assert lines[1:5] == [
        "#C halolife checkpoint 1\n",
        f"#C halolife origin 1000 {digest(golly.cells('r.rle'))}\n",
        f"#C halolife cells {digest(golly.cells('saved.rle'))}\n",
        f"#C halolife check {xxh3_64_hexdigest(''.join([*lines[:4], lines[5]]).encode())}\n",
    ]


def test_format_version_1_opens():
    shutil.copy(ROOT / "tests/fixtures/checkpoint-v1.rle", "saved.rle")
    reply = result(*SAVING, "--generations", 1103)
    assert (reply["generations_advanced"], reply["population"]) == (1003, 116)


def test_a_snapshot_under_that_name_resumes():
    """Version 1.1 wrote one, whatever the name."""
    board = ["run", "--rows", 90, "--cols", 333, *CHAOS]
    halolife(*board, "--generations", 10, "--checkpoint", "saved.pbm")
    Path("saved.pbm").rename("saved.rle")
    for generations in 20, 30:
        reply = result(
            *board, "--generations", generations, "--checkpoint", "saved.rle", "--resume"
        )
        assert reply["generations_advanced"] == 10
    assert reply["digest"] == result(*board, "--generations", 30)["digest"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (["--input", "moved.rle"], "another seed, density or input"),
        (["--input", "later.rle"], "another seed, density or input"),
        (["--rule", "B36/S23"], "with the rule B3/S23 and not B36/S23"),
        (["--rows", 900, "--cols", 900], "on the infinite plane"),
        (["--generations", 99], "at generation 1100, and this run goes from 1000 to 1099"),
        (["--checkpoint", "out.rle"], "not a checkpoint"),
    ],
)
def test_a_different_run_is_refused(change, cause, tmp_path):
    for name, old, new in ("moved.rle", "7,", "8,"), ("later.rle", "1000", "1001"):
        Path(name).write_text(Path("r.rle").read_text().replace(old, new))
    halolife(*SAVING, "--generations", 100, "--output", "out.rle")
    before = contents(tmp_path)
    assert cause in refusal(*SAVING, "--generations", 200, *change)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("seed", range(3))
def test_no_damage_changes_a_result(seed):
    halolife(*SAVING, "--generations", 100)
    text, pick = Path("saved.rle").read_text(), random.Random(seed)
    expected = result(*PLANE, "--generations", 110)["digest"]
    refused = 0
    for _ in range(12):
        at, lines = pick.randrange(len(text)), text.splitlines(keepends=True)
        line = pick.randrange(len(lines))
        damaged = pick.choice(
            [
                text[:at],
                text[:at] + pick.choice("0123456789bo$") + text[at + 1 :],
                "".join(lines[:line] + lines[line + 1 :]),
                "".join(lines[: line + 1] + lines[line:]),
            ]
        )
        Path("saved.rle").write_text(damaged)
        done = halolife(*SAVING, "--generations", 110, "--json", code=None)
        if done.returncode == 2:
            refused += 1
            assert "can't resume from saved.rle" in done.stderr
            assert Path("saved.rle").read_text() == damaged
        else:
            reply = json.loads(done.stdout)
            assert (reply["generations_advanced"], reply["digest"]) == (10, expected)
    assert refused >= 8


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Gen=1100", "Gen=1101", "header is damaged"),
        ("o!", "2o!", "checkpoint is damaged"),
        ("checkpoint 1", "checkpoint 2", "format version 2"),
    ],
)
def test_damage_is_named_as_an_input_too(old, new, cause):
    halolife(*SAVING, "--generations", 100)
    Path("saved.rle").write_text(Path("saved.rle").read_text().replace(old, new))
    assert cause in refusal("run", "--input", "saved.rle", "--generations", 1)
    assert cause in refusal(*SAVING, "--generations", 110, "--dry-run")


def test_line_ends_compression_and_other_comments_are_no_damage():
    halolife(*SAVING, "--generations", 100)
    text = re.sub("^x", "#C halolife check this\nx", Path("saved.rle").read_text(), flags=re.M)
    Path("saved.rle").write_bytes(gzip.compress(text.replace("\n", "\r\n").encode()))
    assert result(*SAVING, "--generations", 110)["generations_advanced"] == 10


def test_a_full_disk_leaves_the_last_one(tmp_path):
    with small_disk(tmp_path / "disk", 16) as disk:
        command = [*PLANE, "--rule", "B1/S1", "--checkpoint", disk / "saved.rle", "--resume"]
        halolife(*command, "--generations", 10)
        before = contents(disk)
        assert "No space left" in halolife(*command, "--generations", 500, code=1).stderr
        assert contents(disk) == before
