"""Reading the files of halolife's --timeline: what each thread did when."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halolife_bench.content import grouped, listed
from halolife_bench.errors import notify
from halolife_bench.values import show_size

Floats = NDArray[np.float64]

# In the order that they have within a sum. A state of a later release counts as the last.
STATES = (
    *("computing", "waiting for halos", "waiting for inputs", "waiting for the clock"),
    *("waiting for the writer", "waiting for other workers", "moving rows", "writing"),
    "other work",
)
NUMBERS = {name: number for number, name in enumerate(STATES)}
COMPUTING = NUMBERS["computing"]

HEAD_BYTES = 4096
MOST_BYTES = 200_000_000
LONGEST_US = 1e15
# A step has up to four slices of computing, of which one is long. This quantile finds that one.
USUAL_QUANTILE = 0.85
NEARBY_SLICES = 100
PAUSE_FACTOR = 3


@dataclass(frozen=True)
class Lane:
    """A thread's slices, in order. Times are in seconds."""

    name: str
    states: NDArray[np.int64]
    begins: Floats
    lengths: Floats
    summed: NDArray[np.bool_]

    @cached_property
    def usual(self) -> Floats:
        """For each slice of computing, how long a step computes at that stage of the run."""
        found, computing = np.zeros(len(self.states)), np.flatnonzero(self.states == COMPUTING)
        for near in np.array_split(computing, max(len(computing) // NEARBY_SLICES, 1)):
            found[near] = np.quantile(self.lengths[near], USUAL_QUANTILE) if len(near) else 0
        return found

    @cached_property
    def pauses(self) -> NDArray[np.bool_]:
        """The slices of computing that took far longer than usual."""
        long = self.lengths > PAUSE_FACTOR * self.usual
        return np.asarray(long & (self.states == COMPUTING) & ~self.summed)

    @cached_property
    def reaches(self) -> tuple[Floats, Floats]:
        """From when to when each slice's time was spent: for one of a sum, in all of that sum."""
        goes_on = self.summed[1:] & self.summed[:-1] & (np.diff(self.states) > 0)
        first, last = np.append(True, ~goes_on), np.append(~goes_on, True)
        sums = np.cumsum(first) - 1
        return self.begins[first][sums], (self.begins + self.lengths)[last][sums]

    def spent(self, chosen: NDArray[np.bool_], edges: Floats) -> Floats:
        """The seconds of these slices, which have one state, between each edge and the next."""
        if not chosen.any():
            return np.zeros(len(edges) - 1)
        times = np.column_stack([each[chosen] for each in self.reaches]).ravel()
        totals = np.repeat(np.append(0, np.cumsum(self.lengths[chosen])), 2)[1:-1]
        return np.asarray(np.diff(np.interp(edges, np.maximum.accumulate(times), totals)))


@dataclass(frozen=True)
class Timeline:
    name: str
    simulated: bool
    ranks: int
    lanes: list[Lane]  # those that have a slice; at least one

    @cached_property
    def seconds(self) -> float:
        return max(float(lane.begins[-1] + lane.lengths[-1]) for lane in self.lanes)

    @cached_property
    def shares(self) -> Floats:
        """Each state's share of the time that all lanes recorded."""
        totals = sum(np.bincount(lane.states, lane.lengths, len(STATES)) for lane in self.lanes)
        return np.asarray(totals / np.sum(totals))


def files(root: Path) -> list[Path]:
    """The files at or below `root` that begin as a timeline does, in UTF-8 or UTF-16."""
    named = (p for p in root.rglob("*.[jJ][sS][oO][nN]") if p.is_file() and p.name[0] != ".")
    return sorted(filter(_has_events, named))


def _has_events(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return b'"traceEvents"' in file.read(HEAD_BYTES).replace(b"\0", b"")
    except OSError as error:
        notify(f"{path}: left out: {error.strerror}")
        return False


def read(path: Path, name: str) -> Timeline | None:
    """Says why, if the file is left out."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than {show_size(MOST_BYTES)}")
        return _parse(json.loads(path.read_bytes()), name)
    except json.JSONDecodeError as error:
        notify(f"{path}:{error.lineno}: left out: it is cut off, or not JSON: {error.msg}")
    except ValueError as error:
        notify(f"{path}: left out: {error}")
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        notify(f"{path}: left out: it is not as halolife wrote it: {error!r}")
    return None


def _parse(found: dict[str, Any], name: str) -> Timeline:
    about, events = found.get("otherData", {}), found["traceEvents"]
    if about.get("program") != "halolife":
        raise ValueError("it is not from halolife's --timeline")
    names = {e["tid"]: str(e["args"]["name"]) for e in events if e["name"] == "thread_name"}
    slices = grouped((e for e in events if e["ph"] == "X" and e["dur"]), lambda e: e["tid"])
    if not slices:
        raise ValueError("it has no slices")
    if unknown := {e["name"] for lane in slices.values() for e in lane} - set(STATES):
        notify(f"{name}: counted as {STATES[-1]}: {listed(sorted(map(repr, unknown)))}")
    lanes = [_lane(names[thread], slices[thread]) for thread in sorted(slices)]
    return Timeline(name, bool(about["simulated"]), len({e["pid"] for e in events}), lanes)


def _lane(name: str, slices: Iterable[dict[str, Any]]) -> Lane:
    other = len(STATES) - 1
    rows = [
        (e["ts"], e["dur"], NUMBERS.get(e["name"], other), e["cat"] == "summed") for e in slices
    ]
    begins, lengths, states, summed = np.array(sorted(rows), float).T
    if not all(((times >= 0) & (times < LONGEST_US)).all() for times in (begins, lengths)):
        raise ValueError(f"{name!r} has a time that is not from 0 to {LONGEST_US:g} us")
    return Lane(name, states.astype(np.int64), begins / 1e6, lengths / 1e6, summed.astype(bool))
