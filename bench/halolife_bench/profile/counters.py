"""Choosing likwid's event groups, and reading its CSV into figures for each region."""

import csv
import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

# For each level of memory: the choices of groups that cover it, and the names of its traffic.
# No FLOPS group is of use, as none counts logic operations.
LEVELS = {
    "memory": ([["MEM"], ["MEM1", "MEM2"]], ("Memory data volume",)),
    "l3": ([["L3"]], ("L3 data volume", "L3 access data volume")),
    "l2": ([["L2"]], ("L2 data volume",)),
}
CYCLES_ONLY = ["CPI", "CLOCK"]

# As Intel, AMD, Arm and POWER name them.
INSTRUCTIONS = ["INSTR_RETIRED_ANY", "RETIRED_INSTRUCTIONS", "INST_RETIRED", "PM_RUN_INST_CMPL"]
CYCLES = ["CPU_CLK_UNHALTED_CORE", "CPU_CLOCKS_UNHALTED", "CPU_CYCLES", "PM_RUN_CYC"]

# A region's rows in one group's output: a name, and its value on each thread that has one.
Table = dict[str, list[float]]


def choose_groups(listing: str) -> dict[str, list[str]]:
    """The groups for each level, out of those that `likwid-perfctr -a` lists."""
    offered = set(re.findall(r"^\s*(\w+)\t", listing, re.MULTILINE))
    chosen = {}
    for level, (choices, _) in LEVELS.items():
        if groups := next((groups for groups in choices if offered.issuperset(groups)), None):
            chosen[level] = groups
    spare = [group for group in CYCLES_ONLY if group in offered]
    return chosen or ({"cycles": spare[:1]} if spare else {})


def parse(text: str) -> dict[str, Table]:
    """Each region's table, from likwid-perfctr or likwid-mpirun with -m -O and one group."""
    regions: dict[str, Table] = {}
    table = None
    for name, *cells in filter(None, csv.reader(text.splitlines())):
        if name == "TABLE" and cells[0].startswith("Region ") and not cells[1].endswith("STAT"):
            table = regions.setdefault(cells[0].removeprefix("Region "), {})
        elif name in ("TABLE", "STRUCT"):
            table = None
        elif table is not None:
            table[name] = _numbers(cells)
    return regions


def _numbers(cells: Iterable[str]) -> list[float]:
    """Leaves out counters' names, padding, and likwid's -, nan and inf."""
    numbers = [float(cell) for cell in cells if re.fullmatch(r"[0-9.]+(e[+-]?\d+)?", cell, re.I)]
    return [number for number in numbers if math.isfinite(number)]


def _total(table: Table, names: Collection[str]) -> float:
    return next((sum(table[name]) for name in names if name in table), 0.0)


@dataclass
class Region:
    """Sums over all threads. A counter that stood still has no figure."""

    calls: int = 0
    instructions_per_cycle: float | None = None
    traffic: dict[str, float] = field(default_factory=dict)  # bytes, by level


def summarise(
    groups: dict[str, list[str]], tables: dict[str, dict[str, Table]]
) -> dict[str, Region]:
    """Puts together the runs, whose tables are given by group and then by region."""
    regions: dict[str, Region] = {}
    for by_region in tables.values():
        for name, table in by_region.items():
            region = regions.setdefault(name, Region())
            region.calls = int(_total(table, ["call count", "Region calls"]))
            instructions, cycles = _total(table, INSTRUCTIONS), _total(table, CYCLES)
            if instructions and cycles and region.instructions_per_cycle is None:
                region.instructions_per_cycle = instructions / cycles

    for level in LEVELS.keys() & groups.keys():
        if not tables.keys() >= set(groups[level]):
            continue  # half of the memory channels would give half of the traffic
        traffic = {
            name: sum(_bytes(tables[group].get(name, {}), level) for group in groups[level])
            for name in regions
        }
        if any(traffic.values()):
            for name, region in regions.items():
                region.traffic[level] = traffic[name]
    return regions


def _bytes(table: Table, level: str) -> float:
    return 1e9 * _total(table, [name for name in table if name.startswith(LEVELS[level][1])])
