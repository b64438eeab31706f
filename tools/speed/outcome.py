"""A row of the table: what it compares, and the median ratio that its pairs of runs give."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from halolife_bench.figures import number

Meter = Callable[[], float]  # takes one measurement, of which more is better

HEADER = "| Case | Rate | Against | Ratio (range) | Stolen | Target | Met |\n" + "|---" * 7 + "|"


class Unit(NamedTuple):
    name: str
    size: float


CELLS = Unit("Gcell/s", 1e9)
BYTES = Unit("GB/s", 1e9)
STEPS = Unit("Mstep/s", 1e6)


@dataclass(frozen=True)
class Case:
    name: str
    meter: Meter
    against: str
    against_meter: Meter
    target: float | None = None  # the least ratio
    unit: Unit = CELLS


@dataclass(frozen=True)
class Worst:
    """A row for the case with the least ratio. The cases are chosen only if the row is measured."""

    name: str
    cases: Callable[[], list[Case]]


Row = Case | Worst


@dataclass(frozen=True)
class Outcome:
    case: str
    against: str
    unit: str
    rate: float
    against_rate: float
    ratio: float
    lowest: float
    highest: float
    stolen: float  # the share of the CPU time that a hypervisor gave to others meanwhile
    target: float | None

    def row(self) -> str:
        met = "" if self.target is None else "yes" if self.ratio >= self.target else "**no**"
        cells = [
            self.case,
            f"{number(self.rate)} {self.unit}",
            f"{self.against}, {number(self.against_rate)}",
            f"{number(self.ratio)} ({number(self.lowest)} to {number(self.highest)})",
            f"{self.stolen:.0%}",
            "" if self.target is None else number(self.target),
            met,
        ]
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def cpu_ticks() -> tuple[int, int]:
    """The ticks that were stolen since boot, and those that were either busy or stolen."""
    user, nice, system, _, _, _, _, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return stolen, user + nice + system + stolen


def measure(row: Row, pairs: int) -> Outcome:
    if isinstance(row, Case):
        return _measure_case(row, pairs)
    worst = min((_measure_case(case, pairs) for case in row.cases()), key=lambda o: o.ratio)
    return replace(worst, case=f"{row.name}: {worst.case}")


def _measure_case(case: Case, pairs: int) -> Outcome:
    """The two meters take turns at going first, since the second finds the machine warm."""
    rates, before = [], cpu_ticks()
    for pair in range(pairs):
        order = -1 if pair % 2 else 1
        rates.append([meter() for meter in (case.meter, case.against_meter)[::order]][::order])
    stolen, wanted = (now - then for now, then in zip(cpu_ticks(), before, strict=True))
    ratios = [rate / against for rate, against in rates]
    rate, against = (statistics.median(side) / case.unit.size for side in zip(*rates, strict=True))
    figures = rate, against, statistics.median(ratios), min(ratios), max(ratios)
    share = stolen / max(wanted, 1)
    return Outcome(case.name, case.against, case.unit.name, *figures, share, case.target)
