"""A sweep's settings and points, in the terms of the launchers."""

import dataclasses
import sys
from pathlib import Path

from halolife_bench.errors import BenchError
from halolife_bench.launch import local, slurm, smpi, srun
from halolife_bench.launch.request import Launcher, Request
from halolife_bench.records import SyncPoint
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.studies import Point


def size(settings: Settings, point: Point) -> Request:
    """What the point needs of a job, which quiet and noisy runs share."""
    if isinstance(point, SyncPoint):
        return Request(1, point.cpu_limit or settings.cores, uses_mpi=False)
    return Request(point.ranks, point.threads)


def request(settings: Settings, point: Point) -> Request:
    if isinstance(point, SyncPoint) or not point.noise:
        return size(settings, point)
    noise = Path(__file__).with_name("noise.py")
    share, pause = point.noise / point.ranks, settings.pause / 1e6
    wrapper = (sys.executable, "-IS", str(noise), f"{share:g}", f"{pause:g}")
    return dataclasses.replace(size(settings, point), wrapper=wrapper)


def local_launcher(
    settings: Settings, halolife: Path, mpi: str, allocation: srun.Allocation | None
) -> Launcher:
    if allocation:
        return srun.Srun(halolife, mpi, allocation, settings.mpi)
    if settings.study == "sync":
        return local.Taskset(halolife, settings.cores)
    return local.Mpirun(halolife, mpi, settings.mpirun)


def simulator(settings: Settings, halolife: Path, directory: Path) -> smpi.Smpirun:
    if settings.study in ("sync", "delay") or settings.threads > 1:
        cause = "pause a rank" if settings.study == "delay" else "run threads"
        raise BenchError(f"SimGrid can't {cause}: use --launcher local or slurm")
    ranks = max(settings.workers, default=settings.cores)
    board_bytes = settings.rows * settings.cols / 8 * (ranks if settings.study == "weak" else 1)
    smpi.check_fit(settings.platform, ranks, board_bytes)
    return smpi.Smpirun(halolife, settings.platform, directory)


def site(settings: Settings) -> slurm.Site:
    return slurm.Site(
        partition=settings.partition,
        account=settings.account,
        time=settings.time,
        modules=settings.modules,
        shared=settings.shared,
        sbatch=settings.sbatch,
    )
