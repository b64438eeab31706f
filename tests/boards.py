"""Boards as arrays of bool, in and out of PBM files by way of an image library."""

import numpy as np
from PIL import Image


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
