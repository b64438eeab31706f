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


def offered(listing: str) -> set[str]:
    """The groups that `likwid-perfctr -a` lists."""
    return set(re.findall(r"^\s*(\w+)\t", listing, re.MULTILINE))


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
