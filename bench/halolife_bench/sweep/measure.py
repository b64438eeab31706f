"""One run: its launcher, the words that start halolife, and the row that it gives."""

import dataclasses
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

from halolife_bench import environment, program
from halolife_bench.catalog import STUDIES
from halolife_bench.launch import controller, local, srun
from halolife_bench.launch.request import Launcher, Request, place
from halolife_bench.machine import Machine
from halolife_bench.records import WELL_TIMED_SECONDS, AnyRun, Point, Run
from halolife_bench.settings import Settings
from halolife_bench.sweep import nodes
from halolife_bench.sweep.simulation import Simulator
from halolife_bench.sweep.store import Store, Task

Launchers = Callable[[Task], Launcher]


def request(settings: Settings, point: Point) -> Request:
    found = STUDIES[settings.study].request(settings, point)
    node = settings.gpus_per_node if found.gpus else settings.cores_per_node
    if node and not nodes.placed_by_user(settings.sbatch_options(found.gpus)):
        return dataclasses.replace(found, nodes=place(found, node).nodes)
    return found


def size(settings: Settings, point: Point) -> Request:
    """What the point needs of a job. Runs with and without a wrapper can share one."""
    return dataclasses.replace(request(settings, point), wrapper=())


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
    if not STUDIES[settings.study].uses_mpi:
        return local.Taskset(halolife, settings.cores[0])
    return local.Mpirun(halolife, mpi, settings.mpirun, allocation)


def trace_directory(settings: Settings, task: Task) -> str:
    """The path is relative to the directory of the results, and empty for a timed run."""
    point = re.sub(r"\W+", "-", STUDIES[settings.study].trace_name(task.point))
    return "" if task.repeat else f"{settings.name}/traces/{point}"


def command(store: Store, launchers: Launchers, task: Task) -> list[str]:
    settings, point = store.settings, task.point
    words, options = [store.study.command], store.study.arguments(settings, point, task.repeat)
    if trace := trace_directory(settings, task):
        options["trace"] = store.out / trace
    for name, value in options.items():
        words += [f"--{name}", str(value)] if value not in (None, "") else []
    words += [*settings.options, "--json"]
    return launchers(task).command(request(settings, point), words)


def run(store: Store, task: Task, words: list[str], cores: int, here: Machine) -> AnyRun:
    """Runs the command, and returns its row whether it failed or not."""
    settings, point = store.settings, task.point
    env = environment.of_other_nodes() if settings.mpirun else None
    if in_job := words[0] == "srun":  # its MPI plugin can only be tried here, inside the job
        build = settings.builds[point.program]
        note = store.jobs / f"mpi-{os.environ.get('SLURM_JOB_ID')}-{build.checksum}"
        words = srun.with_plugin(words, build.path, note)
    started = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    row = dataclasses.replace(failed(settings, task, words, cores, here, ""), started=started)
    output = partial(program.output, words, env, settings.timeout and settings.timeout / 1e6)
    try:
        found = program.parse_result(controller.patiently(output) if in_job else output())
        result = store.study.result(point, found, settings.series.simulated)
    except (program.CommandError, OSError) as error:
        return dataclasses.replace(row, error=str(error))
    except KeyError as error:
        return dataclasses.replace(row, error=f"the result lacks {error}")
    shared = row.oversubscribed or found.get("oversubscribed", False)
    shared |= 0 < found.get("devices", 0) < point.workers
    short = settings.timing != "modelled" and result.seconds < WELL_TIMED_SECONDS
    return replace(row, status="ok", result=result, oversubscribed=shared, too_short=short)


def failed(
    settings: Settings, task: Task, words: list[str], cores: int, here: Machine, error: str
) -> AnyRun:
    """The row of a run that gave no result."""
    trace = trace_directory(settings, task)
    if "--trace" in words:  # a script of an earlier version may name another directory
        trace = "/".join(Path(words[words.index("--trace") + 1]).parts[-3:])
    return Run(
        series=settings.series,
        point=task.point,
        repeat=task.repeat,
        status="failed",
        result=None,
        cores=cores,
        oversubscribed=0 < cores < task.point.workers,
        too_short=False,
        trace=trace,
        error=error,
        started="",
        machine=here,
        command=shlex.join(words),
    )
