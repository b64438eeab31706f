"""Reading likwid's CSV into figures for each region."""

import csv
import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from halolife_bench.profile import names

# A region's rows in one group's output: a name, and its value on each thread that has one.
Table = dict[str, list[float]]
# By group, and then by region.
Tables = dict[str, dict[str, Table]]


class NoFigure(Exception):
    """Says why a level's traffic can't be had."""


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


def _total(table: Table, rows: Collection[str]) -> float:
    return next((sum(table[name]) for name in rows if name in table), 0.0)


@dataclass
class Region:
    """Sums over all threads. A counter that read 0 gives no figure."""

    calls: int = 0
    instructions_per_cycle: float | None = None
    traffic: dict[str, float] = field(default_factory=dict)  # bytes, by level


def count_cycles(tables: Tables) -> bool:
    """Whether any group that was read has both instructions and cycles among its events."""
    return any(
        table.keys() & names.INSTRUCTIONS and table.keys() & names.CYCLES
        for by_region in tables.values()
        for table in by_region.values()
    )


def summarise(groups: dict[str, list[str]], tables: Tables) -> tuple[dict[str, Region], list[str]]:
    """Combines the groups. There is a note for each figure that is missing or partial."""
    regions: dict[str, Region] = {}
    for by_region in tables.values():
        for name, table in by_region.items():
            region = regions.setdefault(name, Region())
            region.calls = int(_total(table, ["call count", "Region calls"]))
            instructions, cycles = _total(table, names.INSTRUCTIONS), _total(table, names.CYCLES)
            if instructions and cycles and region.instructions_per_cycle is None:
                region.instructions_per_cycle = instructions / cycles

    notes = []
    if lacking := [name for name, region in regions.items() if not region.instructions_per_cycle]:
        where = "" if len(lacking) == len(regions) else f" for {', '.join(lacking)}"
        notes.append(f"no instructions per cycle{where}, as likwid didn't count both")
    for level in names.LEVELS:
        try:
            traffic, metrics = _traffic(groups.get(level, []), tables)
        except NoFigure as cause:
            notes.append(f"no {level} traffic, as {cause}")
            continue
        if metrics.intersection(names.LOADS_ONLY):
            notes.append(f"{level} traffic is loads alone, as likwid has no total for this CPU")
        for name, region in regions.items():
            region.traffic[level] = traffic.get(name, 0.0)
    return regions, notes


def _traffic(groups: list[str], tables: Tables) -> tuple[dict[str, float], set[str]]:
    """Each region's bytes in all these groups together, and the metrics that they came from."""
    if not groups:
        raise NoFigure("likwid has no group for it on this CPU")
    traffic: dict[str, float] = {}
    metrics = set()
    for group in groups:
        if not tables.get(group):  # half of the memory channels would give half of the traffic
            raise NoFigure(f"group {group} couldn't be read")
        for region, table in tables[group].items():
            volumes = {names.volume(row): values for row, values in table.items()}
            metric = next((name for name in names.VOLUMES[group] if name in volumes), None)
            if not metric:
                raise NoFigure(f"group {group} has no '{names.VOLUMES[group][0]}'")
            if not volumes[metric]:
                raise NoFigure(f"group {group} gave no number for {region}")
            traffic[region] = traffic.get(region, 0.0) + 1e9 * sum(volumes[metric])
            metrics.add(metric)
    if not any(traffic.values()):
        raise NoFigure(f"the counters of {' and '.join(groups)} read 0")
    return traffic, metrics
