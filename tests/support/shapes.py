"""Boards that are nearly at rest, with a few things that move."""

import numpy as np

GLIDER = ".o./..o/ooo"
SPACESHIP = ".o..o/o..../o...o/oooo."
BLINKER = "ooo"
BLOCK = "oo/oo"
PULSAR_SEED = ".o./ooo/o.o/ooo/.o."  # has period 3 once it has grown
PENTADECATHLON_SEED = "o" * 10  # likewise, period 15


def cells(shape):
    return np.array([[cell == "o" for cell in row] for row in shape.split("/")])


def board(rows, cols, *placed):
    """Each of `placed` is a shape or an array, with its row and column. They wrap round."""
    found = np.zeros((rows, cols), bool)
    for shape, top, left in placed:
        ys, xs = np.nonzero(cells(shape) if isinstance(shape, str) else shape)
        found[(ys + top) % rows, (xs + left) % cols] = True
    return found


def scattered(pick, rows, cols):
    shapes = [GLIDER, GLIDER, SPACESHIP, BLINKER, BLOCK, PULSAR_SEED]
    placed = [
        (
            np.rot90(cells(pick.choice(shapes)), pick.randrange(4)),
            *map(pick.randrange, (rows, cols)),
        )
        for _ in range(3 + rows * cols // 5000)
    ]
    return board(rows, cols, *placed)
