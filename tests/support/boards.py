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


def stepped(board, generations, rule="B3/S23", torus=False):
    birth, survival = ([int(n) for n in half[1:]] for half in rule.split("/"))
    for _ in range(generations):
        padded = np.pad(board, 1, "wrap" if torus else "constant").astype(np.uint8)
        columns = padded[:-2] + padded[1:-1] + padded[2:]
        neighbours = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:] - board
        board = np.where(board, np.isin(neighbours, survival), np.isin(neighbours, birth))
    return board
