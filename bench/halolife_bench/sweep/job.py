"""What the scripts of the slurm launcher call.

job.py SWEEP HALOLIFE record NUMBER COMMAND...   runs the command, and leaves that run's row
job.py SWEEP HALOLIFE warm NUMBER COMMAND...     runs the command, and keeps nothing
job.py SWEEP HALOLIFE finish                     gathers the rows, and builds the report

Scripts wait in queues across upgrades, so this module keeps its name and its arguments.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

from halolife_bench import cli, machine, storage
from halolife_bench.errors import BenchError, notify
from halolife_bench.launch import srun
from halolife_bench.machine import Machine
from halolife_bench.records import Point
from halolife_bench.sweep import batch, continuing, measure, summary
from halolife_bench.sweep.store import Store


def record(store: Store, halolife: str, number: int, words: list[str], keep: bool) -> int:
    if number >= len(store.tasks):
        raise BenchError("this script is of an earlier command: give the sweep's command again")
    task, allocation = store.tasks[number], srun.allocation()
    cores = allocation.cores_for(measure.size(store.settings, task.point)) if allocation else 0
    build = store.settings.builds[task.point.program]
    here = store.study.machine(replace(build, path=build.path or halolife))
    if change := _change(store, task.point, here):
        run = measure.failed(store.settings, task, words, cores, here, change)
    else:
        run = measure.run(store, task, words, cores, here, allocation)
    if keep:
        store.write(store.job_row(number), [run])
    notify(f"{store.describe(task)}{'' if keep else ', warming up'}: {run.error or 'ok'}")
    return 0 if run.result else 1


def _change(store: Store, point: Point, here: Machine) -> str:
    """What has changed while the job waited, or since the jobs that made the table's rows."""
    build = store.settings.builds[point.program]
    if build.path and here.build != build.checksum:
        return f"{build.name} was build {build.checksum} at submission, and is {here.build} now"
    if checksum := getattr(point, "input_sha256", ""):
        path = next(b.input for b in store.settings.boards if b.input_sha256 == checksum)
        if not Path(path).is_file() or machine.sha256(Path(path)) != checksum:
            return f"{path} has changed since the job was submitted"
    rows = storage.read(store.table, store.settings.study) if store.table.exists() else []
    earlier = {run.machine.environment for run in rows if run.result and run.machine.build}
    # Sites set OMP_NUM_THREADS to each job's size, and --threads overrides it.
    changes = [continuing.changed(each, here.environment, ["OMP_NUM_THREADS"]) for each in earlier]
    return f"the earlier jobs had {min(changes)}" if changes and all(changes) else ""


def finish(store: Store) -> int:
    store.load()
    for task in store.tasks:
        if not store.run_of(task):
            job = batch.job_name(batch.job_size(store.settings, task.point))
            log = store.jobs.relative_to(store.out) / f"{job}-*.log"
            nowhere, error = Machine("", "", "", "", "", ""), f"its job ended without it: see {log}"
            store.add([measure.failed(store.settings, task, [], 0, nowhere, error)])
    store.gather()
    return max(summary.conclude(store), cli.main(["report", str(store.out)]))


def main(sweep: str, halolife: str, action: str, *rest: str) -> int:
    if (users := os.environ.pop(batch.USERS_PYTHONPATH, None)) is not None:
        os.environ.pop("PYTHONPATH", None)
        os.environ.update({"PYTHONPATH": users} if users else {})
    store = Store(Path(sweep).parent, storage.read_settings(Path(sweep)))
    if action == "finish":
        return finish(store)
    os.chdir(store.settings.directory or ".")
    return record(store, halolife, int(rest[0]), list(rest[1:]), keep=action == "record")


if __name__ == "__main__":
    sys.exit(cli.guarded(lambda: main(*sys.argv[1:])))
