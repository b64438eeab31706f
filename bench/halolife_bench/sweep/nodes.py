"""The cores and GPUs that a sweep uses on a node: as the user says, or as its launcher can tell."""

import re
from dataclasses import replace
from pathlib import Path

from halolife_bench import catalog, machine
from halolife_bench.apps import template
from halolife_bench.errors import BenchError
from halolife_bench.launch import resources
from halolife_bench.launch.srun import Allocation
from halolife_bench.records import DEVICE_KERNEL
from halolife_bench.settings import Settings
from halolife_bench.study import flag
from halolife_bench.sweep import simulation

# Where a node's size is unknown, a run on more cores than these is taken to span nodes.
LARGE_NODE = 256

USUAL_GPUS = 4  # the GPUs that a node is taken to have where Slurm can't tell
QUICK_GPUS = 2

GPU_OPTIONS = {"gpus", "gpus_per_node", "gpu_sbatch"}


def placed_by_user(options: list[str]) -> bool:
    """Whether one of these options of sbatch places the ranks, which we then leave to it."""
    placing = r"(^| )(-N|-m|--(nodes|ntasks-per-(node|socket)|distribution)\b)"
    return bool(re.search(placing, " ".join(options)))


def _check_placing(settings: Settings, options: list[str]) -> None:
    if (settings.nodes or _names_nodes(settings)) and placed_by_user(options):
        ours = "--nodes" if settings.nodes else "{nodes}"
        raise BenchError(f"{ours} can't go with an --sbatch option that places the ranks too")


def _names_nodes(settings: Settings) -> bool:
    return any("nodes" in template.placeholders(text) for text in settings.command)


def cores_per_node(settings: Settings, allocation: Allocation | None, patient: bool) -> int:
    """The result is 0 if it is unknown, or if the sweep doesn't need it."""
    study = catalog.of(settings)
    if not study.uses_mpi:
        return 0
    if settings.launcher == "smpi":
        return simulation.cores_per_node(settings)
    if settings.launcher == "slurm":
        return _partition_cores(settings, patient)
    have = allocation.whole_cores if allocation else [len(machine.cores())]
    if (most := max(settings.nodes, default=0)) > len(have):
        where = f"this job has {len(have)}" if allocation else "this machine is one"
        raise BenchError(f"--nodes {most}: {where}; --launcher slurm asks for more")
    if settings.cores_per_node:
        return settings.cores_per_node
    if settings.nodes:
        return min(have)
    if _names_nodes(settings):
        return max(have) if len(have) > 1 else max(settings.workers)  # one node holds them all
    return max(have) if study.needs_node_size and len(have) > 1 else 0


def _partition_cores(settings: Settings, patient: bool) -> int:
    _check_placing(settings, settings.sbatch)
    if settings.cores_per_node:
        return settings.cores_per_node
    sizes = resources.node_cores(settings.partition, settings.sbatch, patient)
    needed = catalog.of(settings).needs_node_size
    if len(sizes) == 1 or (sizes and needed and not settings.nodes):
        return min(sizes)
    if settings.nodes or (needed and max(settings.cores) > LARGE_NODE):
        cause = "Slurm can't tell the size of a node"
        if sizes:
            cause = f"the partition has nodes of {' and '.join(map(str, sorted(sizes)))} cores"
        raise BenchError(f"{cause}: give --cores-per-node")
    return 0


def check_gpus(settings: Settings, given: set[str]) -> None:
    """Refuses what can't go with the kernels. `given` names the options that the user gave."""
    if not settings.uses_gpus:
        for name in sorted(given & GPU_OPTIONS):
            raise BenchError(f"{flag(name)} is for --kernel {DEVICE_KERNEL}")
    elif settings.launcher == "smpi":
        raise BenchError(f"--kernel {DEVICE_KERNEL}: a simulated cluster has no GPUs")
    elif reason := catalog.of(settings).why_no_gpus:
        raise BenchError(f"the {settings.study} study can't use {DEVICE_KERNEL}: {reason}")
    elif settings.only_gpus:
        if settings.threads != [1]:
            raise BenchError(f"--threads is for CPU kernels: {DEVICE_KERNEL} has one in each rank")
        if "cores_per_node" in given:
            raise BenchError("--cores-per-node is for CPU kernels: give --gpus-per-node")
        if {"workers", "gpus"} <= given:
            raise BenchError(f"with only {DEVICE_KERNEL}, give either --workers or --gpus")


def with_gpus(
    settings: Settings,
    given: set[str],
    allocation: Allocation | None,
    halolife: Path,
    patient: bool,
) -> Settings:
    """Fills in the GPUs of each point and of a node, and the device that was found here."""
    found: list[str] = []
    if settings.launcher == "slurm":
        per_node, most = _partition_gpus(settings, patient)
    elif allocation and any(allocation.node_gpus):
        per_node, most = _job_gpus(settings, allocation)
    else:
        if not (found := machine.devices(halolife)):
            remedy = "this job has no GPUs" if allocation else "--launcher slurm asks for GPUs"
            raise BenchError(f"--kernel {DEVICE_KERNEL}: {halolife} finds no device here; {remedy}")
        per_node = settings.gpus_per_node or len(found)
        most = per_node * (len(allocation.node_cpus) if allocation else 1)
    counts = settings.workers if "workers" in given else _default_gpus(most, "quick" in given)
    return replace(
        settings,
        gpus=[] if settings.nodes else settings.gpus or counts,
        gpus_per_node=per_node,
        device=found[0] if found else "",
    )


def without_gpus(settings: Settings, earlier: Settings | None) -> Settings:
    """A command without GPUs keeps the stored GPU settings, which a later one must match."""
    names = ["gpus_per_node", "gpu_sbatch", "device"] if earlier else []
    return replace(settings, **{name: getattr(earlier, name) for name in names})


def _default_gpus(most: int, quick: bool) -> list[int]:
    most = min(most, QUICK_GPUS) if quick else most
    return sorted({most, *(2**power for power in range(most.bit_length()))})


def _job_gpus(settings: Settings, allocation: Allocation) -> tuple[int, int]:
    """The GPUs to use on a node, or 0 to leave that to the launcher, and the job's total."""
    have = [count for count in allocation.node_gpus if count]
    if (most := max(settings.nodes, default=0)) > len(have):
        raise BenchError(f"--nodes {most}: this job has GPUs on {len(have)}")
    if per_node := settings.gpus_per_node or (min(have) if settings.nodes else 0):
        return per_node, per_node * len(have)
    return 0, sum(have)


def _partition_gpus(settings: Settings, patient: bool) -> tuple[int, int]:
    """The GPUs of a node, or 0 if that is unknown, and the most that a default should ask for."""
    options = settings.sbatch_options(gpus=True)
    _check_placing(settings, options)
    if settings.gpus_per_node:
        return settings.gpus_per_node, settings.gpus_per_node
    kinds = resources.node_gpus(settings.partition, options, patient)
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
    return 0, max(sizes, default=USUAL_GPUS)
