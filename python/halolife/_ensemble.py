"""Many boards at once: random soups with their lifetimes, or arrays to advance."""

import ctypes
import numbers
import weakref
from collections.abc import Callable, Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halolife import _cells, _interrupt, _library
from halolife._library import MAX_GENERATION, MAX_THREADS, text, whole

RULE_NAME_BYTES = 96
SOUP = np.dtype(  # halolife_soup
    [
        *((name, np.int64) for name in ("rule", "rows", "cols")),
        ("density", np.float64),
        ("seed", np.uint64),
        *((name, np.int64) for name in ("lifetime", "period", "population")),
    ]
)
COLUMNS = (
    "rule",
    "rows",
    "cols",
    "boundary",
    "density",
    "seed",
    "lifetime",
    "period",
    "population",
)

Size = SupportsIndex | tuple[int, int]


def _run(name: str, threads: int | None, *arguments: Any) -> None:
    count = 0 if threads is None else whole("the threads", threads, 1, MAX_THREADS)
    _interrupt.call(
        lambda stop: _library.call(
            name, *arguments, _library.ControlStruct(count, ctypes.pointer(stop))
        )
    )


def evolve(
    cells: ArrayLike,
    generations: int,
    rule: str = "B3/S23",
    torus: bool = False,
    *,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """The cells after so many generations, as a new array of the same shape.

    `cells` is one board of the shape (H, W), or N boards as (N, H, W). It has bool, or integers
    that are 0 or 1. The other arguments are as for `Board`, but a thread takes whole boards.
    """
    array = _cells.convert(cells, (2, 3))
    config = _library.EvolveStruct(
        len(array) if array.ndim == 3 else 1,
        *array.shape[-2:],
        text(rule),
        _library.flag("torus", torus),
        whole("the generations", generations, 0, MAX_GENERATION),
    )
    evolved = np.empty_like(array)
    _run("evolve", threads, config, array.ctypes, evolved.ctypes)  # these keep their arrays alive
    return evolved


def _whole(number: SupportsIndex) -> str:
    return str(whole("a size or seed", number, 0, 2**64 - 1))


def _size(size: Any) -> str:
    if isinstance(size, str):
        return size
    if not isinstance(size, Iterable):
        return _whole(size)
    rows, cols = size
    return f"{_whole(rows)}x{_whole(cols)}"


def _rule(rule: str) -> str:
    if not isinstance(rule, str):
        raise TypeError(f"a rule must be a string such as 'B3/S23', not {rule!r}")
    return rule


def _list(items: Any, write: Callable[[Any], str]) -> bytes:
    """As the command line has it. A range stays short."""
    if isinstance(items, str):
        return text(items)
    if isinstance(items, range) and items and items.step > 0 and write is not _density:
        return text(f"{write(items[0])}-{write(items[-1])}:{items.step}")
    return text(write(items) if isinstance(items, numbers.Number) else ",".join(map(write, items)))


def _density(density: float) -> str:
    return repr(float(density))


class _Ensemble:
    """Owns a halolife_ensemble, for as long as any call still uses it."""

    def __init__(self, config: _library.EnsembleStruct) -> None:
        handle = self._as_parameter_ = ctypes.c_void_p(_library.call("ensemble_create", config))
        weakref.finalize(self, _library.load().halolife_ensemble_destroy, handle).atexit = False

    def rule(self, place: int) -> str:
        name = ctypes.create_string_buffer(RULE_NAME_BYTES)
        _library.load().halolife_ensemble_rule(self, place, name)
        return name.value.decode()


def ensemble(
    *,
    sizes: Iterable[Size] | int | str,
    generations: int,
    densities: Iterable[float] | float | str = (0.5,),
    seeds: Iterable[SupportsIndex] | int | str = (1,),
    rules: Iterable[str] | str = ("B3/S23",),
    torus: bool = False,
    threads: int | None = None,
) -> NDArray[np.void]:
    """The rows of `halolife ensemble --output` as a structured array, with -1 for an empty cell.

    A size is a square's side, or a pair of rows and columns. A string is a list as the command
    takes it, such as "life-like" or "0.1-0.9:0.05".
    """
    own = _Ensemble(
        _library.EnsembleStruct(
            _list(rules, _rule),
            _list(sizes, _size),
            _list(densities, _density),
            _list(seeds, _whole),
            _library.flag("torus", torus),
            whole("the generations", generations, 0, MAX_GENERATION),
        )
    )
    soups = np.empty(_library.load().halolife_ensemble_soups(own), SOUP)
    _run("ensemble_run", threads, own, soups.ctypes)

    names = np.array([own.rule(place) for place in range(soups["rule"][-1] + 1)])
    boundary = np.array("torus" if torus else "dead")
    columns = {name: soups[name] for name in SOUP.fields or ()} | {"boundary": boundary}
    columns["rule"] = names[soups["rule"]]
    table = np.empty(len(soups), [(name, columns[name].dtype) for name in COLUMNS])
    for name in COLUMNS:
        table[name] = columns[name]
    return table
