"""What likwid 5.2 to 5.5 calls its event groups, metrics and events, on each of its CPUs."""

import re

# For each level of memory, the choices of groups whose traffic adds up to all of it.
# No FLOPS group is of use, as none counts logic operations.
LEVELS = {
    "memory": [["MEM"], ["MEMREAD", "MEMWRITE"], ["MEM1", "MEM2"]],
    "l3": [["L3"]],
    "l2": [["L2"]],
}

# Where a group has no total: Sapphire and Emerald Rapids' L2, and POWER9's L3.
LOADS_ONLY = ["L2D load data volume", "L3D load data volume"]

# The metric that is a group's traffic: the first of these that it has.
VOLUMES = {
    "MEM": ["Memory data volume"],
    "MEM1": ["Memory data volume"],
    "MEM2": ["Memory data volume"],
    "MEMREAD": ["Memory read data volume"],
    "MEMWRITE": ["Memory write data volume"],
    "L3": ["L3 data volume", "L3 access data volume", "L2<->L3 data volume", *LOADS_ONLY],
    "L2": ["L2 data volume", "L1<->L2 data volume", *LOADS_ONLY],
}

# For instructions and cycles, where no group above counts both. Tiger Lake has only the last.
CYCLE_GROUPS = ["CPI", "CLOCK", "BRANCH"]

INSTRUCTIONS = [
    "INSTR_RETIRED_ANY",  # Intel
    "RETIRED_INSTRUCTIONS",  # AMD
    "INST_RETIRED",  # Arm
    "PM_RUN_INST_CMPL",  # POWER
    "INSTRUCTIONS_RETIRED",  # AMD K8 and K10
    "INSTRUCTIONS_EXECUTED",  # the first Xeon Phi
]
CYCLES = [
    "CPU_CLK_UNHALTED_CORE",  # Intel
    "CPU_CLOCKS_UNHALTED",  # AMD
    "CPU_CYCLES",  # Arm
    "PM_RUN_CYC",  # POWER
    "CPU_CLK_UNHALTED",  # the first Xeon Phi
]

ENERGY_GROUP = "ENERGY"

# The meters whose energy adds up to all that a CPU reports, with no part counted twice: the first
# choice of which it has every row. Intel's PP0 and PP1 and AMD's Core are parts of the package.
# Intel's PLATFORM holds the package, and few boards wire it up. Events are surer than metrics:
# on Goldmont, likwid's "Energy DRAM" is that of PP0.
WHOLES = [
    {"PWR_PKG_ENERGY": "package"},  # Intel
    {"RAPL_PKG_ENERGY": "package"},  # AMD
    {"Energy Core [J]": "cores", "Energy L2 [J]": "L2", "Energy HBM [J]": "HBM"},  # A64FX
]
DRAM = "PWR_DRAM_ENERGY"  # lies outside the package, and reads 0 on many desktop CPUs

# What shares one meter, by the part that its event or metric names. Each core has its own "Core".
METER_SCOPES = dict.fromkeys(["", "PKG", "PP0", "PP1", "DRAM"], "socket")
METER_SCOPES |= {"PLATFORM": "node", "L2": "numa", "HBM": "numa"}


def offered(listing: str) -> set[str]:
    """The groups that `likwid-perfctr -a` lists."""
    return set(re.findall(r"^\s*(\w[\w.+-]*)\t", listing, re.MULTILINE))


def choose_groups(groups: set[str]) -> dict[str, list[str]]:
    """The groups to read for each level that those on offer cover."""
    chosen = {
        level: next(filter(groups.issuperset, choices), []) for level, choices in LEVELS.items()
    }
    return {level: choice for level, choice in chosen.items() if choice}


def volume(row: str) -> str | None:
    """The name of a metric in gigabytes, without its unit and its memory channels."""
    found = re.fullmatch(r"(.+?)( \(channels .*\))? \[GBytes?\]", row)
    return found[1] if found else None


def meter_scope(row: str) -> str | None:
    found = re.fullmatch(r"(?:Energy|Power) ?(\w*) \[[JW]\]|(?:PWR|RAPL)_(\w+)_ENERGY", row)
    return METER_SCOPES.get(found[1] or found[2] or "") if found else None


def adds_up(metric: str) -> bool:
    """Whether the unit is that of an amount or a rate, whose sum over threads has a meaning.

    An operational intensity adds up too: it is a thread's operations over its socket's bytes.
    """
    return bool(re.search(r"(\[(J|W|[kMG]?Bytes?|FLOP/Byte)\]|/s\]?)$", metric))
