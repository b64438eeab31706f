"""Boards as arrays of bool, in and out of PBM files by way of an image library."""

import numpy as np
from PIL import Image

import rules


def read(path):
    with Image.open(path) as image:
        return ~np.asarray(image)


def write(path, board):
    Image.fromarray(~board).save(path, "PPM")
    return path


def soup(rows, cols, density=0.4):
    return np.random.default_rng([rows, cols]).random((rows, cols)) < density


def cells(board):
    """The live cells as (column, row)."""
    return {(int(col), int(row)) for row, col in np.argwhere(board)}


def stepped(board, generations, rule="B3/S23", torus=False):
    """The true cells, also with B0."""
    for _ in range(generations):
        padded = np.pad(board, 1, "wrap" if torus else "constant").astype(np.uint16)
        threes = padded[:, :-2] << 2 | padded[:, 1:-1] << 1 | padded[:, 2:]
        board = rules.table(rule).take(threes[:-2] << 6 | threes[1:-1] << 3 | threes[2:])
    return board
