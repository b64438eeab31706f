"""Known results, and bgolly's, for patterns read from files."""

from random import Random

import pytest

import golly
import patterns
from patterns import run

pytestmark = pytest.mark.quick

RANKS = [None, 3]


def saved(directory, text):
    path = directory / "pattern"
    path.write_text(text)
    return path


@pytest.mark.parametrize("ranks", RANKS)
@pytest.mark.parametrize(
    ("grid", "body", "generations", "expected"),
    [
        ("P9,7", "o3$o!", 0, {(0, 0), (0, 3)}),
        ("T9,7", "bo$2bo$3o!", 20, {(5, 0), (6, 0), (7, 0), (6, 5), (7, 6)}),
        ("P9,7", "bo$2bo$3o!", 20, {(5, 5), (6, 5), (5, 6), (6, 6)}),
        ("P9,7", "$o$o$o!", 2, set()),  # no birth leaks past the border in a deep halo
    ],
)
def test_cases_that_other_programs_got_wrong(grid, body, generations, expected, ranks, tmp_path):
    path = saved(tmp_path, f"#CXRLE Pos=-4,-3\nx = 3, y = 3, rule = B3/S23:{grid}\n{body}\n")
    assert run(path, generations, "--halo-depth", 2, "--threads", 1, ranks=ranks).cells == expected


@pytest.mark.parametrize("ranks", RANKS)
@pytest.mark.parametrize(
    ("body", "generations", "population"),
    [("b2o$2o$bo!", 1103, 116), ("6bo$2o$bo3b3o!", 129, 2), ("6bo$2o$bo3b3o!", 130, 0)],
    ids=["r-pentomino", "diehard-lives", "diehard-vanishes"],
)
def test_methuselahs(body, generations, population, ranks, tmp_path):
    path = saved(tmp_path, body)
    board = run(path, generations, ranks=ranks)
    assert board.report["population"] == population
    assert board.placed == golly.cells(path, generations)


@pytest.mark.parametrize("rule", ["B1/S", "B2/S", "B3/S4", "B345678/S0123678", "B3/S012345678"])
def test_the_edge_of_the_infinite_plane_is_never_felt(rule, tmp_path):
    # A long line grows at the speed of light for as long as its rule allows.
    path = saved(tmp_path, f"x = 0, y = 0, rule = {rule}\n31o$o$o$o$o$o$2o$o!\n")
    assert run(path, 60).placed == golly.cells(path, 60)


@pytest.mark.parametrize(
    "header",
    [
        "x = 3, y = 3, rule = B3/S23:T10,9",
        "x = 4, y = 6, rule = B3/S23:p9,10",
        "x = 1, y = 1, rule = B3/S23:T10",
        "x = 0, y = 0, rule = B3/S23:T10",
        "x = 3, y = 11, rule = B3/S23:T10",
        "#r 23/36:T10",
        "#r 23/36:T10\nx = 3, y = 3",
        "#C first\n#CXRLE Pos=-5,-5\nx = 3, y = 3, rule = B3/S23:T10",
    ],
)
def test_a_pattern_lands_on_its_grid_as_in_golly(header, tmp_path):
    path = saved(tmp_path, f"{header}\nbo$2bo$3o!\n")
    assert run(path, 21).placed == golly.cells(path, 21)


@pytest.mark.parametrize("write", [patterns.as_cells, patterns.as_life_105, patterns.as_life_106])
def test_other_formats_land_as_in_golly(write, tmp_path):
    random = Random(2)
    cells = {(random.randrange(20), random.randrange(15)) for _ in range(100)}
    path = saved(tmp_path, "\n".join(write(cells, 15, 20, random)))
    if write is patterns.as_cells:  # Golly passes over a * there
        path.write_text(path.read_text().replace("*", "O"))
    assert run(path, 9).placed == golly.cells(path, 9)


@pytest.mark.parametrize("ending", ["rle", "rle.gz", "mc", "mc.gz"])
def test_we_open_what_golly_writes(ending, tmp_path):
    start = saved(tmp_path, "#CXRLE Pos=-90,41\nx = 7, y = 3, rule = B38/S23\nbo$3bo$2o2b3o!\n")
    path = tmp_path / f"later.{ending}"
    golly.save(start, path, 200)
    board = run(path, 30, ranks=2 if ending == "mc" else None)
    assert board.placed == golly.cells(path, 30)
    assert board.report["generation"] == golly.survey(path, 30).generation
    assert board.report["rule"] == "B38/S23"
