"""The metrics of any of likwid's groups, for each region and over all its threads."""

import statistics
from collections.abc import Collection
from dataclasses import dataclass

from halolife_bench.profile import counters, energy, names


@dataclass(frozen=True)
class Metric:
    group: str
    metric: str
    region: str
    value: float | None
    over_threads: str  # sum or mean
    # Of the threads or meters that read more than 0.
    least: float | None
    most: float | None


def of_group(group: str, output: str, regions: Collection[str]) -> list[Metric]:
    """A user's own group may define no metrics, and then its events stand for them."""
    tables = counters.parse(output)
    events, derived = _names(output, "Event"), _names(output, "Metric")
    found = []
    for name in derived or events:
        adds = names.adds_up(name) or not derived
        for region in regions:
            read = _read(tables.get(region, {}), name, events)
            value = (sum(read) if adds else statistics.fmean(read)) if read else None
            ends = min(read, default=None), max(read, default=None)
            found.append(Metric(group, name, region, value, "sum" if adds else "mean", *ends))
    return found


def _names(output: str, header: str) -> list[str]:
    """Without calls and times, which the table of regions has from a run without markers."""
    found = (name for table in counters.parse(output, [header]).values() for name in table)
    return [name for name in dict.fromkeys(found) if name not in counters.CALLS + counters.SECONDS]


def _read(table: counters.Table, name: str, events: list[str]) -> list[float]:
    if not any(value for event in events for value in table.get(event, {}).values()):
        return []  # a formula such as 1 - x would still give a number
    if name.endswith(("[J]", "[W]")) and not energy.is_long_enough(table, energy.LEAST_TICKS):
        return []
    return [value for value in energy.readings(name, table.get(name, {})) if value]
