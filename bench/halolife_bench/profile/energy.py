"""A run's joules from likwid's meters, each counted once however many threads share it."""

import dataclasses
from pathlib import Path

from halolife_bench.content import counted
from halolife_bench.figures import number
from halolife_bench.profile import counters, names

REGION = "evolve"  # which halolife marks alone under MARKERS
MARKERS = f"HALOLIFE_MARKERS={REGION}"

CPUS = Path("/sys/devices/system/cpu")

# A RAPL meter moves about once in this time, and a region needs this many of its ticks.
TICK_SECONDS, LEAST_TICKS = 0.001, 10


@dataclasses.dataclass(frozen=True)
class Energy:
    joules: float | None = None
    updates_per_joule: float | None = None
    watts: float | None = None
    energy_note: str = ""  # what the figures cover, or why there are none

    def describe(self) -> str:
        if not (self.joules and self.updates_per_joule and self.watts):
            return f"energy     - ({self.energy_note})"
        return (
            f"energy     {number(self.joules)} J at {number(self.watts)} W, "
            f"{number(self.updates_per_joule / 1e6)} million cell updates per joule\n"
            f"           {self.energy_note}"
        )


def missing(cause: str) -> Energy:
    return Energy(energy_note=f"no joules, as {cause}")


def domain(cpu: int, scope: str | None) -> str:
    """Is equal for the CPUs that share a counter of this scope."""
    if scope == "socket":
        return (CPUS / f"cpu{cpu}/topology/physical_package_id").read_text()
    if scope == "numa":
        return "".join(node.name for node in (CPUS / f"cpu{cpu}").glob("node[0-9]*"))
    return "" if scope == "node" else str(cpu)


def readings(row: str, values: counters.Values) -> list[float]:
    """One value for each meter or thread, and 0 for one that read nothing.

    Of the threads that share a meter, likwid reads it on the first of each rank.
    """
    scope = names.meter_scope(row)
    found: dict[str, float] = {}
    for cpu, value in sorted(values.items()):
        meter = domain(cpu, scope)
        found[meter] = found.get(meter) or value
    return list(found.values())


def is_long_enough(table: counters.Table, ticks_per_call: int = 1) -> bool:
    """For a meter, which also counts the markers' own time: a fifth of a tick in each call."""
    seconds = max(counters.row(table, counters.SECONDS).values(), default=0)
    calls = max(counters.row(table, counters.CALLS).values(), default=0)
    return seconds >= TICK_SECONDS * max(calls * ticks_per_call, LEAST_TICKS)


def of_run(table: counters.Table, cpus: list[int], updates: int) -> Energy:
    """From the rows of REGION in the energy group, for a run on these CPUs."""
    whole = next((parts for parts in names.WHOLES if parts.keys() <= table.keys()), None)
    if not whole:
        return missing(f"group {names.ENERGY_GROUP} has no meter for the whole CPU")
    if any(table.get(names.DRAM, {}).values()):
        whole = whole | {names.DRAM: "DRAM"}
    meters = {row: readings(row, dict.fromkeys(cpus, 0) | table[row]) for row in whole}
    if dead := [row for row in whole if not all(meters[row])]:
        where = "in part of the node" if any(meters[dead[0]]) else "as in most virtual machines"
        return missing(f"the {whole[dead[0]]} meter read 0, {where}")
    if not is_long_enough(table):
        return missing("the run is too short for the meter: give more --generations")
    joules = sum(map(sum, meters.values()))
    seconds = max(counters.row(table, counters.SECONDS).values())
    sockets = counted(len({domain(cpu, "socket") for cpu in cpus}), "socket")
    covers = f"{' + '.join(whole.values())} of {sockets}, while the board evolves"
    return Energy(joules, updates / joules, joules / seconds, covers)
