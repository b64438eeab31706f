"""A Life board of this process."""

import ctypes
import os
import tempfile
import warnings
from pathlib import Path
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from halolife import _cells, _index, _library
from halolife._library import MAX_GENERATION, MAX_SIDE, MAX_THREADS, FilePath, text, whole
from halolife._solo import Solo

CELLS_PER_RLE_CELL = 64  # a live cell in RLE costs about as much as so many cells of a snapshot


def _config(
    rows: int | None, cols: int | None, rule: str | None, torus: bool | None, threads: int | None
) -> _library.SoloConfigStruct:
    return _library.SoloConfigStruct(
        0 if rows is None else whole("the rows", rows, 1, MAX_SIDE),
        0 if cols is None else whole("the columns", cols, 1, MAX_SIDE),
        None if rule is None else text(rule),
        None if torus is None else b"torus" if _library.flag("torus", torus) else b"dead",
        0 if threads is None else whole("the threads", threads, 1, MAX_THREADS),
    )


class Board:
    """Cells under a rule, at one bit each. Calls release the GIL, and take turns on one board.

    `cells` is any 2-D array of bool, or of integers that are 0 or 1. It is copied. `rule` is in any
    notation of `halolife run --rule`. Without `torus`, the border is dead. `threads` is by default
    OMP_NUM_THREADS, or else as many of the process's CPUs as help.
    """

    def __init__(
        self,
        cells: ArrayLike,
        rule: str = "B3/S23",
        torus: bool = False,
        *,
        threads: int | None = None,
    ) -> None:
        array = _cells.convert(cells)
        rows, cols = array.shape
        self._solo = Solo.make("create", _config(rows, cols, rule, torus, threads))
        self._asked_threads = threads
        everything = _index.select(..., rows, cols)
        self._solo.call("set_cells", everything.rows, everything.cols, array.ctypes.data)

    @classmethod
    def _wrap(cls, solo: Solo, threads: int | None) -> "Board":
        board = cls.__new__(cls)
        board._solo, board._asked_threads = solo, threads
        return board

    @classmethod
    def empty(
        cls,
        rows: int,
        cols: int,
        *,
        rule: str = "B3/S23",
        torus: bool = False,
        threads: int | None = None,
    ) -> "Board":
        """Dead cells, with no array of that size."""
        return cls._wrap(Solo.make("create", _config(rows, cols, rule, torus, threads)), threads)

    @classmethod
    def soup(
        cls,
        rows: int,
        cols: int,
        *,
        seed: int = 1,
        density: float = 0.5,
        rule: str = "B3/S23",
        torus: bool = False,
        threads: int | None = None,
    ) -> "Board":
        """The random cells that `halolife run` starts from."""
        config = _config(rows, cols, rule, torus, threads)
        seed = whole("the seed", seed, 0, 2**64 - 1)
        return cls._wrap(Solo.make("soup", config, seed, ctypes.c_double(density)), threads)

    @classmethod
    def load(
        cls,
        path: FilePath,
        *,
        rows: int | None = None,
        cols: int | None = None,
        rule: str | None = None,
        torus: bool | None = None,
        threads: int | None = None,
    ) -> "Board":
        """Reads any file that `halolife run --input` does. Each keyword replaces what that says.

        A pattern that gets no size is on the infinite plane.
        """
        os.stat(path)  # noqa: PTH116, for Python's own FileNotFoundError
        solo = Solo.make("load", _library.path(path), _config(rows, cols, rule, torus, threads))
        for warning in solo.warnings():
            warnings.warn(warning, stacklevel=2)
        return cls._wrap(solo, threads)

    def save(self, path: FilePath) -> None:
        """Writes .pbm, .rle, .rle.gz, .cells or .png. An old file stays until the new is whole."""
        name = _library.path(path)
        self._solo.run(lambda _: self._solo.call("save", name))

    def advance(self, generations: int = 1) -> None:
        """Ctrl-C leaves the board sound, at the `generation` that it has reached."""
        count = whole("the generations", generations, 0, MAX_GENERATION)
        self._solo.run(lambda stop: self._solo.call("advance", count, stop), passes=count)

    @property
    def generation(self) -> int:
        return int(self._solo.facts().generation)

    @property
    def population(self) -> int:
        population = ctypes.c_int64()
        self._solo.run(lambda _: self._solo.call("population", population))
        return population.value

    @property
    def digest(self) -> str:
        """The 16 hex digits that `halolife run` prints."""
        digest = ctypes.c_uint64()
        self._solo.run(lambda _: self._solo.call("digest", digest))
        return f"{digest.value:016x}"

    @property
    def bounding_box(self) -> tuple[slice, slice]:
        """The index of the least part with all live cells, or with B0 all but the background."""
        rows, cols = _library.RangeStruct(), _library.RangeStruct()
        self._solo.run(lambda _: self._solo.call("bounding_box", rows, cols))
        return slice(rows.first, rows.first + rows.count), slice(
            cols.first, cols.first + cols.count
        )

    @property
    def shape(self) -> tuple[int, int]:
        facts = self._solo.facts()
        return facts.rows, facts.cols

    @property
    def origin(self) -> tuple[int, int]:
        """The x and y of `board[0, 0]`, in the coordinates of RLE files."""
        facts = self._solo.facts()
        return facts.x, facts.y

    @property
    def rule(self) -> str:
        return str(self._solo.facts().rule.decode())

    @property
    def torus(self) -> bool:
        return bool(self._solo.facts().torus)

    @property
    def infinite(self) -> bool:
        """Whether it stands for the infinite plane. `advance` then changes `shape` and `origin`."""
        return bool(self._solo.facts().infinite)

    @property
    def threads(self) -> int:
        return int(self._solo.facts().threads)

    @overload
    def __getitem__(self, key: tuple[SupportsIndex, SupportsIndex]) -> np.uint8: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: _index.Key) -> NDArray[np.uint8]: ...
    def __getitem__(self, key: _index.Key) -> Any:
        """A copy of these cells. The rest of the board stays packed."""
        with self._solo.lock:
            rows, cols, view = _index.select(key, *self.shape)
            cells = np.empty((rows.count, cols.count), np.uint8)
            self._solo.call("get_cells", rows, cols, cells.ctypes.data)
        return cells[view]

    def __setitem__(self, key: _index.Key, cells: ArrayLike) -> None:
        given = _cells.convert(cells, dimensions=(0, 1, 2))
        with self._solo.lock:
            rows, cols, view = _index.select(key, *self.shape)
            part = np.empty((rows.count, cols.count), np.uint8)
            part[view] = given
            self._solo.call("set_cells", rows, cols, part.ctypes.data)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a board's cells are packed, so an array of them is always a copy")
        return np.asarray(self[...], dtype)

    def __repr__(self) -> str:
        facts = self._solo.facts()
        boundary = "torus" if facts.torus else "infinite plane" if facts.infinite else "dead border"
        return (
            f"<halolife.Board {facts.rows} x {facts.cols}, {facts.rule.decode()}, {boundary}, "
            f"generation {facts.generation}>"
        )

    def _as_file(self, name: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, name))
            return Path(folder, name).read_bytes()

    def _repr_png_(self) -> bytes:
        """For notebooks. It has at most 2048 pixels a side."""
        return self._as_file("board.png")

    def __getstate__(self) -> tuple[bytes, int | None]:
        """For pickle and copy: the smaller kind of file, which later releases can read too."""
        rows, cols = self.shape
        sparse = self.population * CELLS_PER_RLE_CELL < rows * cols
        return self._as_file("board.rle" if sparse else "board.pbm"), self._asked_threads

    def __setstate__(self, state: tuple[bytes, int | None]) -> None:
        contents, self._asked_threads = state
        with tempfile.NamedTemporaryFile() as file:
            file.write(contents)
            file.flush()
            self._solo = Board.load(file.name, threads=self._asked_threads)._solo
