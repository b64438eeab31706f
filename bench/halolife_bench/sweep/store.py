"""A sweep's files: its settings, and the rows so far."""

import contextlib
import dataclasses
import errno
import fcntl
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from halolife_bench import records
from halolife_bench.errors import BenchError
from halolife_bench.records import AnyRun
from halolife_bench.sweep import studies
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.studies import Task

SETTINGS = "settings.json"

# These change no figure, so a sweep may go on with other values.
FREE = {"repeats", "timeout", "time", "account"}


class Store:
    def __init__(self, out: Path, settings: Settings) -> None:
        self.out = out
        self.settings = settings
        self.tasks = studies.plan(settings)
        self.table = out / f"{settings.name}.csv"
        self.directory = out / settings.name
        self.jobs = self.directory / "jobs"
        self.runs: dict[Task, AnyRun] = {}

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        self.directory.mkdir(parents=True, exist_ok=True)
        with (self.directory / SETTINGS).open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BenchError(f"another sweep is writing {self.table}") from None
            except OSError as error:
                if error.errno not in (errno.ENOSYS, errno.ENOLCK):  # Lustre without flock
                    raise
            yield

    def load(self) -> None:
        """The rows of the table, and those that jobs have left since it was written."""
        self.runs = {}
        for path in filter(Path.exists, [self.table, *self._job_rows()]):
            self.add(records.read(path, self.settings.study))

    def check_settings(self) -> None:
        """Refuses to add to rows that were measured in another way."""
        remedy = f"use another --out or --label, or remove {self.table.name}"
        if not (self.directory / SETTINGS).stat().st_size:
            raise BenchError(f"{self.table} has lost its {SETTINGS}: {remedy}")
        old, new = vars(read_settings(self.directory)), vars(self.settings)
        for name in new:
            if name not in FREE and old[name] != new[name]:
                change = f"{name.replace('_', ' ')} {old[name]!r}, not {new[name]!r}"
                raise BenchError(f"{self.table} was begun with {change}: {remedy}")

    def begin(self) -> None:
        """Makes this the sweep that the directory holds. Call it under the lock."""
        self.load()
        if any(run.result for run in self.runs.values()):
            self.check_settings()
        else:
            self.runs = {}
        text = json.dumps(dataclasses.asdict(self.settings), indent=1)
        (self.directory / SETTINGS).write_text(text + "\n")
        if any(task.repeat == 0 for task in self.tasks):
            (self.directory / "traces").mkdir(exist_ok=True)
        self.gather()

    def pending(self) -> list[Task]:
        """What has not been run yet, or has failed."""
        return [task for task in self.tasks if task not in self.runs or not self.runs[task].result]

    def add(self, runs: Iterable[AnyRun]) -> None:
        self.runs |= {Task(run.point, run.repeat): run for run in runs}

    def save(self) -> None:
        records.write(self.table, self.settings.study, self.runs.values())

    def job_row(self, number: int) -> Path:
        """Jobs run at once on several nodes, so each run leaves its row in a file of its own."""
        return self.jobs / f"run-{number:05}.csv"

    def gather(self) -> None:
        """Saves the table, which makes the jobs' rows redundant."""
        self.save()
        for path in self._job_rows():
            path.unlink()

    def rows_from_jobs(self) -> int:
        return len(self._job_rows())

    def _job_rows(self) -> list[Path]:
        return sorted(self.jobs.glob("run-*.csv"))


def read_settings(directory: Path) -> Settings:
    path = directory / SETTINGS
    try:
        return Settings(**json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise BenchError(f"{path} is damaged: use another --out or --label") from None
