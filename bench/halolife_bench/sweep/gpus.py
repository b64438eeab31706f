"""The GPUs of a sweep with --kernel opencl: what it can't do, and how many it has."""

from dataclasses import replace
from pathlib import Path

from halolife_bench import machine
from halolife_bench.errors import BenchError
from halolife_bench.launch import partition
from halolife_bench.launch.srun import Allocation
from halolife_bench.records import DEVICE_KERNEL
from halolife_bench.sweep import nodes
from halolife_bench.sweep.options import flag
from halolife_bench.sweep.settings import Settings

USUAL_NODE = 4  # the GPUs that a node is taken to have where Slurm can't tell
QUICK_GPUS = 2

OPTIONS = {"gpus", "gpus_per_node", "gpu_sbatch"}
NO_USE = {
    "hybrid": "a rank with a GPU has one thread; for halo depths, give strong a --halo-depth list",
    "delay": "its pauses stop a rank, but not the rank's GPU",
}


def check(settings: Settings, given: set[str]) -> None:
    """Refuses what can't go with the kernels. `given` names the options that are no defaults."""
    if not settings.uses_gpus:
        for name in sorted(given & OPTIONS):
            raise BenchError(f"{flag(name)} is for --kernel {DEVICE_KERNEL}")
    elif settings.launcher == "smpi":
        raise BenchError(f"--kernel {DEVICE_KERNEL}: a simulated cluster has no GPUs")
    elif reason := NO_USE.get(settings.study):
        raise BenchError(f"the {settings.study} study can't use {DEVICE_KERNEL}: {reason}")
    elif settings.only_gpus:
        if settings.threads != [1]:
            raise BenchError(f"--threads is for CPU kernels: {DEVICE_KERNEL} has one in each rank")
        if "cores_per_node" in given:
            raise BenchError("--cores-per-node is for CPU kernels: give --gpus-per-node")
        if {"workers", "gpus"} <= given:
            raise BenchError(f"with only {DEVICE_KERNEL}, give either --workers or --gpus")


def settled(
    settings: Settings,
    given: set[str],
    allocation: Allocation | None,
    halolife: Path,
    patient: bool,
) -> Settings:
    """With the GPUs of each point and of a node, and the devices that were found here."""
    found: list[str] = []
    if settings.launcher == "slurm":
        per_node, most = _of_partition(settings, patient)
    elif allocation and any(allocation.node_gpus):
        per_node, most = _of_job(settings, allocation)
    else:
        if not (found := machine.devices(halolife)):
            remedy = "this job has no GPUs" if allocation else "--launcher slurm asks for GPUs"
            raise BenchError(f"--kernel {DEVICE_KERNEL}: {halolife} finds no device here; {remedy}")
        per_node = settings.gpus_per_node or len(found)
        most = per_node * (len(allocation.node_cpus) if allocation else 1)
    counts = settings.workers if "workers" in given else _default(settings, most, "quick" in given)
    return replace(
        settings,
        gpus=[] if settings.nodes else settings.gpus or counts,
        gpus_per_node=per_node,
        device=found[0] if found else "",
    )


def kept(settings: Settings, earlier: Settings | None) -> Settings:
    """A command without GPUs hands on what a later one with GPUs must agree with."""
    if not earlier:
        return settings
    return replace(
        settings,
        gpus_per_node=earlier.gpus_per_node,
        gpu_sbatch=earlier.gpu_sbatch,
        device=earlier.device,
    )


def _default(settings: Settings, most: int, quick: bool) -> list[int]:
    if settings.study == "size":
        return [1]
    most = min(most, QUICK_GPUS) if quick else most
    return sorted({most, *(2**power for power in range(most.bit_length()))})


def _of_job(settings: Settings, allocation: Allocation) -> tuple[int, int]:
    """The GPUs to use on a node, or 0 to leave that to the launcher, and those of the job."""
    have = [count for count in allocation.node_gpus if count]
    if (most := max(settings.nodes, default=0)) > len(have):
        raise BenchError(f"--nodes {most}: this job has GPUs on {len(have)}")
    if per_node := settings.gpus_per_node or (min(have) if settings.nodes else 0):
        return per_node, per_node * len(have)
    return 0, sum(have)


def _of_partition(settings: Settings, patient: bool) -> tuple[int, int]:
    """The GPUs of a node, or 0 if that is unknown, and the most that a default should ask for."""
    options = settings.sbatch + settings.gpu_sbatch
    nodes.check_placing(settings, options)
    if settings.gpus_per_node:
        return settings.gpus_per_node, settings.gpus_per_node
    kinds = partition.node_gpus(settings.partition, options, patient)
    if kinds == {0}:
        raise BenchError(
            "Slurm lists no such GPUs in the partition: name another with --partition, or with "
            "--gpu-sbatch=--partition=NAME for the GPU jobs alone"
        )
    sizes = sorted(kinds - {0})
    if len(sizes) == 1:
        return sizes[0], sizes[0]
    if settings.nodes:
        cause = "Slurm can't tell the GPUs of a node"
        if sizes:
            cause = f"the partition has nodes of {' and '.join(map(str, sizes))} GPUs"
        raise BenchError(f"{cause}: give --gpus-per-node")
    return 0, max(sizes, default=USUAL_NODE)
