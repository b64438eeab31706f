"""Checking an array of cells, and giving it the form that the library reads."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray


def convert(cells: ArrayLike, dimensions: Sequence[int] = (2,)) -> NDArray[np.uint8]:
    """The cells in C order, each a byte of 0 or 1. That is a view if they already are."""
    array = np.asarray(cells)
    if array.ndim not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise ValueError(f"the cells must have {wanted} dimensions, not the shape {array.shape}")
    if array.dtype.kind not in "biu":
        raise TypeError(
            f"the cells must be bool or integer, not {array.dtype}; compare them, as in cells > 0"
        )
    if type(cells) is not np.ndarray and np.ma.is_masked(cells):
        raise ValueError("some cells are masked; give them a value, as in cells.filled(0)")
    # Without their sign, negative numbers are large, so one pass finds them too.
    unsigned = array.view(f"{array.dtype.byteorder}u{array.itemsize}")
    if unsigned.max(initial=0) <= 1:
        return unsigned.astype(np.uint8, order="C", copy=False)
    if array.dtype.kind == "b":  # any byte but 0 is true, and Pillow's is 255
        return np.asarray(unsigned != 0, order="C").view(np.uint8)
    place = np.unravel_index(np.argmax(unsigned > 1), array.shape)
    where = f" at [{', '.join(map(str, place))}]" if place else ""
    raise ValueError(f"a cell must be 0 or 1, not {array[place]}{where}")
