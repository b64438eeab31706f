"""Measures the roofline's two roofs: the rate of the logic units, and the memory's bandwidth."""

import os
import platform
import re
import shutil
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.errors import BenchError

SOURCE = Path(__file__).with_name("logic.c")

# Larger than any last-level cache, yet small enough for a job's share of a node.
STREAM_MB_PER_WORKER, LEAST_STREAM_MB = 64, 1000

# The cells in each kernel's vector, and what the compiler needs for its instructions.
VECTORS = {
    "avx512": (512, ["-mavx512f"]),
    "avx2": (256, ["-mavx2"]),
    "neon": (128, []),
    "portable": (128, []),
}


def ceiling(kernel: str, operations: float) -> float:
    """The cell updates per second that one core allows, at so many operations for a vector."""
    if kernel not in VECTORS:
        raise BenchError(f"there is none for the {kernel} kernel")
    if platform.machine() not in ("x86_64", "aarch64"):
        raise BenchError(f"there is none for {platform.machine()}")
    if not operations:
        raise BenchError("the rule takes no operations")
    return operations_per_second(kernel) * VECTORS[kernel][0] / operations


def compiler_flags(kernel: str) -> list[str]:
    cells, flags = VECTORS[kernel]
    return ["-O2", f"-DBITS={cells}", *flags]


def operations_per_second(kernel: str) -> float:
    return float(program.output([program.compiled(SOURCE, *compiler_flags(kernel))]))


def bandwidth_command(workers: int) -> list[str]:
    """Like the sweep, `update` reads each line of memory and writes it back in place."""
    test = "update_avx" if machine.cpu_has("avx") else "update"
    if platform.machine().startswith("ppc"):
        test = "update_vsx4"  # the only one that likwid has for POWER
    megabytes = max(LEAST_STREAM_MB, STREAM_MB_PER_WORKER * workers)
    # The chunk and stride put one thread on each core, where the default would fill its siblings.
    siblings = len(os.sched_getaffinity(0)) // len(machine.cores())
    return ["likwid-bench", "-t", test, "-W", f"N:{megabytes}MB:{workers}:1:{siblings}", "-i", "10"]


def bandwidth(command: list[str]) -> float:
    """Runs the command, and returns its bytes per second."""
    if not shutil.which(command[0]):
        raise program.CommandError("it is not on PATH")
    found = re.search(r"^MByte/s:\s*([0-9.]+)$", program.output(command), re.MULTILINE)
    if not found or not float(found[1]):
        raise program.CommandError("it printed no bandwidth")
    return 1e6 * float(found[1])
