"""One run: the words that start halolife for a point, and the row that it gives."""

import hashlib
import os
import re
import shlex
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from halolife_bench import environment, program
from halolife_bench.launch import controller, plugin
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
from halolife_bench.sweep.settings import Board, Settings
from halolife_bench.sweep.store import Store
from halolife_bench.sweep.tasks import Point, Task, place
from halolife_bench.values import show_time


def trace_directory(settings: Settings, task: Task) -> str:
    """Relative to the directory of the results."""
    point = re.sub(r"\W+", "-", place(task.point))
    if isinstance(task.point, LifePoint):  # a later command may trace another variant
        point += "-" + hashlib.sha256(repr(task.point).encode()).hexdigest()[:6]
    return "" if task.repeat else f"{settings.name}/traces/{point}"


def command(store: Store, launchers: launching.Launchers, task: Task) -> list[str]:
    settings, point = store.settings, task.point
    options: dict[str, object]
    if isinstance(point, LifePoint):
        words, options = ["run"], _life_options(settings, point)
    else:
        words = ["sync"]
        options = {
            "assets": point.assets,
            "step": show_time(point.step_us),
            "max-delay": show_time(point.max_delay_us),
            "duration": show_time(point.duration_us),
            "work": point.work,
            "seed": task.repeat or None,  # so all points of one repeat get the same random work
        }
    if trace := trace_directory(settings, task):
        options["trace"] = store.out / trace
    for name, value in options.items():
        words += [f"--{name}", str(value)] if value not in (None, "") else []
    request = launching.request(settings, point)
    return launchers(task).command(request, [*words, *settings.options, "--json"])


def with_plugin(store: Store, task: Task, words: list[str]) -> list[str]:
    """A command as it is run. Only inside its job can srun's be tried with each MPI plugin."""
    build = store.settings.builds[task.point.program]
    note = store.jobs / f"mpi-{os.environ.get('SLURM_JOB_ID')}-{build.checksum}"
    return plugin.added(words, build.path, note) if words[0] == "srun" else words


def _life_options(settings: Settings, point: LifePoint) -> dict[str, object]:
    found: dict[str, object] = {"rows": point.rows, "cols": point.cols}
    start = {name: getattr(point, name) for name in ("rule", "boundary", "seed", "density")}
    if point.input:
        boards = [b for b in settings.boards if b.input_sha256 == point.input_sha256]
        if any(b.own_size and (b.rows, b.cols) == (point.rows, point.cols) for b in boards):
            found = {}
        start["input"] = boards[0].input
    else:
        start = {name: value for name, value in start.items() if value != getattr(Board, name)}
    asked_to_skip = any(word.partition("=")[0] == "--skip" for word in settings.options)
    return found | {
        "generations": point.generations,
        **start,
        "threads": point.threads,
        "kernel": point.asked_kernel,
        "halo-depth": point.asked_halo_depth,
        "max-delay": point.asked_max_delay,
        "balance": point.asked_balance,
        "skip": None if asked_to_skip else "off",
    }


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
            result = _result(self.task.point, found, self.settings.series.simulated)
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
        """Where the command puts it, which may be one that an earlier version wrote."""
        if "--trace" not in self.words:
            return trace_directory(self.settings, self.task)
        return "/".join(Path(self.words[self.words.index("--trace") + 1]).parts[-3:])

    def _row(
        self,
        result: LifeResult | SyncResult | None,
        error: str,
        started: str,
        crowded: bool = False,
    ) -> AnyRun:
        timed = self.settings.timing != "modelled"
        return Run[Any, Any](
            series=self.settings.series,
            point=self.task.point,
            repeat=self.task.repeat,
            status="ok" if result else "failed",
            result=result,
            cores=self.cores,
            oversubscribed=crowded or 0 < self.cores < self.task.point.workers,
            too_short=timed and result is not None and seconds(result) < WELL_TIMED_SECONDS,
            trace=self._trace(),
            error=error,
            started=started,
            machine=self.machine,
            command=shlex.join(self.words),
        )


def seconds(result: LifeResult | SyncResult) -> float:
    return result.evolve_s if isinstance(result, LifeResult) else result.elapsed_s


def _now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def _result(point: Point, found: dict[str, Any], simulated: bool) -> LifeResult | SyncResult:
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
    for name in "rows", "cols", "rule", "boundary":
        if found[name] != getattr(point, name):
            raise program.CommandError(f"it ran with {name} {found[name]}")
    facts = "kernel", "halo_depth", "max_delay", "population", "cell_updates_per_second"
    times = "evolve", "interior", "edges", "wait", "halo_wait", "clock_wait", "setup", "total"
    # A queued job script may run the halolife 1.0 that it was written for, with fewer fields.
    devices = {rank["device"] for rank in found.get("per_rank", []) if rank.get("device")}
    return LifeResult(
        **{name: found[name] for name in facts},
        **{f"{name}_s": found["seconds"][name] for name in times},
        digest=found["digest"] or "",
        nodes=found.get("nodes"),
        peak_memory_bytes=None if simulated else found.get("peak_memory_bytes"),
        devices=found.get("devices"),
        device=", ".join(sorted(devices)),
        device_memory_bytes=found.get("device_memory_bytes"),
        computed_share=found.get("computed_share"),
    )
