"""All that is special about a sweep on a simulated cluster."""

import argparse
import dataclasses
from pathlib import Path
from typing import Any

from halolife_bench.errors import BenchError
from halolife_bench.launch import smpi
from halolife_bench.machine import Machine
from halolife_bench.records import LifePoint
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.tasks import Task

OPTIONS = ["platform"]  # that only this launcher takes
DEFAULTS: dict[str, Any] = {"platform": "ethernet"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("--launcher smpi").add_argument
    add("--platform", choices=list(smpi.PLATFORMS), help="the cluster (default: ethernet)")


def default_workers(settings: Settings, quick: bool) -> list[int]:
    """Empty for those of a real machine."""
    if settings.platform != "fabric":
        return []
    return [1, 4, 64] if quick else [2**power for power in range(11)]


def cores_per_node(settings: Settings) -> int:
    platform = smpi.PLATFORMS[settings.platform]
    if settings.cores_per_node not in (0, platform.node_cores):
        raise BenchError(f"the nodes of {settings.platform} have {platform.node_cores} cores")
    return platform.node_cores


def launcher(settings: Settings, tasks: list[Task], halolife: Path, home: Path) -> smpi.Smpirun:
    """The home is the sweep's own directory."""
    if settings.study in ("sync", "delay") or max(settings.threads, default=1) > 1:
        cause = "pause a rank" if settings.study == "delay" else "run threads"
        raise BenchError(f"SimGrid can't {cause}: use --launcher local or slurm")
    points = [task.point for task in tasks if isinstance(task.point, LifePoint)]
    ranks, cells = max(p.ranks for p in points), max(p.rows * p.cols for p in points)
    smpi.check_fit(settings.platform, ranks, cells / 8)
    return smpi.Smpirun(halolife, settings.platform, home)


def prepare(simulator: smpi.Smpirun, here: Machine) -> Machine:
    """Comes before the first run, once the directory is ours. Returns what the rows record."""
    simulator.write_platform()
    return dataclasses.replace(here, mpi=simulator.version())
