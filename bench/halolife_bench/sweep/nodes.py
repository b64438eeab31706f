"""How many cores a sweep has on a node: as the user says, or as its launcher can tell."""

import re

from halolife_bench import machine
from halolife_bench.errors import BenchError
from halolife_bench.launch import partition
from halolife_bench.launch.srun import Allocation
from halolife_bench.sweep import simulation
from halolife_bench.sweep.settings import Settings

# Where a node's size is unknown, a hybrid sweep of more cores than these is taken to span nodes.
LARGE_NODE = 256


def placed_by_user(options: list[str]) -> bool:
    """With an option of sbatch, which then stays in charge."""
    placing = r"(^| )(-N|-m|--(nodes|ntasks-per-(node|socket)|distribution)\b)"
    return bool(re.search(placing, " ".join(options)))


def check_placing(settings: Settings, options: list[str]) -> None:
    if settings.nodes and placed_by_user(options):
        raise BenchError("--nodes can't go with an --sbatch option that places the ranks too")


def cores_per_node(settings: Settings, allocation: Allocation | None, patient: bool) -> int:
    """0 if it is unknown, or if the sweep has no need of it."""
    if settings.study == "sync":
        return 0
    if settings.launcher == "smpi":
        return simulation.cores_per_node(settings)
    if settings.launcher == "slurm":
        return _of_partition(settings, patient)
    have = allocation.whole_cores if allocation else [len(machine.cores())]
    if (most := max(settings.nodes, default=0)) > len(have):
        where = f"this job has {len(have)}" if allocation else "this machine is one"
        raise BenchError(f"--nodes {most}: {where}; --launcher slurm asks for more")
    if settings.cores_per_node:
        return settings.cores_per_node
    if settings.nodes:
        return min(have)
    return max(have) if settings.study == "hybrid" and len(have) > 1 else 0


def _of_partition(settings: Settings, patient: bool) -> int:
    check_placing(settings, settings.sbatch)
    if settings.cores_per_node:
        return settings.cores_per_node
    sizes = partition.node_cores(settings.partition, settings.sbatch, patient)
    if len(sizes) == 1 or (sizes and settings.study == "hybrid" and not settings.nodes):
        return min(sizes)
    if settings.nodes or (settings.study == "hybrid" and max(settings.cores) > LARGE_NODE):
        cause = "Slurm can't tell the size of a node"
        if sizes:
            cause = f"the partition has nodes of {' and '.join(map(str, sorted(sizes)))} cores"
        raise BenchError(f"{cause}: give --cores-per-node")
    return 0
