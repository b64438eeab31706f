"""The memory roof: the bandwidth that likwid-bench reaches."""

import os
import platform
import re
import shutil

from halolife_bench import machine, program

# Larger than any last-level cache, yet small enough for a job's share of a node.
STREAM_MB_PER_WORKER, LEAST_STREAM_MB = 64, 1000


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
    """In bytes per second."""
    if not shutil.which(command[0]):
        raise program.CommandError("it is not on PATH")
    found = re.search(r"^MByte/s:\s*([0-9.]+)$", program.output(command), re.MULTILINE)
    if not found or not float(found[1]):
        raise program.CommandError("it printed no bandwidth")
    return 1e6 * float(found[1])
