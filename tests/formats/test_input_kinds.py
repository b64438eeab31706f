"""Kinds of file that pattern collections hold, beyond the plain formats."""

import shutil
from pathlib import Path
from random import Random

import pytest

import golly
from harness import ROOT, execute, halolife, result
from patterns import GLIDER, counted, drawing, run, shifted

pytestmark = pytest.mark.quick

KEPT = ROOT / "tests/fixtures/patterns"
R_PENTOMINO = {(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)}
BLINKER = {(0, 0), (1, 0), (2, 0)}


@pytest.fixture
def kept(tmp_path):
    return lambda name: Path(shutil.copy(KEPT / name, tmp_path))


def soup(random, rows, cols):
    return {(x, y) for x in range(cols) for y in range(rows) if random.random() < 0.4}


@pytest.mark.parametrize(
    ("name", "cells", "later", "golly_reads"),
    [
        ("rle-letters-alive.rle", R_PENTOMINO, 27, True),
        ("dblife-counts.l", shifted(BLINKER, 0, 1) | shifted(BLINKER, 20, 3), 6, True),
        ("lifehistory-marked.rle", R_PENTOMINO, 27, False),
        ("dos-eof.lif", R_PENTOMINO, 27, True),
        ("xlife-rule-line.lif", BLINKER, 3, False),
        ("life.mcl", R_PENTOMINO, 27, True),
        ("hash.cells", shifted(BLINKER, 0, 1), 3, True),
        ("crcrlf.cells", GLIDER, 5, False),
    ],
)
def test_kind(name, cells, later, golly_reads, kept):
    path = kept(name)
    assert run(path, 0).placed == cells
    board = run(path, 30, ranks=2)
    assert len(board.placed) == later
    assert not golly_reads or board.placed == golly.cells(path, 30)


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("cut.rle", "it may be cut off"),
        ("lifehistory-marked.rle", "LifeHistory's marks are dropped"),
    ],
)
def test_a_warning_comes_once(name, warning):
    done = halolife("run", "--input", KEPT / name, "--generations", 30, ranks=2)
    assert done.stderr.count(f"warning: {KEPT / name}: {warning}") == 1


def test_dblife_is_read_as_golly_reads_it(tmp_path):
    path, cells = tmp_path / "soup.rle", soup(Random(1), 20, 70)
    rows = [counted(row.rstrip(".")) or "." for row in drawing(cells, 20, 70, alive="O")]
    path.write_text("\n".join([f'! "a" (cells {len(cells)})', "! b", "9k35h@!", *rows, ""]))
    assert run(path, 4, ranks=2).placed == golly.cells(path, 4)


@pytest.mark.parametrize("board", ["", "#BOARD 21x16\n#WRAP 1\n", "#WRAP 0\n#BOARD 20x17\n"])
@pytest.mark.parametrize("side", [9, 10])
def test_mcell_is_read_as_golly_reads_it(board, side, tmp_path):
    path, cells = tmp_path / "soup.mcl", soup(Random(side), side, side)
    rows = [f"#L {counted(row)}$\n" for row in drawing(cells, side, side, alive="A")]
    path.write_text(f"#MCell 4.20\n#GAME Life\n#RULE 23/36\n{board}#D a\n" + "".join(rows))
    ours = run(path, 20, variant="asan")
    assert ours.placed
    assert ours.placed == golly.cells(path, 20)


def test_lifehistory_runs_as_its_live_cells_do(tmp_path):
    random = Random(2)
    body = "$".join("".join(random.choices(".ABCDE", k=37)) for _ in range(21))
    marked, plain, tree = tmp_path / "marked.rle", tmp_path / "plain.rle", tmp_path / "marked.mc"
    marked.write_text(f"x = 37, y = 21, rule = LifeHistory\n{body}!")
    plain.write_text("x = 37, y = 21\n" + body.translate(str.maketrans("BCDE", ".A.A")))
    table = ["-a", "RuleLoader", "-s", f"{golly.PATTERNS.with_name('Rules')}/"]
    execute(["bgolly", *table, "-m", 3, "-o", tree, marked])
    assert run(marked, 8).placed == run(tree, 5, ranks=2).placed == golly.cells(plain, 8)


def test_a_run_at_the_furthest_position_resumes(kept, tmp_path):
    far, checkpoint = kept("far.rle"), tmp_path / "checkpoint.pbm"
    command = ["run", "--input", far, "--generations", 100, "--checkpoint", checkpoint]
    assert result(*command)["digest"] == result(*command, "--resume")["digest"]
    board = run(checkpoint, 0)
    assert board.placed == shifted(GLIDER, 10**18 + 15, 25 - 10**18)
    assert board.report["generation"] == 10**18


@pytest.mark.parametrize("ending", ["rle", "cells", "pbm"])
def test_far_positions_that_the_first_release_wrote_are_read(ending, kept):
    assert run(kept(f"far-written.{ending}"), 4).placed == shifted(GLIDER, 3 - 10**18, 3 + 10**18)


def test_what_is_written_at_the_limit_is_read(tmp_path):
    limit, start = 2 * 10**18, tmp_path / "start.rle"
    start.write_text(f"#CXRLE Pos={limit - 2},{-limit} Gen={10**18}\nbo$2bo$3o!")
    paths = [tmp_path / f"out.{ending}" for ending in ("rle", "cells", "pbm")]
    halolife("run", "--input", start, "--generations", 0, *(f"--output={path}" for path in paths))
    for path in paths:
        assert run(path, 0).placed == shifted(GLIDER, limit - 2, -limit)
