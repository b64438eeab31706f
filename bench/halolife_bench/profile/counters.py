"""Reading likwid's CSV into figures for each region."""

import csv
import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from halolife_bench.profile import names

# By the number of each thread's CPU, for the threads that have a value.
Values = dict[int, float]
# A region's rows in one group's output, by name.
Table = dict[str, Values]
# By group, and then by region.
Tables = dict[str, dict[str, Table]]

HEADERS = ("Region Info", "Event", "Metric")
CALLS = ("call count", "Region calls")
SECONDS = ("RDTSC Runtime [s]", "Runtime (RDTSC) [s]")


class NoFigure(Exception):
    """Says why a figure can't be had."""


def parse(text: str, under: Collection[str] = HEADERS) -> dict[str, Table]:
    """Each region's rows under these headers, from likwid with -m -O and one group.

    The text is likwid-mpirun's, or that of any number of likwid-perfctr on different CPUs.
    """
    regions: dict[str, Table] = {}
    table, header, columns = None, "", {}
    for name, *cells in filter(None, csv.reader(text.splitlines())):
        if name == "TABLE" and cells[0].startswith("Region ") and not cells[1].endswith("STAT"):
            table = regions.setdefault(cells[0].removeprefix("Region "), {})
        elif name in ("TABLE", "STRUCT"):
            table = None
        elif name in HEADERS:  # a thread's column is "HWThread CPU" or "HOST:RANK:CPU"
            cpus = [re.search(r"[ :](\d+)$", cell) for cell in cells]
            header, columns = name, {at: int(cpu[1]) for at, cpu in enumerate(cpus) if cpu}
        elif table is not None and header in under:
            values = table.setdefault(name, {})
            for at, cell in enumerate(cells):
                # A thread that never entered the region has zeros, under the name of CPU 0.
                if at in columns and math.isfinite(value := _number(cell)):
                    values[columns[at]] = values.get(columns[at]) or value
    return regions


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:  # likwid writes - or nil where it has none
        return math.nan


def row(table: Table, spellings: Collection[str]) -> Values:
    return next((table[name] for name in spellings if name in table), {})


def _total(table: Table, spellings: Collection[str]) -> float:
    return sum(row(table, spellings).values())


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


def summarise(
    groups: dict[str, list[str]], tables: Tables, levels: Collection[str] = tuple(names.LEVELS)
) -> tuple[dict[str, Region], list[str]]:
    """Combines the groups. There is a note for each figure that is missing or partial."""
    regions: dict[str, Region] = {}
    for by_region in tables.values():
        for name, table in by_region.items():
            region = regions.setdefault(name, Region())
            region.calls = int(_total(table, CALLS))
            instructions, cycles = _total(table, names.INSTRUCTIONS), _total(table, names.CYCLES)
            if instructions and cycles and region.instructions_per_cycle is None:
                region.instructions_per_cycle = instructions / cycles

    notes = []
    if lacking := [name for name, region in regions.items() if not region.instructions_per_cycle]:
        where = "" if len(lacking) == len(regions) else f" for {', '.join(lacking)}"
        notes.append(f"no instructions per cycle{where}, as likwid didn't count both")
    for level in levels:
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
            volumes = {names.volume(name): values for name, values in table.items()}
            metric = next((name for name in names.VOLUMES[group] if name in volumes), None)
            if not metric:
                raise NoFigure(f"group {group} has no '{names.VOLUMES[group][0]}'")
            if not volumes[metric]:
                raise NoFigure(f"group {group} gave no number for {region}")
            traffic[region] = traffic.get(region, 0.0) + 1e9 * sum(volumes[metric].values())
            metrics.add(metric)
    if not any(traffic.values()):
        raise NoFigure(f"the counters of {' and '.join(groups)} read 0")
    return traffic, metrics
