"""--verify finds wrong cells, and its cost follows the work."""

import pytest

from disturb import fault
from harness import refusal, result

pytestmark = pytest.mark.quick("src/analysis/verify")

SOUPS = [([120, 130, 20], "board"), ([12000, 12000, 20], "windows")]


@pytest.mark.parametrize(("size", "how"), SOUPS)
def test_a_right_board_passes(size, how):
    run = result(*size, "--verify", "--threads", 1, ranks=2)
    assert (run["verified"], run["digest"]) == (how, result(*size)["digest"])
    assert run["seconds"]["verify"] > 0


@pytest.mark.parametrize("size", [size for size, _ in SOUPS])
def test_a_lost_halo_fails_and_nothing_of_it_is_kept(size, tmp_path):
    options = {"ranks": 2, "env": fault("halo", rank=1), "cwd": tmp_path}
    assert result(*size, "--threads", 1, **options)["digest"] != result(*size)["digest"]
    files = ["--output", "out.pbm", "--checkpoint", "saved.pbm"]
    assert "verif" in refusal(*size, "--threads", 1, "--verify", *files, code=1, **options)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("blocks", "how"), [(1, "board"), (5000, "windows")])
def test_it_looks_where_a_sparse_board_is_alive(blocks, how, tmp_path):
    """The fault erases a halo, and with it half of a blinker that no corner or seam window sees."""
    pattern = tmp_path / "blinker.rle"
    body = f"3000bo$3000bo$3000bo900${'2o2b' * blocks}${'2o2b' * blocks}!"
    pattern.write_text(f"#CXRLE Pos=-10000,-1\nx = 1, y = 3, rule = B3/S23:P30000,2000\n{body}\n")
    run = ["run", "--input", pattern, "--generations", 10, "--threads", 1, "--verify"]
    assert result(*run, ranks=2)["verified"] == how
    assert "verification failed" in refusal(*run, ranks=2, env=fault("halo", rank=1), code=1)


@pytest.mark.parametrize("ranks", [None, 2])
def test_every_cell_of_a_small_pattern_is_checked_however_far_it_goes(ranks, tmp_path):
    """Its gliders leave more blocks behind than the reference may have at once."""
    (tmp_path / "r.rle").write_text("b2o$2o$bo!\n")
    run = ["run", "--input", tmp_path / "r.rle", "--generations", 300_000, "--threads", 1]
    reply = result(*run, "--verify", ranks=ranks, timeout=60)
    assert (reply["verified"], reply["population"]) == ("board", 116)
    assert reply["peak_memory_bytes"] < 64e6


def test_a_pattern_that_explodes_is_checked_in_windows_from_then_on(tmp_path):
    (tmp_path / "seed.rle").write_text("x = 1, y = 1, rule = B1/S012345678\no!\n")
    run = ["run", "--input", tmp_path / "seed.rle", "--generations", 1500, "--threads", 1]
    reply = result(*run, "--verify")
    assert (reply["verified"], reply["digest"]) == ("windows", result(*run)["digest"])
    assert reply["peak_memory_bytes"] < 64e6


def test_it_keeps_a_deep_halo(tmp_path):
    result(3000, 3000, 300, "--threads", 2, "--halo-depth", 150, "--verify", "--trace", tmp_path)
    rows = (tmp_path / "asset-0-measure.csv").read_text().splitlines()[1:]
    assert [int(row.split(",")[2]) for row in rows] == [150, 300]
