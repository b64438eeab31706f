"""What the scripts of the slurm launcher call.

job.py SWEEP HALOLIFE record NUMBER COMMAND...   runs the command, and leaves that run's row
job.py SWEEP HALOLIFE finish                     gathers the rows, and builds the report

Scripts wait in queues across upgrades, so this module keeps its name and its arguments.
"""

import dataclasses
import sys
from pathlib import Path

from halolife_bench import cli, machine, records
from halolife_bench.errors import notify
from halolife_bench.launch import srun
from halolife_bench.sweep import batch, launching, measure, summary
from halolife_bench.sweep.store import Store, read_settings


def record(store: Store, halolife: Path, number: int, words: list[str]) -> int:
    task, allocation = store.tasks[number], srun.allocation()
    cores = allocation.cores_for(launching.size(store.settings, task.point)) if allocation else 0
    run = measure.Attempt(store.settings, task, words, cores, machine.describe(halolife)).run()
    records.write(store.job_row(number), store.settings.study, [run])
    notify(f"{task}: {run.error or 'ok'}")
    return 0 if run.result else 1


def finish(store: Store) -> int:
    store.load()
    unknown = machine.Machine(*("" for _ in dataclasses.fields(machine.Machine)))
    for task in store.tasks:
        if task not in store.runs:
            job = batch.job_name(launching.size(store.settings, task.point))
            log = store.jobs.relative_to(store.out) / f"{job}-*.log"
            attempt = measure.Attempt(store.settings, task, [], 0, unknown)
            store.add([attempt.failed(f"its job ended without it: see {log}")])
    store.gather()
    return max(summary.conclude(store), cli.main(["report", str(store.out)]))


def main(sweep: str, halolife: str, action: str, *rest: str) -> int:
    store = Store(Path(sweep).parent, read_settings(Path(sweep)))
    if action == "finish":
        return finish(store)
    return record(store, Path(halolife), int(rest[0]), list(rest[1:]))


if __name__ == "__main__":
    sys.exit(cli.guarded(lambda: main(*sys.argv[1:])))
