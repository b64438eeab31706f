"""Reading traces: one CSV file for each asset, with a row for each of its steps.

A file is checked row by row but kept only in outline, so its size doesn't matter.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halolife_bench import spreadsheet
from halolife_bench.ensemble import reader
from halolife_bench.errors import BenchError, notify
from halolife_bench.report.signals import Signals

Rows = NDArray[np.int64]  # real time, core time and asset time

COLUMNS = ("real-time", "core-time", "asset-time")
HEADER = b"real-time, core-time, asset-time"
ENDING = "-measure.csv"
HEAD_ROWS = 200
OUTLINE_SLICES = 200
CHUNK_BYTES = 1_000_000
LONGEST_ROW = 100
WHOLE_ROWS = re.compile(rb"(?:\d{1,18}, ?\d{1,18}, ?\d{1,18}\r?\n)*")
START_OF_ROW = re.compile(rb"\d{1,18}(, ?\d{0,18}){0,2}")
ROUNDED = re.compile(r"\d[.,]?\d{0,12}e\+?\d+", re.IGNORECASE)
MAX_SPREADSHEET_BYTES = 50_000_000  # a sheet has a million rows at most


@dataclass(frozen=True)
class Clock:
    """A trace's unit and max delay, which its files don't record."""

    unit: str = "ticks"  # or ms or generations
    max_delay: int | None = None  # in the numbers of the file

    def shown(self, times: NDArray[np.int64] | float) -> NDArray[np.float64]:
        return np.asarray(np.divide(times, 1000 if self.unit == "ms" else 1))

    def text(self, time: float) -> str:
        return f"{self.shown(time):,.3f}".rstrip("0").rstrip(".") + f" {self.unit}"


@dataclass
class Asset:
    name: str
    steps: int = 0
    outside: int = 0  # rows on which the asset was ahead of the core, or past the max delay
    lag_sum: float = 0
    lag_squares: float = 0
    head: Rows = field(default_factory=lambda: np.empty((0, 3), np.int64))
    # The rows with the least and the most lag in each slice of wall time.
    outline: Rows = field(default_factory=lambda: np.empty((0, 3), np.int64))

    def add(self, rows: Rows, max_delay: int | None) -> None:
        lag = lags(rows)
        self.steps += len(rows)
        self.outside += int(np.count_nonzero(is_outside(lag, max_delay)))
        self.lag_sum += float(lag.sum(dtype=float))
        self.lag_squares += float(np.square(lag, dtype=float).sum())
        self.head = np.concatenate([self.head, rows[: HEAD_ROWS - len(self.head)]])
        self.outline = _outline(np.concatenate([self.outline, rows]))

    @property
    def spread(self) -> float:
        return float(
            max(self.lag_squares / self.steps - (self.lag_sum / self.steps) ** 2, 0) ** 0.5
        )


@dataclass(frozen=True)
class Trace:
    name: str  # its directory
    title: str
    simulated: bool
    clock: Clock
    assets: list[Asset]  # those that took a step
    signals: Signals | None = None  # that a co-simulation recorded

    @property
    def steps(self) -> int:
        return sum(asset.steps for asset in self.assets)

    @property
    def outside(self) -> int:
        return sum(asset.outside for asset in self.assets)

    @property
    def mean_lag(self) -> float:
        return sum(asset.lag_sum for asset in self.assets) / max(self.steps, 1)

    @property
    def spread(self) -> float:
        return sum(asset.spread for asset in self.assets) / max(len(self.assets), 1)

    @property
    def largest_lag(self) -> int:
        return max((int(lags(asset.outline).max()) for asset in self.assets), default=0)


def lags(rows: Rows) -> NDArray[np.int64]:
    return rows[:, 1] - rows[:, 2]


def is_outside(lag: NDArray[np.int64], max_delay: int | None) -> NDArray[np.bool_]:
    return (lag < 0) if max_delay is None else (lag < 0) | (lag > max_delay)


def directories(root: Path) -> list[Path]:
    """The directories at or below `root` that hold a trace."""
    return sorted({path.parent for path in root.rglob("*") if _is_trace(path)}, key=_natural)


def read(directory: Path, max_delay: int | None) -> list[Asset]:
    assets = []
    for path in sorted(filter(_is_trace, directory.iterdir()), key=_natural):
        asset = Asset(path.name[: -len(ENDING)])
        for rows in _chunks(path):
            asset.add(rows, max_delay)
        if asset.steps:
            assets.append(asset)
        else:
            notify(f"{path}: has no rows")
    return assets


def _is_trace(path: Path) -> bool:
    # macOS leaves a hidden ._ file beside each one that it copies.
    named = path.name.lower().endswith(ENDING) and not path.name.startswith(".")
    # The table of a sweep with the label "measure" has the same ending.
    named = named and not (path.with_suffix("") / "settings.json").exists()
    return named and not reader.kind_of(path)  # an ensemble's table may have any name


def _natural(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]


def _outline(rows: Rows) -> Rows:
    if len(rows) <= 2 * OUTLINE_SLICES:
        return rows
    elapsed = rows[:, 0] - rows[:, 0].min()
    slices = elapsed // (elapsed.max() // OUTLINE_SLICES + 1)
    order = np.lexsort((lags(rows), slices))
    firsts = np.flatnonzero(np.diff(slices[order], prepend=-1))
    return np.take(rows, np.unique([order[firsts], order[firsts - 1]]), axis=0)


def _chunks(path: Path) -> Iterator[Rows]:
    """Streams a file as halolife and Hakoniwa write it. Any other goes to spreadsheet.read."""
    done = reached = 0
    with path.open("rb") as file:
        header = file.readline(LONGEST_ROW)
        if not header:
            return  # its program was killed before it wrote anything
        while header.strip() == HEADER:
            text = file.read(CHUNK_BYTES) + file.readline(LONGEST_ROW)
            whole = WHOLE_ROWS.match(text)
            assert whole  # it matches no rows too
            if whole[0]:
                rows = np.loadtxt(whole[0].splitlines(), np.int64, delimiter=",", ndmin=2)
                done, reached = done + len(rows), int(rows[-1, 2])
                yield rows
            rest = text[whole.end() :]
            if not text:
                return
            if START_OF_ROW.fullmatch(rest):
                yield from _last_row(path, rest, reached)
                return
            if rest and path.stat().st_size > MAX_SPREADSHEET_BYTES:
                raise BenchError(f"{path}:{done + 2}: not a row of three whole numbers")
            if rest:
                break
    if resaved := spreadsheet.read(path, COLUMNS)[done:]:
        yield np.array(list(map(_parse, resaved)), np.int64)


def _last_row(path: Path, text: bytes, reached: int) -> Iterator[Rows]:
    """A row with no line end may be cut off, and its asset time would then look like a lag."""
    times = [int(word) for word in re.findall(rb"\d+", text)]
    if len(times) == 3 and times[2] > reached:
        yield np.array([times], np.int64)
    else:
        notify(f"{path}: left out the last row, which is cut off")


def _parse(row: spreadsheet.Row) -> list[int]:
    # A spreadsheet may round the 16 digits of wall time. That is harmless, as no verdict uses it.
    wall = row.text(COLUMNS[0])
    times = [int(row.number(COLUMNS[0])) if "e" in wall.lower() else row.integer(COLUMNS[0])]
    times += map(row.integer, COLUMNS[1:])
    for column, time in zip(COLUMNS, times, strict=True):
        if not 0 <= time < 10**18:
            raise row.problem(column, "which is no time from 0 to 10^18")
        if time >= 10**11 and ROUNDED.fullmatch(row.text(column)):
            raise row.problem(column, "which a spreadsheet has rounded: use the original file")
    return times
