"""--region, and the view that follows life in a film of the plane."""

import itertools
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import boards
import golly
from disturb import small_disk
from harness import ROOT, halolife, refusal, result

GUN = ROOT / "examples/gosper-gun.rle"
GLIDER = "bo$2bo$3o!\n"
STROBING = "B013468/S023"  # its background is alive in odd generations


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text(region):
    return ",".join(map(str, region))


def outputs(*names):
    return [word for name in names for word in ("--output", name)]


def picture(path):
    """The region that it states, and its shades."""
    with Image.open(path) as image:
        return tuple(map(int, image.info["halolife region"].split(","))), np.asarray(image)


def enlarged(cells, side=512):
    zoom = max(1, side // max(cells.shape))
    return np.uint8(255) * cells.repeat(zoom, 0).repeat(zoom, 1)


def drawn(live, region):
    left, top, width, height = region
    cells = np.zeros((height, width), bool)
    for x, y in live:
        if 0 <= x - left < width and 0 <= y - top < height:
            cells[y - top, x - left] = True
    return cells


def placed(cells, region):
    return {(region[0] + x, region[1] + y) for x, y in boards.cells(cells)}


def as_array(lines):
    return np.array([[c == "O" for c in line.ljust(len(lines[0]))] for line in lines])


@pytest.mark.parametrize("seed", range(6))
def test_files_show_the_crop_and_snapshots_the_whole(seed):
    draw = random.Random(seed)
    rows, cols = draw.randint(3, 150), draw.randint(65, 300)
    rule, torus = [("B3/S23", False), ("B36/S23", True), (STROBING, True)][seed % 3]
    generations = 2 * draw.randint(0, 3) + seed % 2
    start = boards.soup(rows, cols)
    end = boards.stepped(start, generations, rule, torus)
    top, left = draw.randint(-rows // 3, rows - 1), draw.randint(-cols // 3, cols - 1)
    bottom, right = (
        draw.randint(max(top, 0) + 1, rows + 30),
        draw.randint(max(left, 0) + 1, cols + 30),
    )
    asked = (left - cols // 2, top - rows // 2, right - left, bottom - top)
    crop = end[max(top, 0) : bottom, max(left, 0) : right]
    region = (max(left, 0) - cols // 2, max(top, 0) - rows // 2, *crop.shape[::-1])
    stored = crop ^ (rule == STROBING and generations % 2 == 1)

    done = halolife(
        *["run", "--input", boards.write("in.pbm", start), "--generations", generations],
        *["--rule", rule, "--boundary", "torus" if torus else "dead", "--region", text(asked)],
        *outputs("a.png", "a.rle", "a.cells", "a.pbm", "-"),
        *["--frames", "film", "--checkpoint", "saved.pbm", "--threads", draw.randint(1, 3)],
        ranks=[None, 3][seed % 2],
        variant="asan",
    )
    assert ("is cut down to" in done.stderr) == (region != asked)
    assert np.array_equal(as_array(done.stdout.split()), crop)
    stated, shades = picture("a.png")
    assert stated == region
    assert np.array_equal(shades, enlarged(crop))
    assert Path(f"film/frame-{generations:012}.png").read_bytes() == Path("a.png").read_bytes()
    assert golly.cells("a.rle") == placed(stored, region)
    assert np.array_equal(as_array(Path("a.cells").read_text().splitlines()[2:]), stored)
    assert np.array_equal(boards.read("a.pbm"), end)
    assert np.array_equal(boards.read("saved.pbm"), end)


def test_a_region_of_the_plane_may_reach_beyond_the_board_on_any_ranks():
    region = (-100, -70, 301, 200)
    run = ["run", "--input", GUN, "--generations", 60, "--region", text(region)]
    assert not halolife(*run, *outputs("1.png", "1.rle", "1.cells")).stderr
    halolife(*run, *outputs("4.png", "4.rle", "4.cells"), "--threads", 2, ranks=4, variant="asan")
    for ending in ("png", "rle", "cells"):
        assert Path(f"1.{ending}").read_bytes() == Path(f"4.{ending}").read_bytes()
    expected = drawn(golly.cells(GUN, 60), region)
    assert np.array_equal(picture("1.png")[1], enlarged(expected))
    assert np.array_equal(as_array(Path("1.cells").read_text().splitlines()[2:]), expected)


def test_a_region_that_life_cannot_reach_is_empty():
    run = ["run", "--input", GUN, "--generations", 5, "--region", "-2e18,2e18,3,2"]
    done = halolife(*run, *outputs("a.png", "a.rle", "-"), variant="asan")
    assert done.stdout == "...\n...\n"
    assert "stays empty, as life can't leave -5,-5,46,19 in this run" in done.stderr
    assert not picture("a.png")[1].any()
    assert Path("a.rle").read_text().endswith("x = 0, y = 0, rule = B3/S23\n!\n")


def test_a_large_region_shows_the_density_of_its_own_blocks():
    board = boards.soup(40, 9000)
    run = ["run", "--input", boards.write("in.pbm", board), "--generations", 0]
    halolife(*run, "--region", "-4397,-17,4400,32", "--output", "a.png")
    density = board[3:35, 103:4503].reshape(8, 4, 1100, 4).mean((1, 3))
    expected = np.where(density > 0, 1 + np.floor(254 * np.sqrt(density)), 0)
    assert np.array_equal(picture("a.png")[1], expected)


def test_a_region_of_the_largest_board_costs_what_the_region_does():
    far = 10**9
    Path("in.rle").write_text(f"#CXRLE Pos={far},{-far}\n2o$2o!\n")
    run = ["run", "--input", "in.rle", "--generations", 10**18, "--stop-when-settled"]
    run += ["--region", f"{far - 1},{-far},3,3", *outputs("a.cells", "a.png"), "--frames", "film"]
    reply = result(*run, timeout=30)
    assert (reply["rows"], reply["region"]) == (2**31 - 2, [far - 1, -far, 3, 3])
    assert reply["peak_memory_bytes"] < 64e6
    assert Path("a.cells").read_text().endswith("\n.OO\n.OO\n.\n")


@pytest.mark.parametrize("name", ["part.rle", "part.cells"])
def test_a_part_does_not_pass_for_the_whole(name):
    soup = [40, 40, 3, "--boundary", "torus"]
    halolife(*soup, "--region", "-5,-5,10,10", "--output", name)
    again = halolife("run", "--input", name, "--generations", 0)
    assert f"{name}: it holds only the region -5,-5,10,10 of the board" in again.stderr
    assert "infinite plane" in again.stdout
    assert "it is not a checkpoint" in refusal(*soup, "--checkpoint", name, "--resume")

    before = Path(name).read_bytes()
    in_place = ["run", "--input", name, "--generations", 1, "--output", f"./{name}"]
    assert "would replace the input" in refusal(*in_place, "--region", "0,0,2,2")
    assert Path(name).read_bytes() == before


def test_a_run_resumes_from_all_its_cells_with_any_region():
    run = ["run", "--input", GUN, "--checkpoint", "saved.rle", "--resume", "--output", "a.rle"]
    halolife(*run, "--generations", 50, "--region", "0,0,4,4")
    halolife(*run, "--generations", 90, "--region", "20,5,40,40")
    live = golly.cells(GUN, 90)
    assert golly.cells("saved.rle") == live
    assert golly.cells("a.rle") == {(x, y) for x, y in live if x >= 20 and y >= 5}


@pytest.mark.parametrize(
    ("region", "output", "cause"),
    [
        *((bad, "a.png", "must be X,Y,W,H") for bad in ("1,2,3", "1,2,3,4,", "1.5,2,3,4")),
        *((bad, "a.png", "must be X,Y,W,H") for bad in ("--1,2,3,4", "3e18,0,1,1")),
        *((bad, "a.png", "from 1 to 2147483647") for bad in ("0,0,0,4", "0,0,4,-4", "0,0,3e9,1")),
        ("1500,0,9,9", "a.png", "outside the board, which is the region -1500,-10,3000,21"),
        ("0,-19,9,9", "a.png", "outside the board"),
        ("0,0,1025,5", "-", "a region of 5 x 1025 is too large to print"),
        ("0,0,5,5", "a.pbm", "a .pbm or a checkpoint always holds the whole board"),
    ],
)
def test_refusals(region, output, cause):
    assert cause in refusal(21, 3000, 10**15, "--region", region, "--output", output)
    assert not list(Path().iterdir())


def test_a_dry_run_plans_for_the_region():
    run = [2048, 2048, 1, "--frames", "film", "--dry-run"]
    whole, part = result(*run), result(*run, "--region", "24,24,2000,1000")
    assert (whole["region"], part["region"]) == (None, [24, 24, 1000, 1000])
    saved = whole["memory_per_rank_bytes"] - part["memory_per_rank_bytes"]
    assert saved == pytest.approx(5 * (2048**2 - 1000**2), abs=1)


def test_the_disk_needs_room_only_for_the_region(tmp_path):
    with small_disk(tmp_path / "disk", 200) as disk:
        files = ["--frames", disk, "--output", disk / "a.rle"]
        assert not halolife(2000, 2000, 3, *files, "--region", "0,0,50,50").stderr
        assert len(list(disk.glob("frame-*"))) == 4


def film(source, generations, every, *options, **how):
    """The view of each frame."""
    run = ["run", "--input", source, "--generations", generations, "--threads", 1, *options]
    halolife(*run, "--frames", "film", "--frames-every", every, **how)
    views = []
    for path in sorted(Path("film").glob("*.png")):
        with Image.open(path) as image:
            assert image.size == (1024, 1024)
            views.append(tuple(map(int, image.info["halolife region"].split(","))))
    return views


def test_a_film_of_a_gun_zooms_out_now_and_then_and_resumes_alike():
    views = film(GUN, 600, 40)
    assert [side for _, _, side, _ in dict.fromkeys(views)] == [64, 128, 256, 512]
    for frame in (0, 6, 15):
        live = golly.cells(GUN, 40 * frame)
        cells = drawn(live, views[frame])
        assert cells.sum() == len(live)
        shades = picture(f"film/frame-{40 * frame:012}.png")[1]
        assert np.array_equal(shades, enlarged(cells, 1024))

    unbroken = {path.name: path.read_bytes() for path in Path("film").iterdir()}
    shutil.rmtree("film")
    for end, ranks in [(200, None), (430, 2), (600, None)]:
        film(GUN, end, 40, "--checkpoint", "saved.rle", "--resume", ranks=ranks, variant="asan")
    assert {path.name: path.read_bytes() for path in Path("film").iterdir()} == unbroken


def test_a_film_travels_with_a_spaceship_and_never_turns_back():
    Path("in.rle").write_text("bo2bo$o$o3bo$4o!\n")  # it flies left, and its sparks flicker
    views = film("in.rle", 260, 13)
    assert {view[1:] for view in views} == {(-30, 64, 64)}
    assert all(after[0] <= before[0] for before, after in itertools.pairwise(views))
    assert drawn(golly.cells("in.rle", 260), views[-1]).sum() == 9


def test_a_film_zooms_in_on_what_is_left_and_then_keeps_still():
    Path("in.rle").write_text("o5000$3000b3o!\n")
    assert film("in.rle", 3, 1) == [(-2594, -1595, 8192, 8192), *[(2970, 4969, 64, 64)] * 3]
    assert np.count_nonzero(picture("film/frame-000000000000.png")[1]) == 2


@pytest.mark.parametrize("kept", [0, 100])
def test_a_film_goes_on_after_a_damaged_frame(kept):
    Path("in.rle").write_text(GLIDER)
    resuming = ["run", "--input", "in.rle", "--checkpoint", "saved.rle", "--resume"]
    resuming += ["--frames", "film", "--frames-every", 40]
    halolife(*resuming, "--generations", 20)
    first = Path("film/frame-000000000000.png")
    first.write_bytes(first.read_bytes()[:kept])
    assert "png" not in halolife(*resuming, "--generations", 40, variant="asan").stderr
    assert picture("film/frame-000000000040.png")[0] == (-20, -20, 64, 64)
