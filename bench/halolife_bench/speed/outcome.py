"""A row's outcome: the median ratio of interleaved pairs."""

import statistics
from dataclasses import dataclass
from pathlib import Path

from halolife_bench.figures import number
from halolife_bench.speed.cases import Case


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
    """Stolen, and busy or stolen, since the machine started."""
    user, nice, system, _, _, _, _, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return stolen, user + nice + system + stolen


def measure(case: Case, pairs: int) -> Outcome:
    """Takes turns at which of the two goes first, since the second finds the machine warm."""
    rates, before = [], cpu_ticks()
    for pair in range(pairs):
        order = -1 if pair % 2 else 1
        rates.append([meter() for meter in (case.meter, case.against_meter)[::order]][::order])
    stolen, wanted = (now - then for now, then in zip(cpu_ticks(), before, strict=True))
    ratios = [rate / against for rate, against in rates]
    rate, against = (
        statistics.median(column) / case.unit.size for column in zip(*rates, strict=True)
    )
    middle = statistics.median(ratios)
    return Outcome(
        case.name,
        case.against,
        case.unit.name,
        rate,
        against,
        middle,
        min(ratios),
        max(ratios),
        stolen / max(wanted, 1),
        case.target,
    )
