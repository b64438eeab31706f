"""A sweep's files: its settings, and the rows so far."""

import contextlib
import dataclasses
import errno
import fcntl
import functools
import hashlib
import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from halolife_bench import catalog, storage
from halolife_bench.errors import ELSEWHERE, BenchError
from halolife_bench.presentation import names
from halolife_bench.records import AnyRun, Point
from halolife_bench.settings import Settings
from halolife_bench.study import AnyStudy
from halolife_bench.sweep import continuing, energy
from halolife_bench.values import check_count

# This struct flock locks a byte beyond the end, since some file systems bar reading locked bytes.
_LOCK_BEYOND_THE_END = struct.pack("hhqqi4x", fcntl.F_WRLCK, os.SEEK_SET, 2**31 - 1, 1, 0)


class Task(NamedTuple):
    """A run that is still to be made."""

    point: Point
    repeat: int  # 0 is a traced run


class Store:
    """The tasks of one command, and the runs that it and earlier commands have made."""

    def __init__(self, out: Path, settings: Settings) -> None:
        self.out = out
        self.settings = settings
        self.study = catalog.of(settings)
        self.tasks = _plan(self.study, settings)
        self.table = out / f"{settings.name}.csv"
        self.directory = out / settings.name
        self.jobs = self.directory / "jobs"
        self._runs: dict[Task, AnyRun] = {}
        self._spellings: dict[Point, Point] = {}

    @property
    def runs(self) -> list[AnyRun]:
        return list(self._runs.values())

    def run_of(self, task: Task) -> AnyRun | None:
        return self._runs.get(_key(task))

    def pending(self) -> list[Task]:
        """The tasks that have not run yet, or have failed."""
        return [task for task in self.tasks if not ((run := self.run_of(task)) and run.result)]

    def warmups(self) -> list[Task]:
        """The runs that come before the pending ones, and that no row records."""
        points = {task.point: task for task in self.pending() if task.repeat}
        return list(points.values()) * self.settings.warmup

    def describe(self, task: Task) -> str:
        repeat = f"repeat {task.repeat}" if task.repeat else "traced"
        variant = self._variants.get(task.point, "")
        return ", ".join(filter(None, [self.study.describe(task.point), variant, repeat]))

    @functools.cached_property
    def _variants(self) -> dict[Point, str]:
        return self.study.variants(task.point for task in self.tasks if task.repeat)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        self.directory.mkdir(parents=True, exist_ok=True)
        with (self.directory / storage.SETTINGS).open("a") as file:
            try:  # Unlike flock, this holds between nodes on GPFS.
                fcntl.fcntl(file, fcntl.F_OFD_SETLK, _LOCK_BEYOND_THE_END)
            except BlockingIOError:
                raise BenchError(f"another sweep is writing {self.table}") from None
            except OSError as error:
                if error.errno not in (errno.ENOSYS, errno.ENOLCK):  # Lustre without flock
                    raise
            yield

    def load(self) -> None:
        """Reads the rows of the table, and those that jobs have left since it was written."""
        self._runs, self._spellings = {}, {}
        for path in filter(Path.exists, [self.table, *self._job_rows()]):
            self.add(storage.read(path, self.settings.study, self.directory))

    def check_settings(self, queued: Iterable[Task] = ()) -> None:
        """Refuses to add to runs that were made, or are queued, in another way."""
        old = storage.stored_settings(self.directory)
        if not old:
            raise BenchError(f"{self.table} has lost its {storage.SETTINGS}: {ELSEWHERE}")
        if bool(old.command) != bool(self.settings.command):
            was = "--command, not halolife" if old.command else "halolife, not --command"
            raise BenchError(f"{self.table} was begun with {was}: {ELSEWHERE}")
        measured = [run.point for run in self.runs if run.repeat and run.result]
        measured += [task.point for task in queued if task.repeat]
        planned = [task.point for task in self.tasks if task.repeat]
        for conflict in continuing.conflicts(old, self.settings, measured, planned):
            raise BenchError(f"{self.table} was begun with {conflict}")

    def resume(self) -> None:
        """Loads the rows to go on from. A table that has only failures starts afresh."""
        self.load()
        if any(run.result for run in self.runs):
            self.check_settings()
        else:
            self._runs, self._spellings = {}, {}

    def begin(self) -> None:
        """Stores this command's settings as the sweep's. Call it under the lock."""
        self.resume()
        self.gather()  # first, since rows of version 1.0 need that version's settings
        storage.write_settings(self.directory, self.settings)
        if any(task.repeat == 0 for task in self.tasks):
            (self.directory / "traces").mkdir(exist_ok=True)

    def add(self, runs: Iterable[AnyRun]) -> None:
        for run in runs:
            point = self._spellings.setdefault(run.point.identity(), run.point)
            self._runs[_key(Task(point, run.repeat))] = dataclasses.replace(run, point=point)

    def remove(self, these: Iterable[Task]) -> None:
        for task in these:
            self._runs.pop(_key(task), None)

    def save(self) -> None:
        self.write(self.table, self.runs)

    def write(self, path: Path, runs: list[AnyRun]) -> None:
        storage.write(path, self.study.name, runs, self.study.runs_command)

    def output(self, task: Task) -> Path:
        """Where a run's output is kept. The digits tell variants apart, also those added later."""
        digits = hashlib.sha256(repr(task.point.identity()).encode()).hexdigest()[:8]
        name = names.slug(self.study.describe(task.point), digits, f"repeat {task.repeat}")
        return self.directory / "output" / f"{name}.txt"

    def job_row(self, number: int) -> Path:
        """Jobs run at once on several nodes, so each run leaves its row in a file of its own."""
        return self.jobs / f"run-{number:05}.csv"

    def gather(self) -> None:
        """Saves the table, which makes the jobs' rows redundant, and adds the joules it lacks."""
        self.save()
        for path in self._job_rows():
            path.unlink()
        if filled := energy.filled(self.runs):
            self.add(filled)
            self.save()

    def rows_from_jobs(self) -> int:
        return len(self._job_rows())

    def _job_rows(self) -> list[Path]:
        return sorted(self.jobs.glob("run-*.csv"))


def _plan(study: AnyStudy, settings: Settings) -> list[Task]:
    """Each repeat visits every point, so a slow minute widens the spread and bends no curve."""
    points = study.points(settings)
    check_count(len(points) * settings.repeats)
    timed = [Task(point, repeat + 1) for repeat in range(settings.repeats) for point in points]
    return timed + [Task(point, 0) for point in study.traced(settings, points)]


def _key(task: Task) -> Task:
    return Task(task.point.identity(), task.repeat)
