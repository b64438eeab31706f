"""What an index such as [100:200, ::-1] selects, in the library's rising ranges."""

import operator
from types import EllipsisType
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from halolife._library import RangeStruct

Item = SupportsIndex | slice | EllipsisType
Key = Item | tuple[Item, ...]


class Selection(NamedTuple):
    rows: RangeStruct
    cols: RangeStruct
    view: tuple[Any, ...]  # turns an array of those rows and columns into what NumPy would give


def _axis(item: Any, side: int, name: str) -> tuple[RangeStruct, int | slice]:
    if isinstance(item, slice):
        chosen = range(side)[item]
        if len(chosen) < 2:  # whose step may be beyond 64 bits
            return RangeStruct(chosen.start, len(chosen), 1), slice(None)
        rising = RangeStruct(min(chosen[0], chosen[-1]), len(chosen), abs(chosen.step))
        return rising, slice(None, None, 1 if chosen.step > 0 else -1)
    if isinstance(item, bool | np.ndarray) or not isinstance(item, SupportsIndex):
        raise TypeError(
            f"a board's index has integers and slices, not {type(item).__name__}; for others, "
            "index np.asarray(board)"
        )
    index = operator.index(item)
    if not -side <= index < side:
        raise IndexError(f"{name} {index} is outside a board of {side} {name}s")
    return RangeStruct(index % side, 1, 1), 0


def select(key: Key, rows: int, cols: int) -> Selection:
    given = key if isinstance(key, tuple) else (key,)
    items = [item for item in given if item is not ...]
    if len(items) > 2 or len(given) > len(items) + 1:
        raise IndexError(f"a board has two dimensions, and can't take the index {key}")
    whole = [slice(None)] * (2 - len(items))
    first, second = whole + items if given and given[0] is ... else items + whole
    (down, row_view), (across, col_view) = _axis(first, rows, "row"), _axis(second, cols, "column")
    return Selection(down, across, (row_view, col_view))
