"""Measures the roofline's two roofs: the rate of the logic units, and the memory's bandwidth."""

import os
import platform
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.errors import BenchError

SOURCE = Path(__file__).with_name("logic.c")

# Larger than any last-level cache, yet small enough for a job's share of a node.
STREAM_MB_PER_WORKER, LEAST_STREAM_MB = 64, 1000


@dataclass(frozen=True)
class Circuit:
    """A kernel's cost for B3/S23, as kernels/two_input.h has it."""

    cells: int  # in a vector
    operations: int  # for each vector
    flags: tuple[str, ...] = ()


CIRCUITS = {
    "avx2": Circuit(256, 17, ("-mavx2",)),
    "neon": Circuit(128, 15),  # it selects bits in one operation, where the others take three
    "portable": Circuit(128, 17),
}


def ceiling(kernel: str) -> float:
    """The cell updates per second that one core's logic units allow the kernel."""
    if kernel == "avx512":
        built = program.compiled(SOURCE.with_name("ceiling.c"), "-O2", "-mavx512f")
        return float(program.output([built]))
    if kernel not in CIRCUITS:
        raise BenchError(f"there is none for the {kernel} kernel")
    if platform.machine() not in ("x86_64", "aarch64"):
        raise BenchError(f"there is none for {platform.machine()}")
    circuit = CIRCUITS[kernel]
    return operations_per_second(circuit) * circuit.cells / circuit.operations


def compiler_flags(circuit: Circuit) -> list[str]:
    return ["-O2", f"-DBITS={circuit.cells}", *circuit.flags]


def operations_per_second(circuit: Circuit) -> float:
    return float(program.output([program.compiled(SOURCE, *compiler_flags(circuit))]))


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
