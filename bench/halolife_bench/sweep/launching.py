"""A sweep's settings and points, in the terms of the launchers."""

import dataclasses
import sys
from collections.abc import Callable
from pathlib import Path

from halolife_bench.launch import local, slurm, srun
from halolife_bench.launch.request import Launcher, Request, place
from halolife_bench.records import SyncPoint
from halolife_bench.sweep import nodes
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.simulator import Simulator
from halolife_bench.sweep.store import Store
from halolife_bench.sweep.tasks import Point, Task

Launchers = Callable[[Task], Launcher]


def size(settings: Settings, point: Point) -> Request:
    """What the point needs of a job, which quiet and noisy runs share."""
    if isinstance(point, SyncPoint):
        return Request(1, point.cpu_limit or settings.cores[0], uses_mpi=False)
    found = Request(point.ranks, point.threads, nodes=point.asked_nodes, gpus=point.on_gpus)
    node = settings.gpus_per_node if found.gpus else settings.cores_per_node
    if node and not nodes.placed_by_user(site(settings, found.gpus).sbatch):
        return dataclasses.replace(found, nodes=place(found, node).nodes)
    return found


def request(settings: Settings, point: Point) -> Request:
    if isinstance(point, SyncPoint) or not point.noise or point.jitter:
        return size(settings, point)
    noise = Path(__file__).with_name("noise.py")
    share, pause = point.noise / point.ranks, settings.pause / 1e6
    wrapper = (sys.executable, "-IS", str(noise), f"{share:g}", f"{pause:g}")
    return dataclasses.replace(size(settings, point), wrapper=wrapper)


def launchers(store: Store, allocation: srun.Allocation | None) -> Launchers:
    settings = store.settings
    if settings.series.simulated:
        return Simulator(store)
    of_build = {name: _launcher(settings, name, allocation) for name in settings.programs}
    return lambda task: of_build[task.point.program]


def _launcher(settings: Settings, name: str, allocation: srun.Allocation | None) -> Launcher:
    halolife, mpi = Path(settings.builds[name].path), settings.builds[name].mpi
    if settings.launcher == "slurm" or (allocation and not settings.mpirun):
        return srun.Srun(halolife, allocation, settings.mpi)
    if settings.study == "sync":
        return local.Taskset(halolife, settings.cores[0])
    return local.Mpirun(halolife, mpi, settings.mpirun, allocation)


def site(settings: Settings, gpus: bool) -> slurm.Site:
    return slurm.Site(
        partition=settings.partition,
        account=settings.account,
        time=settings.time,
        modules=settings.modules,
        shared=settings.shared,
        sbatch=settings.sbatch + (settings.gpu_sbatch if gpus else []),
    )
