"""Usage: rolls.py numpy|halolife BOARDS GENERATIONS. Prints the cell updates per second."""

import sys
import time

import numpy as np
from numpy.typing import NDArray

import halolife


def roll(cells: NDArray[np.uint8], generations: int) -> NDArray[np.uint8]:
    """Tori under Conway's rule. Summing the columns first takes four rolls, and not eight."""
    for _ in range(generations):
        columns = cells + np.roll(cells, 1, 1) + np.roll(cells, -1, 1)
        totals = columns + np.roll(columns, 1, 2) + np.roll(columns, -1, 2)
        cells = ((totals == 3) | (totals == 4) & (cells == 1)).view(np.uint8)
    return cells


def main(engine: str, boards: int, generations: int) -> None:
    cells = np.random.default_rng(1).integers(2, size=(boards, 64, 64), dtype=np.uint8)
    began = time.perf_counter()
    if engine == "numpy":
        evolved = roll(cells, generations)
    else:
        evolved = halolife.evolve(cells, generations, torus=True, threads=1)
    seconds = time.perf_counter() - began
    if not np.array_equal(evolved[-2:], roll(cells[-2:], generations)):
        sys.exit("the cells are wrong")
    print(cells.size * generations / seconds)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
