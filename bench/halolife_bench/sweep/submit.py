"""Submits a sweep to Slurm, and waits for its jobs."""

import shutil

from halolife_bench import records
from halolife_bench.errors import BenchError, notify
from halolife_bench.launch import slurm
from halolife_bench.launch.queue import Queue
from halolife_bench.launch.srun import Srun
from halolife_bench.sweep import batch, summary
from halolife_bench.sweep.progress import Progress
from halolife_bench.sweep.store import Store


def run(store: Store, srun: Srun, wait: bool) -> int:
    if not shutil.which("sbatch"):
        raise BenchError("sbatch not found: run this on the cluster, or add --dry-run")
    queue = Queue(store.jobs, store.settings.sbatch)
    with store.locked():
        if jobs := queue.jobs():
            store.check_settings()
            store.load()
            done = len(store.tasks) - len(store.pending())
            notify(f"{done} of {len(store.tasks)} runs; still in the queue: jobs {' '.join(jobs)}")
        else:
            store.begin()
            if not store.pending():
                return summary.conclude(store)
            _submit(store, srun, queue)
        slurm.inspect(queue)
    if not wait:
        return 0
    _wait(store, queue)
    store.load()
    if len(store.runs) < len(store.tasks) or store.rows_from_jobs():
        notify(f"the report job didn't finish (see {store.jobs}); the same command goes on")
        return 1
    return summary.conclude(store)


def _submit(store: Store, srun: Srun, queue: Queue) -> None:
    pending = store.pending()
    scripts = batch.scripts(store, srun, pending)
    store.runs = {task: run for task, run in store.runs.items() if run.result}
    store.save()
    ids = slurm.submit(queue, scripts)
    print(f"Submitted {len(pending)} runs as jobs {' '.join(ids[:-1])}.")
    print(f"Job {ids[-1]} then writes {store.table} and {store.out / 'report.html'}.", flush=True)


def _wait(store: Store, queue: Queue) -> None:
    before = len(records.read(store.table, store.settings.study))
    progress = Progress(store.settings.name, before, len(store.tasks))
    try:
        for jobs in slurm.watch(queue):
            done = before + store.rows_from_jobs() if len(jobs) > 1 else len(store.tasks)
            progress.show(done, f"{len(jobs)} jobs in the queue")
    finally:
        progress.clear()
