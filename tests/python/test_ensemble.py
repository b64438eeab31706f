"""halolife.evolve and halolife.ensemble, against NumPy and the program."""

import os
import random
import signal
import threading

import numpy as np
import pytest

import boards
import halolife
import lifetimes
import rules

pytestmark = pytest.mark.usefixtures("library")


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.quick), *range(1, 9)])
def test_evolve_does_what_numpy_does(seed):
    pick, torus = random.Random(seed), seed % 2 == 0
    shape = [(600, 5, 9), (3, 20, 401), (33, 17), (70, 1, 40)][seed % 4]
    rule = pick.choice(["B3/S23", rules.counted(pick, torus), rules.any_kind(pick, torus)])
    cells = np.random.default_rng(seed).random(shape[::-1]).T < 0.4
    given = cells.astype(pick.choice(["?", "u1", ">i4"]), order=pick.choice("CF"))
    generations = pick.choice([0, 1, 7, 12])
    got = halolife.evolve(given, generations, rule, torus, threads=pick.choice([None, 1, 3]))
    each = cells.reshape(-1, *shape[-2:])
    wanted = [boards.stepped(board, generations, rule, torus) for board in each]
    assert got.dtype == np.uint8
    assert np.array_equal(got, np.reshape(wanted, shape)) and np.array_equal(given, cells)


def test_evolve_refuses_what_is_no_board():
    cells = np.zeros((2, 3, 4), int)
    assert halolife.evolve(cells[:0], 5).shape == (0, 3, 4)
    for arguments, error, cause in [
        ((cells + 2, 1), ValueError, "0 or 1, not 2"),
        ((cells / 2, 1), TypeError, "bool or integer"),
        ((cells[0, 0], 1), ValueError, "2 or 3 dimensions"),
        ((cells[:, :0], 1), ValueError, "not 0 x 4"),
        ((cells, -1), ValueError, "generations"),
        ((cells, 1, "B9"), ValueError, "B9"),
        ((cells, 1, "B0/S"), ValueError, "torus"),
        ((cells, 1, "Life", "dead"), TypeError, "True or False"),
    ]:
        with pytest.raises(error, match=cause):
            halolife.evolve(*arguments)


def test_an_ensemble_has_the_rows_of_the_program(tmp_path):
    words = ["--rules", "Life,B2-a/S12", "--sizes", "9,4x70", "--densities", "0.1,0.375"]
    words += ["--seeds", "1-2000:3", "--boundary", "torus", "--generations", 40]
    (text,) = lifetimes.ensemble(tmp_path, *words)
    table = halolife.ensemble(
        rules=["Life", "B2-a/S12"],
        sizes=[np.int8(9), (4, 70)],
        densities=np.array([0.1, 0.375]),
        seeds=range(1, 2001, 3),
        generations=40,
        torus=True,
    )
    lines = [table.dtype.names, *table.tolist()]
    assert [",".join(map(str, line)).replace(",-1", ",") for line in lines] == text.split()
    assert (table["lifetime"] == -1).any()


def test_the_lists_of_an_ensemble():
    table = halolife.ensemble(sizes=5, seeds=range(2, -1, -1), densities="0-1:1", generations=0)
    assert table[["seed", "population"]].tolist() == [(s, p) for p in (0, 25) for s in (2, 1, 0)]
    assert table[["rule", "boundary"]][0].tolist() == ("B3/S23", "dead")
    for lists, error, cause in [
        ({"seeds": []}, ValueError, "seeds is empty"),
        ({"seeds": [1.5]}, TypeError, "integer"),
        ({"seeds": range(10**15)}, ValueError, "limit"),
        ({"densities": [2]}, ValueError, "each of densities"),
        ({"rules": [3]}, TypeError, "string"),
    ]:
        with pytest.raises(error, match=cause):
            halolife.ensemble(sizes=[5], generations=1, **lists)


@pytest.mark.parametrize(
    "endless",
    [
        lambda: halolife.evolve(np.eye(20, dtype=bool)[None].repeat(300, 0), 10**15),
        lambda: halolife.evolve(np.eye(500, dtype=bool), 10**15),
        lambda: halolife.ensemble(sizes=[64], rules="B34/S34", generations=10**9, torus=True),
    ],
)
def test_ctrl_c(endless):
    """The timer's thread can run only if the call has released the GIL."""
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        endless()
