"""One run: its launcher, the words that start halolife, and the row that it gives."""

import dataclasses
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from halolife_bench import environment, program
from halolife_bench.catalog import STUDIES
from halolife_bench.launch import controller, local, plugin, srun
from halolife_bench.launch.request import Launcher, Request, place
from halolife_bench.machine import Machine
from halolife_bench.records import WELL_TIMED_SECONDS, AnyRun, Point, Result, Run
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
    return lambda task: of_build[task.point.build]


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


def with_plugin(store: Store, task: Task, words: list[str]) -> list[str]:
    """Adds the MPI plugin to an srun command. Plugins can only be tried inside the job."""
    build = store.settings.builds[task.point.build]
    note = store.jobs / f"mpi-{os.environ.get('SLURM_JOB_ID')}-{build.checksum}"
    return plugin.added(words, build.path, note) if words[0] == "srun" else words


@dataclass(frozen=True)
class Attempt:
    settings: Settings
    task: Task
    words: list[str]
    cores: int
    machine: Machine

    def run(self) -> AnyRun:
        started = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        study = STUDIES[self.settings.study]
        try:
            output = (
                controller.patiently(self._output) if self.words[0] == "srun" else self._output()
            )
            found = program.parse_result(output)
            result = study.result(self.task.point, found, self.settings.series.simulated)
            shared = 0 < found.get("devices", 0) < self.task.point.workers
            return self._row(result, "", started, shared or found.get("oversubscribed", False))
        except (program.CommandError, OSError) as error:
            return self._row(None, str(error), started)
        except KeyError as error:
            return self._row(None, f"the result lacks {error}", started)

    def failed(self, cause: str) -> AnyRun:
        return self._row(None, cause, "")

    def _output(self) -> str:
        env = environment.of_other_nodes() if self.settings.mpirun else None
        return program.output(
            self.words, env, self.settings.timeout and self.settings.timeout / 1e6
        )

    def _trace(self) -> str:
        """Takes the directory from the command, since an earlier version may have written that."""
        if "--trace" not in self.words:
            return trace_directory(self.settings, self.task)
        return "/".join(Path(self.words[self.words.index("--trace") + 1]).parts[-3:])

    def _row(self, result: Result | None, error: str, started: str, shared: bool = False) -> AnyRun:
        timed = self.settings.timing != "modelled"
        return Run[Any, Any](
            series=self.settings.series,
            point=self.task.point,
            repeat=self.task.repeat,
            status="ok" if result else "failed",
            result=result,
            cores=self.cores,
            oversubscribed=shared or 0 < self.cores < self.task.point.workers,
            too_short=timed and result is not None and result.seconds < WELL_TIMED_SECONDS,
            trace=self._trace(),
            error=error,
            started=started,
            machine=self.machine,
            command=shlex.join(self.words),
        )
