"""The costs that a simulation charges for computing, and where they are kept.

A study keeps the costs that it ran with. They are measured once for each machine, build and kind of
board, and cached, so that another sweep there gives the same times.
"""

import hashlib
import json
import math
import os
from pathlib import Path
from typing import Any, NamedTuple

from halolife_bench import machine, program
from halolife_bench.errors import ELSEWHERE, BenchError, notify

FILE = "calibration.json"
COSTS = ("step", "pass", "edge", "count", "get", "set", "adopt")  # as smpi/costs.h has them

Costs = dict[str, float]


class Work(NamedTuple):
    """What the costs depend on, in the order of halolife-calibrate's arguments."""

    kernel: str
    rule: str
    boundary: str
    cols: int

    def __str__(self) -> str:
        return f"{self.kernel}, {self.rule}, {self.boundary} border, {self.cols} columns"


class Entry(NamedTuple):
    work: Work
    build: str  # a checksum of the halolife-calibrate that they are for
    cpu: str  # that they were measured on
    costs: Costs


class Calibration:
    """The costs of one sweep."""

    def __init__(self, directory: Path, begun: bool, borrowed: Path | None) -> None:
        """`borrowed` is another sweep's file. If it is given, nothing is measured."""
        self.path = directory / FILE
        self.borrowed = borrowed
        self.entries = _read(self.path) if begun else []

    def costs(self, calibrator: Path, work: Work) -> Costs:
        build = _checksum(calibrator.read_bytes())
        own = [entry for entry in self.entries if (entry.work, entry.build) == (work, build)]
        if self.borrowed:
            entry = _borrow(self.borrowed, work)._replace(build=build)
            if own and own[0].costs != entry.costs:
                raise BenchError(f"{self.path} has other costs than {self.borrowed}: {ELSEWHERE}")
        else:
            entry = own[0] if own else _of_this_machine(calibrator, work, build)
        if not own:
            self.entries.append(entry)
        return entry.costs

    def save(self) -> None:
        _write(self.path, self.entries)


def measure(calibrator: Path, work: Work) -> Costs:
    return program.result([calibrator, *map(str, work)])


def _borrow(path: Path, work: Work) -> Entry:
    entries = _read(path)
    for entry in entries:
        if entry.work == work:
            return entry
    has = "; ".join(str(entry.work) for entry in entries) or "nothing"
    raise BenchError(f"{path} has no costs for {work}, but only for {has}")


def _of_this_machine(calibrator: Path, work: Work, build: str) -> Entry:
    cpu = machine.cpu_name()
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = home / "halolife" / f"calibration-{_checksum(repr((work, build, cpu)).encode())}.json"
    if cache.exists():
        return _borrow(cache, work)
    notify(f"calibrating for {work}; remove {cache} to do that again")
    entry = Entry(work, build, cpu, measure(calibrator, work))
    try:
        cache.parent.mkdir(parents=True, exist_ok=True)
        _write(cache, [entry])
    except OSError as error:
        notify(f"only this sweep will have these costs: {error}")
    return entry


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _write(path: Path, entries: list[Entry]) -> None:
    rows = [{**e.work._asdict(), "build": e.build, "cpu": e.cpu, "costs": e.costs} for e in entries]
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(json.dumps(rows, indent=1) + "\n")
    draft.replace(path)


def _read(path: Path) -> list[Entry]:
    try:
        return [_entry(row) for row in json.loads(path.read_bytes())]
    except KeyError as error:
        raise BenchError(f"{path} is not a calibration: it lacks {error}") from None
    except (ValueError, TypeError, OverflowError) as error:
        raise BenchError(f"{path} is not a calibration: {error}") from None


def _entry(row: dict[str, Any]) -> Entry:
    costs = {name: float(row["costs"][name]) for name in COSTS}
    if not all(0 <= cost < math.inf for cost in costs.values()) or not costs["step"]:
        raise ValueError("a cost is negative or not finite, or a step costs nothing")
    work = Work(str(row["kernel"]), str(row["rule"]), str(row["boundary"]), int(row["cols"]))
    return Entry(work, str(row["build"]), str(row["cpu"]), costs)
