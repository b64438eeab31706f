"""Reading files onto a board: round trips, snapshots, and what is refused."""

import gzip
from random import Random

import pytest

import patterns
from harness import build, execute, halolife, mpirun, refusal, result
from patterns import GLIDER, run, shifted

SEEDS = [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 20))]


def random_board(random):
    rows, cols = random.randint(1, 40), random.choice([1, 7, 63, 64, 65, 130])
    density = random.choice([0.02, 0.5, 0.95])
    cells = {(x, y) for x in range(cols) for y in range(rows) if random.random() < density}
    return cells, rows, cols


def refuse(path, *options, **how):
    return refusal("run", "--input", path, "--generations", 1, *options, **how)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("write", patterns.TEXT_FORMATS)
def test_any_spelling_gives_the_same_cells(write, seed, tmp_path):
    random = Random(f"{write.__name__} {seed}")
    cells, rows, cols = random_board(random)
    text = random.choice(["\n", "\r\n", "\r", "\r\r\n"]).join(write(cells, rows, cols, random))
    text += random.choice(["", "\x1a"])
    data = text.encode(random.choice(["utf-8", "utf-8-sig", "latin-1"]))
    path = tmp_path / random.choice(["a.txt", "a.RLE", "a.lif", "a.rle.gz"])
    path.write_bytes(gzip.compress(data) if random.random() < 0.5 else data)
    how = {"ranks": 3} if seed % 2 else {"variant": "asan"}
    assert run(path, 0, "--rows", rows, "--cols", cols, **how).cells == cells


@pytest.mark.parametrize(("pack", "extra"), [(bytes, 0), (gzip.compress, 0), (bytes, 11)])
def test_a_binary_picture_is_centred_on_its_board(pack, extra, tmp_path):
    cells, rows, cols = random_board(Random(5))
    path = tmp_path / "picture"
    path.write_bytes(pack(patterns.as_p4(cells, rows, cols)))
    board = run(path, 0, "--cols", cols + extra, ranks=2, variant="asan")
    assert board.cells == shifted(cells, (cols + extra) // 2 - cols // 2, 0)
    assert (board.report["rows"], board.report["generation"]) == (rows, 0)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_binary_picture_with_bytes_to_spare_is_not_misread(pack, tmp_path):
    path = tmp_path / "picture.pbm"
    for header in (b"P4\n8 2\r\n", b"P4\n8 2 \n", b"P4\n8 2\n\n", b"P4\n8 1\n"):
        path.write_bytes(pack(header + b"\x80\x01"))
        assert "more bytes than its header's" in refuse(path)
    path.write_bytes(pack(b"P4\n8 2\n\x80\x01\n"))
    assert run(path, 0, ranks=2).cells == {(0, 0), (7, 1)}


def test_what_we_write_reads_back_as_the_same_board(tmp_path):
    paths = [tmp_path / f"soup.{ending}" for ending in ("pbm", "rle", "rle.gz", "cells")]
    options = ["--rule", "B36/S23", "--boundary", "torus"]
    written = result(31, 67, 40, *options, *(f"--output={path}" for path in paths))
    for path in paths:
        read = result("run", "--input", path, "--generations", 0)
        for field in ("rows", "cols", "rule", "boundary", "generation", "digest"):
            assert read[field] == written[field], (path, field)


def test_a_snapshot_of_the_infinite_plane_goes_on_unbounded(tmp_path):
    glider, snapshot = tmp_path / "glider.rle", tmp_path / "snapshot.pbm"
    glider.write_text("#CXRLE Pos=5000000000,-70 Gen=5000000000\nbo$2bo$3o!")
    first = result("run", "--input", glider, "--generations", 8, "--output", snapshot)

    later = run(snapshot, 400, ranks=2)
    assert later.placed == shifted(GLIDER, 5_000_000_102, 32)
    assert later.report["generation"] == 5_000_000_408

    same = run(snapshot, 0, "--rows", first["rows"], "--cols", first["cols"])
    assert same.report["digest"] == first["digest"]
    assert (tmp_path / "final.pbm").read_bytes() == snapshot.read_bytes()

    # With a size, the border is real: the glider ends as a block in the corner.
    assert run(snapshot, 400, "--rows", first["rows"]).report["population"] == 4
    assert b"unbounded no" in (tmp_path / "final.pbm").read_bytes()


def test_a_damaged_snapshot_is_refused_on_every_path(tmp_path):
    path = tmp_path / "snapshot.pbm"
    halolife(40, 64, 3, "--output", path)
    good = path.read_bytes()
    flipped = good[:-1] + bytes([good[-1] ^ 1])
    for data, cause in [(flipped, "digest"), (good[:-1], "cut off")]:
        path.write_bytes(data)
        assert cause in refuse(path)
        assert cause in refuse(path, "--rows", 50)
        path.write_bytes(gzip.compress(data))
        assert cause in refuse(path)


def test_a_gzip_stream_is_checked_to_its_last_byte(tmp_path):
    path = tmp_path / "glider.rle.gz"
    good = gzip.compress(b"x = 3, y = 3\nbo$2bo$3o!\n" + Random(1).randbytes(200_000))
    for length in (5, 30, len(good) - 1):
        path.write_bytes(good[:length])
        assert f"{path}: the gzip stream is cut off" in refuse(path, variant="asan")
    path.write_bytes(good[:-8] + bytes(4) + good[-4:])
    assert f"{path}: the gzip stream is damaged" in refuse(path, ranks=2)


def test_what_cannot_be_read_is_named(tmp_path):
    assert "No such file" in refuse(tmp_path / "missing", ranks=3)
    assert "directory" in refuse(tmp_path)


def test_all_ranks_leave_on_a_syntax_error(tmp_path):
    path = tmp_path / "typo.rle"
    path.write_text("x = 3, y = 3\nbo$\n2bo$3z!\n")
    assert f"{path}:3: " in refuse(path, ranks=3)


def test_a_line_past_the_limit_is_refused_and_not_cut_short(tmp_path):
    path = tmp_path / "long.lif"
    path.write_text("#Life 1.06\n1 " + "0" * 2000 + "7\n")
    assert f"{path}:2: this line is past the limit of 1023" in refuse(path)


@pytest.mark.slow
def test_a_macrocell_of_too_many_nodes_is_refused(tmp_path):
    path = tmp_path / "many.mc"
    path.write_text("[M2]\n" + "*\n" * (2**24 + 1))
    assert "limit of 16777216 nodes" in refuse(path)


@pytest.mark.parametrize(
    "texts", [["o$o$o$o!", "o$o$o$b!"], ["P4 8 2\nAB", "P4 8 2\nAC"]], ids=["rle", "pbm"]
)
def test_ranks_that_see_different_files_are_refused(texts, tmp_path):
    """As when a relative path leads to each node's own disk."""
    for rank, text in enumerate(texts):
        (tmp_path / str(rank)).mkdir()
        (tmp_path / str(rank) / "column.rle").write_text(text)
    program = [build() / "halolife", "run", "--input", "column.rle", "--generations", 0]
    command = [*mpirun(1), "--wdir", tmp_path / "0", *program]
    done = execute([*command, ":", "-np", 1, "--wdir", tmp_path / "1", *program], code=2)
    assert "differs between the nodes" in done.stderr


@pytest.mark.parametrize(("level", "cause"), [(30, "memory"), (60, "limit of 2147483647")])
def test_a_vast_macrocell_is_refused_without_being_expanded(level, cause, tmp_path):
    path = tmp_path / "full.mc"
    nodes = [f"{n + 3} {n} {n} {n} {n}" for n in range(1, level - 2)]
    path.write_text("\n".join(["[M2]", "********$" * 8, *nodes]))
    assert cause in refuse(path)


def test_a_macrocell_takes_no_memory_for_the_space_between_its_cells(tmp_path):
    path = tmp_path / "far.mc"
    corners = [f"{level} {level - 3} 0 0 0" for level in range(4, 28)]
    path.write_text("\n".join(["[M2]", "**$**$", *corners, "28 25 0 0 25"]))
    assert result("run", "--input", path, "--generations", 9)["population"] == 8


def test_a_macrocells_nodes_count_towards_the_memory_of_every_rank(tmp_path):
    path, limit = tmp_path / "many.mc", {"SLURM_MEM_PER_NODE": "100"}
    path.write_text("[M2]\n" + "*\n" * 2**20 + "4 1 0 0 0\n")  # 59 MB of nodes
    assert run(path, 0, env=limit).report["population"] == 1
    assert "with the macrocell's nodes" in refuse(path, env=limit, ranks=2)
