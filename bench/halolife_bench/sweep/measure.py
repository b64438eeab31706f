"""One run: its launcher, the words that start the program, and the row that it gives."""

import dataclasses
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import Any

from halolife_bench import capture, catalog, environment, program
from halolife_bench.errors import KEPT_IN, BenchError
from halolife_bench.launch import controller, local, srun
from halolife_bench.launch.request import Launcher, Request, place
from halolife_bench.machine import Machine
from halolife_bench.records import WELL_TIMED_SECONDS, AnyRun, Point, Run
from halolife_bench.settings import Settings
from halolife_bench.study import Reading
from halolife_bench.sweep import energy, nodes
from halolife_bench.sweep.simulation import Simulator
from halolife_bench.sweep.store import Store, Task

Launchers = Callable[[Task], Launcher]


class RunError(BenchError):
    """A run failed, and trying it again at once wouldn't help."""


def request(settings: Settings, point: Point) -> Request:
    found = catalog.of(settings).request(settings, point)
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
    keys = {task.point: (_words(store, task)[0], task.point.program) for task in store.tasks}
    found = {key: _launcher(store, *key, allocation) for key in dict.fromkeys(keys.values())}
    return lambda task: found[keys[task.point]]


def _launcher(
    store: Store, executable: str, name: str, allocation: srun.Allocation | None
) -> Launcher:
    settings, build = store.settings, store.settings.builds[name]
    if settings.launcher == "slurm" or (allocation and not settings.mpirun):
        return srun.Srun(executable, allocation, settings.mpi)
    if not store.study.uses_mpi:
        return local.Taskset(executable, settings.cores[0])
    mpirun = settings.mpirun or store.study.mpirun(build)
    return local.Mpirun(executable, build.mpi, mpirun, allocation)


def trace_directory(settings: Settings, task: Task) -> str:
    """The path is relative to the directory of the results, and empty for a timed run."""
    point = re.sub(r"\W+", "-", catalog.of(settings).trace_name(task.point))
    return "" if task.repeat else f"{settings.name}/traces/{point}"


def _words(store: Store, task: Task) -> list[str]:
    trace = trace_directory(store.settings, task)
    directory = store.out / trace if trace else None
    return store.study.words(store.settings, task.point, task.repeat, directory)


def command(store: Store, launchers: Launchers, task: Task) -> list[str]:
    return launchers(task).command(request(store.settings, task.point), _words(store, task)[1:])


def run(
    store: Store,
    task: Task,
    words: list[str],
    cores: int,
    here: Machine,
    allocation: srun.Allocation | None,
) -> AnyRun:
    """Runs the command, and returns its row whether it failed or not."""
    settings, point = store.settings, task.point
    try:
        words = _with_plugin(store, point, words)
    except program.CommandError as error:
        return failed(settings, task, words, cores, here, str(error))
    started = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    row = dataclasses.replace(failed(settings, task, words, cores, here, ""), started=started)
    words, cells = energy.metered(settings.series, words)
    once = partial(_once, store, task, words, _nodes(settings, point, allocation))
    try:
        reading = controller.patiently(once)
    except (RunError, program.CommandError, OSError) as error:
        return dataclasses.replace(row, error=str(error))
    result, shared = reading.result, row.oversubscribed or reading.oversubscribed
    short = settings.timing != "modelled" and result.seconds < WELL_TIMED_SECONDS
    row = replace(row, energy=cells)
    return replace(row, status="ok", result=result, oversubscribed=shared, too_short=short)


def _with_plugin(store: Store, point: Point, words: list[str]) -> list[str]:
    """srun's MPI plugin can only be tried here, inside the job."""
    build = store.settings.builds[point.program]
    if words[0] != "srun" or not (trial := store.study.trial(build)):
        return words
    note = store.jobs / f"mpi-{os.environ.get('SLURM_JOB_ID')}-{build.checksum}"
    return srun.with_plugin(words, trial, note)


def _nodes(settings: Settings, point: Point, allocation: srun.Allocation | None) -> int | None:
    """The nodes that the launcher gives the run, or None if it is left to fill uneven ones."""
    if not allocation or len(allocation.node_cpus) == 1:
        return 1
    wanted = size(settings, point)
    if settings.launcher == "slurm":  # the job was made to fit
        return min(len(allocation.node_cpus), wanted.ranks)
    placed = allocation.place(wanted, allocation.cpus_per_core)
    return placed.nodes if placed else None


def _once(store: Store, task: Task, words: list[str], nodes: int | None) -> Reading[Any]:
    """Raises CommandError if Slurm was too busy to start the run, and RunError if it failed."""
    settings = store.settings
    env = environment.of_other_nodes() if settings.mpirun else None
    timeout = settings.timeout and settings.timeout / 1e6
    with capture.run(words, env, timeout, store.directory) as done:
        kept = ""
        if store.study.runs_command:
            done.save(path := store.output(task))
            kept = f"{KEPT_IN}{path}"
        if done.code is None:
            raise RunError(f"no result after {timeout:g} s{kept}")
        if done.code:
            # A program's own "Connection refused" is no reason to wait for Slurm.
            slurms = " ".join(re.findall(r"^srun: .*", capture.text(done.messages), re.MULTILINE))
            if words[0] == "srun" and controller.BUSY.search(slurms):
                raise program.CommandError(f"exit {done.code}: {program.cause(slurms)}{kept}")
            raise RunError(f"exit {done.code}: {store.study.cause(done)}{kept}")
        try:
            reading = store.study.read(settings, task.point, done, nodes)
        except program.CommandError as error:
            raise RunError(f"{error}{kept}") from None
    # Only where the ranks are our own descendants can their CPU time be told from other programs'.
    descendants = settings.launcher == "local" and not settings.mpirun and words[0] != "srun"
    if reading.result.cpu_share is not None or not descendants:
        return reading
    cpus = len(os.sched_getaffinity(0))
    share = (cpus - done.taken_cpus) / min(task.point.workers, cpus)
    share = round(min(max(share, 0.0), 1.0), 3)
    return replace(reading, result=replace(reading.result, cpu_share=share))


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
