"""The snapshot format: what is written, what is read back, and what is refused."""

import re
import shutil
import sys

import numpy as np
import pytest
from xxhash import xxh3_64_hexdigest

import boards
from harness import ROOT, execute, halolife, refusal, result

pytestmark = [pytest.mark.also_mpich, pytest.mark.quick]

FIXTURES = ROOT / "tests/fixtures"
MANUAL = (ROOT / "docs/reference/snapshots.md").read_text()


def digest_by_the_manual(path):
    program = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]
    return execute([sys.executable, "-c", program, path]).stdout.strip()


def reopen(path, *options, **how):
    return result("run", "--input", path, "--generations", 0, *options, **how)


@pytest.mark.parametrize(
    ("rows", "cols", "ranks", "variant"),
    [
        (1, 1, None, "release"),
        (3, 65, 5, "asan"),  # empty bands
        (2500, 4099, 2, "asan"),  # several chunks in each band
        (3, 5_000_003, 2, "release"),  # a row longer than a chunk
    ],
)
def test_ranks_read_and_write_their_own_rows(tmp_path, rows, cols, ranks, variant):
    board = boards.soup(rows, cols)
    start, copy = boards.write(tmp_path / "in.pbm", board), tmp_path / "out.pbm"
    run = reopen(start, "--output", copy, "--threads", 2, ranks=ranks, variant=variant)
    assert np.array_equal(boards.read(copy), board)
    assert f"# halolife digest {run['digest']}\n".encode() in copy.read_bytes()
    assert digest_by_the_manual(copy) == run["digest"] == reopen(copy)["digest"]


def test_a_snapshot_goes_on_where_its_run_ended(tmp_path):
    options = ["--rule", "B36/S23", "--boundary", "torus"]
    halolife(70, 131, 12, *options, "--output", tmp_path / "a.PBM", ranks=3)
    resumed = result("run", "--input", tmp_path / "a.PBM", "--generations", 18, ranks=2)
    unbroken = result(70, 131, 30, *options)
    for field in "generation", "rule", "boundary", "digest":
        assert resumed[field] == unbroken[field]


def test_version_1_snapshot_opens_for_ever(tmp_path):
    reopen(FIXTURES / "snapshot-v1.pbm", "--output", tmp_path / "out.rle")
    assert (tmp_path / "out.rle").read_text() == (
        "#CXRLE Pos=102,-38 Gen=5000000008\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n"
    )


def test_version_1_checkpoint_resumes_for_ever(tmp_path):
    checkpoint = shutil.copy(FIXTURES / "checkpoint-v1.pbm", tmp_path)
    command = [12, 21, 30, "--boundary", "torus"]
    resumed = result(*command, "--checkpoint", checkpoint, "--resume")
    assert resumed["generations_advanced"] == 20
    assert resumed["digest"] == result(*command)["digest"]


def test_the_manual_shows_a_real_header_and_defines_its_check():
    header = re.search(r"```\n(P4\n.*?)```", MANUAL, re.S)[1]
    assert (FIXTURES / "checkpoint-v1.pbm").read_bytes().startswith(header.encode())
    line = re.search(r"# halolife check (\w+)\n", header)
    assert xxh3_64_hexdigest(header.replace(line[0], "").encode()) == line[1]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], "cut off"),
        (lambda data: data[:-2] + bytes([data[-2] ^ 1]) + data[-1:], "the snapshot is damaged"),
        (lambda data: data.replace(b"generation 10", b"generation 11"), "header is damaged"),
        (lambda data: data.replace(b"\n21 12\n", b"\n22 12\n"), "header is damaged"),
        (lambda data: data.replace(b"# halolife rule B3/S23\n", b""), "no 'halolife rule' line"),
        (lambda data: data.replace(b"snapshot 1", b"snapshot 2"), "format version 2"),
    ],
)
def test_damage_is_refused_by_name(tmp_path, damage, message):
    path = tmp_path / "damaged.pbm"
    path.write_bytes(damage((FIXTURES / "checkpoint-v1.pbm").read_bytes()))
    line = refusal("run", "--input", path, "--generations", 1, ranks=2)
    assert message in line
    assert "damaged.pbm" in line


def test_padding_and_others_comments_are_ignored(tmp_path):
    data = (FIXTURES / "checkpoint-v1.pbm").read_bytes()
    path = tmp_path / "edited.pbm"
    edited = data.replace(b"P4\n", b"P4\n# halolife made this\n")
    path.write_bytes(edited[:-1] + bytes([edited[-1] | 0b111]))
    assert reopen(path)["digest"] == reopen(FIXTURES / "checkpoint-v1.pbm")["digest"]


@pytest.mark.slow
@pytest.mark.parametrize("ranks", [None, 2])
def test_a_band_of_more_than_2_to_the_31_bytes(tmp_path, ranks):
    path = tmp_path / "large.pbm"
    written = result(190_000, 190_001, 0, "--output", path, ranks=ranks)
    assert path.stat().st_size > 2**32
    assert digest_by_the_manual(path) == written["digest"] == reopen(path, ranks=ranks)["digest"]
    path.unlink()
