"""halolife.Board against NumPy and the program. It starts no MPI, so it runs in this process."""

import copy
import gzip
import io
import pickle
import random

import numpy as np
import pytest
from PIL import Image

import boards
import rules
from halolife import Board, Error, InputError, _cells
from harness import ROOT, result

ACORN, GUN = ROOT / "examples/acorn.rle", ROOT / "examples/gosper-gun.rle"
GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
LAYOUTS = [
    lambda cells: cells,
    np.asfortranarray,
    lambda cells: cells[::-1, ::-1].copy()[::-1, ::-1],
    lambda cells: cells.repeat(3, axis=1)[:, ::3],
    lambda cells: cells.tolist(),
]
DTYPES = ["?", "u1", "i1", "<i2", ">u2", ">i4", "u4", "i8", "u8"]

pytestmark = pytest.mark.usefixtures("library")


def any_index(pick, side):
    def end():
        return pick.choice([None, pick.randint(-side - 3, side + 3)])

    if pick.random() < 0.2:
        return pick.randrange(-side, side)
    return slice(end(), end(), pick.choice([None, None, 1, -1, 2, -3, 64, 65, 10**30]))


@pytest.mark.quick
@pytest.mark.parametrize("seed", range(8))
def test_any_board_does_what_numpy_does(seed):
    pick, generator = random.Random(seed), np.random.default_rng(seed)
    for _ in range(4):
        shape = pick.choice([1, 2, pick.randint(3, 200)]), pick.choice([1, 64, *range(2, 700, 37)])
        torus = pick.random() < 0.5
        rule = pick.choice(["B3/S23", rules.any_kind(pick, torus)])
        cells = generator.random(shape) < pick.choice([0.01, 0.4])
        given = pick.choice(LAYOUTS)(cells.astype(pick.choice(DTYPES)))
        board, generation = Board(given, rule, torus, threads=pick.choice([None, 1, 3])), 0
        for _ in range(5):
            key = tuple(any_index(pick, side) for side in shape)
            np.testing.assert_array_equal(board[key], cells[key].astype(np.uint8), strict=True)
            key = tuple(any_index(pick, side) for side in shape)
            board[key] = cells[key] = generator.random(cells[key].shape) < 0.4
            step = pick.randint(0, 9)
            board.advance(step)
            cells, generation = boards.stepped(cells, step, rule, torus), generation + step
            np.testing.assert_array_equal(board, cells)
            assert (board.generation, board.population) == (generation, cells.sum())
        assert (board.shape, board.torus, board.infinite) == (shape, torus, False)


@pytest.mark.parametrize("torus", [False, True])
def test_cells_put_on_a_board_that_has_settled_and_is_skipped(torus):
    board = Board.empty(700, 1024, torus=torus, threads=2)
    for part in np.s_[340:360, :30], np.s_[:20, 500:530], np.s_[345:350, 3:9]:
        board.advance(6000)
        cells = np.asarray(board, bool)
        board[part] = cells[part] = boards.soup(*cells[part].shape)
        board.advance(21)
        np.testing.assert_array_equal(board, boards.stepped(cells, 21, torus=torus))


def test_other_forms_of_an_index():
    cells = boards.soup(5, 7)
    board = Board(cells)
    for key in ..., (), 2, np.int8(-1), np.s_[1:3], np.s_[..., 2], np.s_[2, ...], np.s_[1, ..., 2:]:
        np.testing.assert_array_equal(board[key], cells[key].astype(np.uint8), strict=True)
    assert [row.tolist() for row in board] == cells.tolist()
    board[1:3] = cells[1:3] = 1
    board[:, 0] = cells[:, 0] = False
    np.testing.assert_array_equal(np.asarray(board, bool), cells, strict=True)
    for key in (5, 0), (0, -8), (0, 0, 0), (..., ...):
        with pytest.raises(IndexError):
            board[key]
    for key in [0, 1], cells, None, 0.5, True:
        with pytest.raises(TypeError, match="integers and slices"):
            board[key]
    with pytest.raises(ValueError, match="broadcast"):
        board[:2, :2] = GLIDER
    with pytest.raises(ValueError, match="always a copy"):
        np.asarray(board, copy=False)


def test_only_cells_in_another_form_are_copied():
    cells = boards.soup(6, 8).reshape(2, 3, 8)
    for same in cells, cells.view(np.uint8):
        assert np.shares_memory(_cells.convert(same, (2, 3)), cells)
    turned = _cells.convert(cells.T, (2, 3))
    assert turned.flags.c_contiguous
    np.testing.assert_array_equal(turned, cells.T.astype(np.uint8), strict=True)
    from_pillow = np.asarray(Image.fromarray(cells[0]))
    assert from_pillow.view(np.uint8).max() == 255
    assert _cells.convert(from_pillow).tolist() == cells[0].tolist()


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: Board([[0, 1], [2, 0]]), ValueError, r"not 2 at \[1, 0\]"),
        (lambda: Board(np.array([[0, -1]], np.int8)), ValueError, r"not -1 at \[0, 1\]"),
        (lambda: Board(np.array([[256]], ">i2")), ValueError, "not 256"),
        (lambda: Board([[1 + 2**32]]), ValueError, "not 4294967297"),
        (lambda: Board([[0.0, 1.0]]), TypeError, "not float64"),
        (lambda: Board([["0"]]), TypeError, "bool or integer"),
        (lambda: Board([0, 1]), ValueError, r"2 dimensions, not the shape \(2,\)"),
        (lambda: Board(np.ma.masked_equal(GLIDER, 0)), ValueError, "masked"),
        (lambda: Board(GLIDER[:0]), ValueError, "the rows must be from 1"),
        (lambda: Board(GLIDER, "B9/S"), InputError, "B9/S"),
        (lambda: Board(GLIDER, "B03/S23"), InputError, "run it on a torus"),
        (lambda: Board(GLIDER, torus="dead"), TypeError, "True or False"),
        (lambda: Board(GLIDER, threads=2**32 + 1), ValueError, "the threads"),
        (lambda: Board(GLIDER).advance(-1), ValueError, "the generations"),
        (lambda: Board(GLIDER).advance(2**64 + 1), ValueError, "the generations"),
        (lambda: Board(GLIDER).advance(1.5), TypeError, "integer"),
        (lambda: Board(GLIDER).__setitem__((0, 0), 2), ValueError, "not 2$"),
        (lambda: Board(GLIDER).save("board.txt"), InputError, "can't tell the format"),
        (lambda: Board(GLIDER).save("a.rle\0.png"), ValueError, "null character"),
        (lambda: Board(GLIDER).save(ROOT / "nowhere/a.rle"), Error, "No such file"),
        (lambda: Board.soup(5, 5, density=float("nan")), InputError, "density"),
        (lambda: Board.soup(5, 5, seed=-1), ValueError, "the seed"),
        (lambda: Board.soup(2**31 - 1, 2**31 - 1), InputError, "PB of memory"),
        (lambda: Board.load(ROOT / "nowhere.rle"), FileNotFoundError, "nowhere"),
        (lambda: Board.load(ROOT / "meson.build"), InputError, "meson.build"),
        (lambda: Board.load(GUN, rows=5, cols=5), InputError, "doesn't fit"),
    ],
)
def test_a_refusal(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def as_options(keywords):
    named = {key: value for key, value in keywords.items() if key != "torus"}
    boundary = ["--boundary", "torus"] if keywords.get("torus") else []
    return [*boundary, *(word for key, value in named.items() for word in (f"--{key}", value))]


def check_against_the_program(board, start, generations, folder):
    files = [folder / f"board.{end}" for end in ("pbm", "rle", "rle.gz", "cells", "png")]
    outputs = [word for file in files for word in ("--output", file)]
    wanted = result("run", *start, "--generations", generations, *outputs)
    board.advance(generations)
    assert (board.digest, board.population) == (wanted["digest"], wanted["population"])
    assert (board.shape, board.rule) == ((wanted["rows"], wanted["cols"]), wanted["rule"])
    assert board.threads == wanted["threads"]
    np.testing.assert_array_equal(board, boards.read(files[0]))
    assert board._repr_png_() == files[-1].read_bytes()
    for file in files:
        contents = file.read_bytes()
        board.save(file)
        assert file.read_bytes() == contents
    assert sorted(folder.iterdir()) == sorted(files)
    for file in files[:-1]:
        again = Board.load(file)
        assert (again.generation, again.torus) == (board.generation, board.torus)
        np.testing.assert_array_equal(again[again.bounding_box], board[board.bounding_box])


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"seed": 2**64 - 1, "density": 0.3, "rule": "HighLife", "threads": 3},
        {"rule": "B013468/S023", "torus": True},
    ],
)
def test_a_soup_and_its_files_are_the_programs(tmp_path, keywords):
    start = ["--rows", 300, "--cols", 517, *as_options(keywords)]
    check_against_the_program(Board.soup(300, 517, **keywords), start, 41, tmp_path)


@pytest.mark.parametrize(
    ("file", "keywords"),
    [
        (ACORN, {}),
        (ACORN, {"rule": "B013468/S023"}),
        (GUN, {"rows": 50, "cols": 70, "torus": True}),
        (ROOT / "tests/fixtures/snapshot-v1.pbm", {}),
        (ROOT / "tests/fixtures/checkpoint-v1.rle", {}),
        (ROOT / "tests/formats/fuzz/seeds/tree.mc", {}),
    ],
)
def test_a_loaded_board_is_the_programs(tmp_path, file, keywords):
    start = ["--input", file, *as_options(keywords)]
    check_against_the_program(Board.load(file, **keywords), start, 201, tmp_path)


def test_a_readers_warning_names_the_callers_line(tmp_path):
    (tmp_path / "é.lif.gz").write_bytes(gzip.compress(b"#P 0 0\n**\n\n*\n"))
    with pytest.warns(UserWarning, match="Life 1.05") as caught:
        assert Board.load(bytes(tmp_path / "é.lif.gz"))[...].tolist() == [[1, 1], [1, 0]]
    assert [warning.filename for warning in caught] == [__file__]


def live_cells(board):
    rows, cols = board.bounding_box
    left, top = board.origin[0] + cols.start, board.origin[1] + rows.start
    return {(left + x, top + y) for x, y in boards.cells(board[rows, cols])}


def test_the_plane_grows_with_any_steps():
    board, at_once, pick = Board.load(ACORN), Board.load(ACORN), random.Random(1)
    while board.generation < 5206:
        board.advance(min(pick.choice([1, 1, 7, 300]), 5206 - board.generation))
    at_once.advance(5206)
    assert board.infinite
    assert board.population == 633
    assert live_cells(board) == live_cells(at_once)


def test_cells_put_in_the_planes_margin_get_room_too():
    board = Board.load(GUN)
    for step in 40, 1:
        board.advance(step)
    board[...] = 0
    board[-3:, -3:] = GLIDER
    before = live_cells(board)
    board.advance(20)
    assert live_cells(board) == {(x + 5, y + 5) for x, y in before}
    board[...] = 0
    board.advance(50)
    assert (board.generation, board.population, board.bounding_box) == (111, 0, np.s_[0:0, 0:0])


def test_a_vast_board_is_sliced_shown_and_copied(tmp_path):
    (tmp_path / "far.rle").write_text("x = 0, y = 0\n2o$2o4000000$4000000b2o$4000000b2o!")
    board = Board.load(tmp_path / "far.rle")
    board.advance(10)
    assert min(board.shape) > 4_000_000
    rows, cols = board.bounding_box
    assert board[rows.stop - 3 : rows.stop, cols.stop - 2 : cols.stop].tolist() == [
        [0, 0],
        [1, 1],
        [1, 1],
    ]
    corners = board[rows.start :: 4_000_001, cols.start :: 4_000_000]
    assert corners.tolist() == [[1, 0], [0, 1]]
    picture = np.asarray(Image.open(io.BytesIO(board._repr_png_())))
    assert 1024 < max(picture.shape) <= 2048
    assert np.count_nonzero(picture) == 2
    assert copy.copy(board).population == 8
    with pytest.raises(InputError, match="too vast for a digest"):
        _ = board.digest


def test_a_snapshot_that_no_disk_holds_is_refused(tmp_path):
    (tmp_path / "far.rle").write_text("x = 0, y = 0\no2000000000$2000000000bo!")
    with pytest.raises(Error, match="needs 500 PB, and its disk has"):
        Board.load(tmp_path / "far.rle").save(tmp_path / "far.pbm")


@pytest.mark.parametrize("density", [0.002, 0.5])
@pytest.mark.parametrize("rule", ["B3/S12", "B0/S8"])
def test_a_copy_goes_its_own_way(density, rule):
    board = Board.soup(90, 70, density=density, rule=rule, torus=True, threads=3)
    board.advance(3)
    digest = board.digest
    for other in copy.copy(board), pickle.loads(pickle.dumps(board)):
        assert repr(other) == f"<halolife.Board 90 x 70, {rule}, torus, generation 3>"
        assert (other.digest, other.threads) == (digest, 3)
        other.advance(2)
        np.testing.assert_array_equal(other, boards.stepped(board[...], 2, rule, torus=True))
    assert (board.generation, board.digest) == (3, digest)
