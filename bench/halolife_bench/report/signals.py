"""Reading the CSV file of a co-simulation. It is kept only in outline, so its size doesn't matter."""

import csv
import itertools
import re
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
HEADER = re.compile(r'\s*"?time"? *([,;\t|]|$)', re.IGNORECASE)


@dataclass(frozen=True)
class Signals:
    names: list[str]  # of the first few
    count: int  # of all
    rows: Rows  # among them, those with each signal's least and greatest value in a slice of time


def read(path: Path) -> Signals | None:
    """None if it has no signal or no row."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _read(path, file)
    except UnicodeDecodeError:
        raise BenchError(f"{path}: not UTF-8 text: save it as CSV UTF-8") from None
    except csv.Error as error:
        raise BenchError(f"{path}: not CSV: {error}") from None


def _read(path: Path, lines: Iterator[str]) -> Signals | None:
    for before, line in enumerate(itertools.islice(lines, TITLE_LINES)):  # noqa: B007
        if start := HEADER.match(line):
            break
    else:
        raise BenchError(f"{path}: no header row that begins with time")
    delimiter = start[1] or ","
    reader = csv.reader(itertools.chain([line], lines), delimiter=delimiter, skipinitialspace=True)
    header = [cell.strip().removeprefix("'") for cell in next(reader)]
    while not header[-1]:
        header.pop()

    def parse(cells: list[str]) -> list[float]:
        try:
            if len(cells) < len(header) or any(cells[len(header) :]):
                raise ValueError(f"{len(cells)} cells under {len(header)} columns")
            shown = cells[: min(len(header), MOST_SIGNALS + 1)]
            return [float(cell if delimiter == "," else cell.replace(",", ".")) for cell in shown]
        except ValueError as error:
            raise BenchError(f"{path}:{before + reader.line_num}: {error}") from None

    rows = _outline_of(parse(cells) for cells in reader if any(map(str.strip, cells)))
    if rows is None or len(header) == 1:
        return None
    return Signals(header[1 : MOST_SIGNALS + 1], len(header) - 1, rows)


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
    # Each sign in turn, since a sort puts NaN last.
    orders = [np.lexsort((sign * signal, slices)) for signal in rows.T for sign in (1, -1)]
    return np.take(rows, np.unique([order[firsts] for order in orders]), axis=0)
