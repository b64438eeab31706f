"""RLE, .cells, PNG and the printed board."""

import gzip
import re

import numpy as np
import pytest
from PIL import Image

import boards
import golly
from harness import halolife, refusal, result

GLIDER = "bo$2bo$3o!\n"
ENDINGS = [".rle", ".RLE.GZ", ".Cells", ".png", ".pbm"]


def convert(source, *outputs, options=(), generations=0, **how):
    outputs = [word for path in outputs for word in ("--output", path)]
    return halolife(
        "run", "--input", source, "--generations", generations, *options, *outputs, **how
    )


def pattern(tmp_path, text):
    path = tmp_path / "in.rle"
    path.write_text(text)
    return path


def shades(path):
    with Image.open(path) as image:
        return np.asarray(image)


@pytest.mark.parametrize(("rows", "cols", "ranks"), [(3, 64, 5), (2300, 4100, 2), (9, 9000, 4)])
def test_the_bytes_do_not_depend_on_the_ranks(tmp_path, rows, cols, ranks):
    board = boards.soup(rows, cols, 0.05)
    board[rows // 4 : rows // 2 + 1] = False
    source = boards.write(tmp_path / "in.pbm", board)
    convert(source, *(tmp_path / f"one{ending}" for ending in ENDINGS))
    many = [tmp_path / f"many{ending}" for ending in ENDINGS]
    convert(source, *many, options=["--threads", 2], ranks=ranks, variant="asan")
    for ending, path in zip(ENDINGS, many, strict=True):
        assert path.read_bytes() == (tmp_path / f"one{ending}").read_bytes()
    assert gzip.decompress(many[1].read_bytes()) == many[0].read_bytes()


@pytest.mark.parametrize(
    ("rows", "cols", "density", "boundary"),
    [(1, 1, 1, "dead"), (7, 64, 1, "dead"), (31, 128, 0.95, "torus"), (90, 333, 0.002, "dead")],
)
def test_golly_and_we_get_the_board_back_from_rle(tmp_path, rows, cols, density, boundary):
    board = boards.soup(rows, cols, density)
    rle, back = tmp_path / "out.rle", tmp_path / "back.pbm"
    convert(boards.write(tmp_path / "in.pbm", board), rle, options=["--boundary", boundary])
    assert golly.on_grid(golly.cells(rle), rows, cols) == boards.cells(board)
    convert(rle, back)
    assert np.array_equal(boards.read(back), board)

    lines = rle.read_text().splitlines()
    assert lines[1].endswith(f":{'T' if boundary == 'torus' else 'P'}{cols},{rows}")
    assert all(len(line) <= 70 and line[-1] in "bo$!" for line in lines[2:])
    assert not re.search(r"b[$!]|\$[$!]|(?<!\d)1[bo$]", "".join(lines[2:]))


@pytest.mark.parametrize("grid", ["", ":T40,31", ":P41,30"])
def test_golly_goes_on_from_our_position_and_generation(tmp_path, grid):
    source = pattern(
        tmp_path, f"#CXRLE Pos=-9,4 Gen=5000000000\nx = 3, y = 3, rule = B36/S23{grid}\nb2o$2o$bo!"
    )
    out = tmp_path / "out.rle.gz"
    convert(source, out, generations=7, ranks=2)
    assert golly.survey(out).generation == 5_000_000_007
    assert golly.cells(out, 1) == golly.cells(source, 8) != set()
    assert f"B36/S23{grid}\n".encode() in gzip.decompress(out.read_bytes())


def test_an_empty_board(tmp_path):
    rle, cells = tmp_path / "out.rle", tmp_path / "out.cells"
    halolife(3, 4, 5, "--density", 0, "--output", rle, "--output", cells, ranks=2)
    assert golly.survey(rle) == (5, 0, None)
    again = result("run", "--input", rle, "--generations", 0)
    assert [again[name] for name in ("rows", "cols", "generation", "population")] == [3, 4, 5, 0]
    comment = "!halolife-board position -2,-1 generation 5 rule B3/S23:P4,3"
    assert cells.read_text() == f"{comment}\n....\n.\n.\n"


def test_cells_keeps_a_bounded_board_whole(tmp_path):
    board = boards.soup(20, 71, 0.03)
    board[[0, 5, -1]] = board[:, [0, -1]] = False
    cells, back = tmp_path / "out.cells", tmp_path / "back.pbm"
    convert(boards.write(tmp_path / "in.pbm", board), cells)
    assert golly.cells(cells) == boards.cells(board)
    cells.write_text(cells.read_text().split("\n", 1)[1])  # the rows alone say as much
    convert(cells, back, options=["--rows", 20, "--cols", 71])
    assert np.array_equal(boards.read(back), board)


def test_cells_crops_the_infinite_plane(tmp_path):
    convert(pattern(tmp_path, GLIDER), tmp_path / "out.cells", generations=40)
    comment = "!halolife-board position 10,10 generation 40 rule B3/S23"
    assert (tmp_path / "out.cells").read_text() == f"{comment}\n.O.\n..O\nOOO\n"


@pytest.mark.parametrize("ranks", [None, 5])
def test_printing(tmp_path, ranks):
    source = pattern(tmp_path, f"#CXRLE Pos=-2,-2\nx = 3, y = 3, rule = B3/S23:P5,4\n{GLIDER}")
    assert convert(source, "-", ranks=ranks).stdout == ".O...\n..O..\nOOO..\n.....\n"


def test_refusals(tmp_path):
    assert "too large to print" in refusal(5, 1025, 1, "--output", "-")
    assert ".rle.gz, .cells or .png" in refusal(
        5, 5, 1, "--output", tmp_path / "a.cells.gz", ranks=2
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("rows", "cols", "zoom"), [(7, 10, 51), (300, 2048, 1)])
def test_a_small_picture_shows_each_cell(tmp_path, rows, cols, zoom):
    board = boards.soup(rows, cols)
    convert(boards.write(tmp_path / "in.pbm", board), tmp_path / "out.png")
    assert np.array_equal(shades(tmp_path / "out.png"), 255 * board.repeat(zoom, 0).repeat(zoom, 1))


@pytest.mark.parametrize(
    ("rows", "cols", "block"),
    [(2049, 31, 2), (75, 20_001, 16), (130, 100_003, 64), (5, 270_001, 256)],
)
def test_a_large_picture_shows_the_density_of_blocks(tmp_path, rows, cols, block):
    def block_sums(values):
        by_rows = np.add.reduceat(values, range(0, rows, block), 0, dtype=np.int32)
        return np.add.reduceat(by_rows, range(0, cols, block), 1)

    board = boards.soup(rows, cols, np.linspace(-0.1, 1.1, cols))
    convert(boards.write(tmp_path / "in.pbm", board), tmp_path / "out.png", ranks=3)
    density = block_sums(board) / block_sums(np.ones_like(board))
    expected = np.where(density > 0, 1 + np.floor(254 * np.sqrt(density)), 0)
    assert np.array_equal(shades(tmp_path / "out.png"), expected)


def test_a_picture_crops_the_infinite_plane_but_frames_keep_still(tmp_path):
    options = ["--frames", tmp_path / "film", "--frames-every", 20]
    source, out = pattern(tmp_path, GLIDER), tmp_path / "out.png"
    convert(source, out, options=options, generations=40, ranks=4, variant="asan")
    glider = np.pad([[0, 1, 0], [0, 0, 1], [1, 1, 1]], 1)
    assert np.array_equal(shades(out), 255 * glider.repeat(102, 0).repeat(102, 1))
    corners = [np.argwhere(shades(frame))[0] for frame in sorted(tmp_path.glob("film/*.png"))]
    assert (np.diff(corners, axis=0) > 0).tolist() == [[True, True]] * 2


def test_one_cell_shows_on_a_board_of_more_than_2_to_the_31_cells(tmp_path):
    text = "#CXRLE Pos=23499,23499 Gen=0\nx = 1, y = 1, rule = B3/S23:P47000,47000\no!\n"
    convert(pattern(tmp_path, text), tmp_path / "out.png", tmp_path / "out.rle", ranks=2)
    assert (tmp_path / "out.rle").read_text() == text
    with Image.open(tmp_path / "out.png") as image:
        brightness = np.asarray(image.convert("L"))
    assert np.argwhere(brightness > brightness[0, 0] + 64).tolist() == [[1468, 1468]]
