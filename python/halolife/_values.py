"""Refusing a value that a port would cut or change. Rounding to a float's precision is allowed."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


@functools.cache
def _limits(dtype: np.dtype[Any]) -> tuple[tuple[type, ...], float, float]:
    """The scalar types for which a range check is enough, and the range of the dtype."""
    if dtype.kind in "iu":
        return (int, np.int64), np.iinfo(dtype).min, np.iinfo(dtype).max
    if dtype.kind in "fc":
        most = float(np.finfo(dtype).max)
        return (float, np.float64, int), -most, most
    return (), 0, 0


def _as_objects(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The same fields, but such that they take any value unchanged."""
    if dtype.names is None:
        return np.dtype(object)
    return np.dtype(
        [(name, _as_objects(dtype[name].base), dtype[name].shape) for name in dtype.names]
    )


def _fits_fields(value: Any, dtype: np.dtype[Any]) -> bool:
    """NumPy assigns fields by their position, whatever their names."""
    given = (
        value
        if getattr(value, "dtype", np.dtype(object)).names
        else np.array(value, _as_objects(dtype))
    )
    sources, names = given.dtype.names or (), dtype.names or ()
    return len(sources) == len(names) and all(
        (source == name or source not in names)
        and given.dtype[source].shape in ((), dtype[name].shape)
        and _fits(given[source], dtype[name].base)
        for source, name in zip(sources, names, strict=True)
    )


def _fits_text(value: Any, dtype: np.dtype[Any]) -> bool:
    """Measures Python's strings directly, because NumPy drops trailing nulls."""
    most = dtype.itemsize // (4 if dtype.kind == "U" else 1)
    if isinstance(value, str | bytes):
        return len(value) <= most and value[-1:] not in ("\0", b"\0")
    if isinstance(value, list | tuple):
        return all(_fits(item, dtype) for item in value)
    return bool(np.all(np.char.str_len(np.asarray(value).astype(dtype.kind)) <= most))


def _fits_number(given: NDArray[Any], dtype: np.dtype[Any]) -> bool:
    if dtype.kind in "fc" and np.can_cast(given.dtype, dtype):
        return True
    if (
        dtype.kind == given.dtype.kind == "f"
        and float(abs(given).max(initial=0)) <= _limits(dtype)[2]
    ):
        return True
    with np.errstate(all="ignore"):
        stored = given.astype(dtype)
    if dtype.kind in "fc":
        overflown = np.isinf(stored)
        return not overflown.any() or bool(np.all(abs(given[overflown]) == math.inf))
    if dtype.kind in "mM":
        timed = given.astype(dtype.kind)
        return bool(np.all((stored.astype(timed.dtype) == timed) | np.isnat(timed)))
    return bool(np.all(stored == given))


def _fits(value: Any, dtype: np.dtype[Any]) -> bool:
    if isinstance(value, np.ndarray):
        if type(value) is not np.ndarray and np.ma.is_masked(value):
            return False
        if value.dtype.kind == "O":
            return all(_fits(item, dtype) for item in value.flat)
    if dtype.names is not None:
        return _fits_fields(value, dtype)
    if dtype.kind in "SU":
        return _fits_text(value, dtype)
    given = np.asarray(value)
    if given.dtype == dtype:
        return True
    return given.itemsize <= dtype.itemsize if dtype.kind == "V" else _fits_number(given, dtype)


def check(value: Any, dtype: np.dtype[Any], holder: str) -> None:
    kinds, least, most = _limits(dtype)
    if type(value) in kinds and least <= value <= most:
        return
    if type(value) is np.ndarray and value.dtype == dtype:
        return
    if not _fits(value, dtype):
        shown = repr(value) if isinstance(value, str) else str(value)
        raise ValueError(f"{holder} holds {dtype}, and so can't take {shown}")


def _check_part(whole: Any, key: Any, value: Any) -> None:
    fields = isinstance(key, str) or (isinstance(key, list) and key and isinstance(key[0], str))
    part = whole.dtype[key].base if fields or isinstance(whole, np.void) else whole.dtype
    check(value, part, "this part of a port")


class CheckedArray(np.ndarray[Any, Any]):
    """A view of a port of strings or records, which checks what is assigned to its parts."""

    def __setitem__(self, key: Any, value: Any) -> None:
        _check_part(self, key, value)
        super().__setitem__(key, value)

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        """Results computed from a port are ordinary arrays, with no checks."""
        return array.view(np.ndarray)[()]


class CheckedRecord(np.void):  # type: ignore[misc]  # as np.record is made
    def __setitem__(self, key: Any, value: Any) -> None:
        _check_part(self, key, value)
        super().__setitem__(key, value)


def plain(value: Any) -> NDArray[Any]:
    """Copies a first value. If that is another port's view, the copy gets the unchecked dtype."""
    array = np.array(value, order="C")
    return array.view((np.void, array.dtype)) if array.dtype.type is CheckedRecord else array


def view(buffer: NDArray[Any]) -> NDArray[Any]:
    """Arrays of numbers stay plain, as a check would slow a loop over their elements."""
    if buffer.dtype.kind not in "SUV":
        return buffer
    dtype = buffer.dtype if buffer.dtype.names is None else np.dtype((CheckedRecord, buffer.dtype))
    return buffer.view(dtype, CheckedArray)
