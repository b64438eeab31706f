"""On the infinite plane, costs follow the live cells and not the bound on generations."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import boards
import golly
from harness import build, execute, halolife, mpirun, refusal, result

BLINKER, GLIDER = "3o!\n", "bo$2bo$3o!\n"
LARGEST_SIDE = 2**31 - 1


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "blinker.rle").write_text(BLINKER)
    (tmp_path / "glider.rle").write_text(GLIDER)


def plane(pattern, generations):
    return ["run", "--input", pattern, "--generations", generations]


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_glider_travels_far_beyond_the_memory(ranks):
    run = [*plane("glider.rle", 2_000_000), "--threads", 1]
    limited = ["prlimit", "--as=4000000000", build() / "halolife", *run]
    reply = json.loads(execute([*mpirun(ranks), *limited, "--output", "end.rle", "--json"]).stdout)
    assert reply["rows"] * reply["cols"] > 4e12
    assert reply["peak_memory_bytes"] < 64e6
    start = golly.cells("glider.rle")
    assert golly.cells("end.rle") == {(x + 500_000, y + 500_000) for x, y in start}
    assert "and more as the pattern grows" in execute([*limited, "--dry-run"]).stdout
    assert "of memory" in execute([*limited, "--skip", "off"], code=2).stderr


@pytest.mark.parametrize(
    ("bound", "ranks", "threads"), [(10**7, None, 1), (10**8, 3, 2), (10**18, 2, 8)]
)
def test_nothing_is_spent_on_a_bound_that_is_not_reached(bound, ranks, threads, tmp_path):
    run = [*plane("blinker.rle", bound), "--stop-when-settled", "--threads", threads, "--verify"]
    run += ["--checkpoint", "saved.rle", "--stats", "s.csv", "--frames", "film"]
    run += [word for ending in ("rle", "cells", "png") for word in ("--output", f"end.{ending}")]
    assert result(*run, "--dry-run", ranks=ranks)["memory_per_rank_bytes"] < 100e6
    reply = result(*run, ranks=ranks, timeout=30)
    assert (reply["generation"], reply["period"], reply["digest"]) == (2, 2, None)
    assert (reply["halo_depth"] >= 30, reply["verified"]) == (True, "board")
    assert reply["peak_memory_bytes"] < 64e6
    assert golly.cells("end.rle") == golly.cells("blinker.rle")
    assert np.count_nonzero(np.asarray(Image.open("film/frame-000000000001.png"))) == 3 * 16**2
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.*")) < 200e3


def test_a_refusal_names_the_limit_that_tiles_miss():
    command = ["prlimit", "--as=1000000000", build() / "halolife", *plane("blinker.rle", 10**9)]
    assert "ulimit -v allows" in execute([*command, "--threads", 8], code=2).stderr


@pytest.mark.parametrize(
    ("options", "sparse"),
    [
        ([], True),
        (["--rule", "B36/S23"], True),
        (["--rule", "B2/S"], False),
        (["--rows", 9000, "--cols", 9000], True),
        (["--rows", 9000, "--cols", 9000, "--rule", "B34/S34"], False),
        (["--rows", 20, "--cols", 20], False),
    ],
)
def test_a_dry_run_says_whether_the_board_stays_sparse(options, sparse):
    assert result(*plane("glider.rle", 10**4), *options, "--dry-run")["sparse"] == sparse


def test_the_planned_memory_of_a_small_pattern_is_small_at_any_bound():
    for bound in 10**3, 10**5, 4 * 10**5:
        plan = result(*plane("glider.rle", bound), "--threads", 1, "--dry-run")
        assert plan["memory_per_rank_bytes"] < 50e6


def test_the_digest_is_left_out_only_of_a_vast_and_nearly_empty_plane(tmp_path):
    """The values are those of the release before there was such a limit."""
    assert result(*plane("glider.rle", 10**5))["digest"] == "54ee63ad78914f2d"
    (tmp_path / "few.rle").write_text("2o$2o2000$1000000000b2o$1000000000b2o!\n")
    assert "digest      none" in halolife(*plane("few.rle", 0)).stdout
    (tmp_path / "tall.rle").write_text("3o2000000000$3o!\n")
    assert result(*plane("tall.rle", 4), timeout=20)["digest"] is None
    (tmp_path / "many.rle").write_text("200000o1100000$1000000bo!\n")
    assert result(*plane("many.rle", 0))["digest"] == "16974f584acb50f7"


def test_a_snapshot_as_the_input_costs_its_own_width():
    halolife(3000, 100, 0, "--rule", "B/S012345678", "--output", "soup.rle")
    Path("soup.rle").write_text(re.sub(":.*", "", Path("soup.rle").read_text()))
    halolife(*plane("soup.rle", 0), "--output", "soup.pbm")
    run = [*plane("soup.pbm", 10**18), "--stop-when-settled", "--output", "end.rle"]
    assert result(*run, ranks=2, timeout=20)["cols"] >= LARGEST_SIDE - 1
    assert re.sub(r"Gen=\d+", "Gen=0", Path("end.rle").read_text()) == Path("soup.rle").read_text()


def test_a_pattern_that_reaches_the_largest_side_is_saved_and_stops(tmp_path):
    gap = LARGEST_SIDE - 205
    (tmp_path / "wide.rle").write_text(f"2o{gap + 1}bo$2o{gap + 2}bo${gap + 2}b3o!\n")
    run = [*plane("wide.rle", 1000), "--threads", 1, "--checkpoint", "saved.rle"]
    message = refusal(*run, "--output", "end.rle", code=1)
    generation = int(re.search(r"at generation (\d+) the pattern has reached the edge", message)[1])
    assert 390 < generation <= 400
    assert not (tmp_path / "end.rle").exists()
    result(*plane("wide.rle", 390), "--threads", 1)
    assert result(*plane("saved.rle", 4), "--threads", 1)["population"] == 9


@pytest.mark.parametrize(("variant", "boundary"), [("asan", "torus"), ("tsan", "dead")])
def test_long_edges_and_moves_on_a_board_that_has_only_tiles(variant, boundary):
    """The edges are several messages long, and so are the live cells of the rows that move."""
    boards.write("soup.pbm", boards.soup(70, 40000))
    run = [*plane("soup.pbm", 64), "--rows", 70, "--boundary", boundary, "--halo-depth", 16]
    result(*run, "--cols", 41000, "--skip", "off", "--output", "dense.rle")
    program = [
        build(variant) / "tests/life/backends/adaptive/halolife-restless",
        *run,
        "--cols",
        400_000_000,
    ]
    program += ["--threads", 1, "--output", "tiles.rle", "--json"]
    env = {"SLURM_MEM_PER_NODE": "600", "SHUFFLE_SEED": "1"}
    assert json.loads(execute([*mpirun(3), *program], env=env).stdout)["rows_moved"] > 0
    dense, tiles = (
        re.sub(":.*", "", Path(name).read_text()) for name in ("dense.rle", "tiles.rle")
    )
    assert tiles == dense
