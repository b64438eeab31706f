"""What a launcher is asked for, and what it answers."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

# One core is for the rank's thread, and one for the driver's threads, which in ROCm feed the GPU.
GPU_RANK_CORES = 2


@dataclass(frozen=True)
class Request:
    ranks: int
    cpus: int  # for each rank
    uses_mpi: bool = True  # or else it is one process, kept to its CPUs
    wrapper: tuple[str, ...] = ()  # words before each rank's program; not for simulated ranks
    nodes: int | None = None  # None leaves it to the launcher, which takes the fewest that hold it
    gpus: bool = False  # one for each rank


class Launcher(Protocol):
    def cores(self, request: Request) -> int:
        """How many cores the run can use."""

    def command(self, request: Request, arguments: list[str]) -> list[str]:
        """The command that starts its program with these arguments."""


class Placement(NamedTuple):
    nodes: int
    ranks_per_node: int  # in blocks: rank r is on node r // ranks_per_node


def place(request: Request, node_cores: int) -> Placement:
    """Spreads the ranks evenly over the nodes asked for, or over the fewest that hold them.

    For ranks with GPUs, a node counts as having one core for each of its GPUs.
    """
    nodes = request.nodes or math.ceil(request.ranks / max(1, node_cores // request.cpus))
    ranks_per_node = math.ceil(request.ranks / nodes)
    return Placement(math.ceil(request.ranks / ranks_per_node), ranks_per_node)
