"""The flat roof: the cell updates that one core's logic units allow a kernel."""

import platform
from dataclasses import dataclass
from pathlib import Path

from halolife_bench import compiler, program
from halolife_bench.errors import BenchError

SOURCE = Path(__file__).with_suffix(".c")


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
    """In cell updates per second."""
    if kernel == "avx512":
        built = compiler.build(SOURCE.with_name("ceiling.c"), "-O2", "-mavx512f")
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
    return float(program.output([compiler.build(SOURCE, *compiler_flags(circuit))]))
