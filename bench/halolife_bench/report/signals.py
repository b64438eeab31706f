"""Reading the CSV file of a co-simulation. Only an outline is kept, so any size will do."""

import csv
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halolife_bench.errors import BenchError

Rows = NDArray[np.float64]  # the time, and then each signal

MOST_SIGNALS = 8
OUTLINE_SLICES = 500
CHUNK_ROWS = 20_000
TITLE_LINES = 20


@dataclass(frozen=True)
class Signals:
    names: list[str]  # of the first few
    count: int  # of all
    rows: Rows  # at least those with each signal's extremes in each slice of time
    path: Path


def read(path: Path) -> Signals | None:
    """Returns None if the file has no signal or no row."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _read(path, file)
    except UnicodeDecodeError:
        raise BenchError(f"{path}: not UTF-8 text: save it as CSV UTF-8") from None
    except csv.Error as error:
        raise BenchError(f"{path}: not CSV: {error}") from None


def _find_header(path: Path, lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and names. Titles may precede it."""
    for number, line in enumerate(itertools.islice(lines, TITLE_LINES), 1):
        for delimiter in ",;\t|":
            for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True):
                names = [cell.strip().removeprefix("'") for cell in cells]
                if "time" in map(str.lower, names):
                    return number, delimiter, names
    raise BenchError(f"{path}: no header row with the column time")


def _read(path: Path, lines: Iterator[str]) -> Signals | None:
    header_line, delimiter, header = _find_header(path, lines)
    columns = [index for index, name in enumerate(header) if "." in name]  # asset.variable
    shown = [[name.lower() for name in header].index("time"), *columns[:MOST_SIGNALS]]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    marks: set[str] = set()

    def parse(cells: list[str]) -> list[float]:
        try:
            if len(cells) <= max(shown) or any(cells[len(header) :]):
                raise ValueError(f"{len(cells)} cells under {len(header)} columns")
            texts = [cells[index] for index in shown]
            marks.update(mark for mark in ".," if mark in "".join(texts))
            if len(marks) > 1:
                raise ValueError(
                    "numbers have points and commas: save it with no thousands separator"
                )
            numbers = [float(text.replace(",", ".")) for text in texts]
            if not math.isfinite(numbers[0]):
                raise ValueError(f"the time is {texts[0]}")
            return numbers
        except ValueError as error:
            raise BenchError(f"{path}:{header_line + reader.line_num}: {error}") from None

    rows = _outline_of(parse(cells) for cells in reader if any(map(str.strip, cells)))
    if rows is None or not columns:
        return None
    return Signals([header[index] for index in shown[1:]], len(columns), rows, path)


def _outline_of(rows: Iterable[list[float]]) -> Rows | None:
    kept: Rows | None = None
    rest = iter(rows)
    while chunk := list(itertools.islice(rest, CHUNK_ROWS)):
        kept = _thin(np.array(chunk) if kept is None else np.concatenate([kept, chunk]))
    return kept


def _thin(rows: Rows) -> Rows:
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    if len(rows) <= 4 * OUTLINE_SLICES:
        return rows
    slices = np.searchsorted(np.linspace(rows[0, 0], rows[-1, 0], OUTLINE_SLICES), rows[:, 0])
    firsts = np.flatnonzero(np.diff(slices, prepend=-1))
    # A sort puts NaN last, so the maximum is found as the minimum of the negated signal.
    orders = [np.lexsort((sign * signal, slices)) for signal in rows.T for sign in (1, -1)]
    return np.take(rows, np.unique([order[firsts] for order in orders]), axis=0)
