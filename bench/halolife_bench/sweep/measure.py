"""One run: the words that start halolife for a point, and the row that it gives."""

import re
import shlex
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from halolife_bench import environment, program
from halolife_bench.launch import controller
from halolife_bench.launch.request import Launcher
from halolife_bench.machine import Machine
from halolife_bench.records import (
    WELL_TIMED_SECONDS,
    AnyRun,
    LifePoint,
    LifeResult,
    Run,
    SyncPoint,
    SyncResult,
)
from halolife_bench.sweep import launching
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.studies import Point, Task, describe
from halolife_bench.values import show_time


def trace_directory(settings: Settings, task: Task) -> str:
    """Relative to the directory of the results."""
    point = re.sub(r"\W+", "-", describe(task.point))
    return "" if task.repeat else f"{settings.name}/traces/{point}"


def command(settings: Settings, out: Path, launcher: Launcher, task: Task) -> list[str]:
    point = task.point
    options: dict[str, object]
    if isinstance(point, LifePoint):
        words = ["run"]
        options = {
            "rows": point.rows,
            "cols": point.cols,
            "generations": point.generations,
            "threads": point.threads,
            "kernel": settings.kernel,
            "halo-depth": point.asked_halo_depth,
            "max-delay": point.asked_max_delay,
        }
    else:
        words = ["sync"]
        options = {
            "assets": point.assets,
            "step": show_time(point.step_us),
            "max-delay": show_time(point.max_delay_us),
            "duration": show_time(point.duration_us),
            "work": point.work,
            "seed": task.repeat,  # so all points of one repeat get the same random work
        }
    if trace := trace_directory(settings, task):
        options["trace"] = out / trace
    for name, value in options.items():
        words += [f"--{name}", str(value)] if value else []
    return launcher.command(launching.request(settings, point), [*words, "--json"])


@dataclass(frozen=True)
class Attempt:
    settings: Settings
    task: Task
    words: list[str]
    cores: int
    machine: Machine

    def run(self) -> AnyRun:
        started = _now()
        try:
            output = (
                controller.patiently(self._output) if self.words[0] == "srun" else self._output()
            )
            found = program.parse_result(output)
            return self._row(_result(self.task.point, found), "", started)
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

    def _row(self, result: LifeResult | SyncResult | None, error: str, started: str) -> AnyRun:
        return Run[Any, Any](
            series=self.settings.series,
            point=self.task.point,
            repeat=self.task.repeat,
            status="ok" if result else "failed",
            result=result,
            cores=self.cores,
            oversubscribed=0 < self.cores < self.task.point.workers,
            too_short=result is not None and seconds(result) < WELL_TIMED_SECONDS,
            trace=trace_directory(self.settings, self.task),
            error=error,
            started=started,
            machine=self.machine,
            command=shlex.join(self.words),
        )


def seconds(result: LifeResult | SyncResult) -> float:
    return result.evolve_s if isinstance(result, LifeResult) else result.elapsed_s


def _now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def _result(point: Point, found: dict[str, Any]) -> LifeResult | SyncResult:
    if isinstance(point, SyncPoint):
        return SyncResult(
            asset_steps=found["asset_steps"],
            elapsed_s=found["seconds"],
            asset_steps_per_second=found["asset_steps_per_second"],
            violations=found["violations"],
            **{f"lag_{name}_us": found["lag_us"][name] for name in ("mean", "stddev", "max")},
        )
    if (found["ranks"], found["threads"]) != (point.ranks, point.threads):
        raise program.CommandError(f"it ran as {found['ranks']} ranks x {found['threads']} threads")
    facts = "kernel", "halo_depth", "max_delay", "population", "digest", "cell_updates_per_second"
    times = "evolve", "interior", "edges", "wait", "halo_wait", "clock_wait", "setup", "total"
    return LifeResult(
        **{name: found[name] for name in facts},
        **{f"{name}_s": found["seconds"][name] for name in times},
    )
