"""Submits a sweep to Slurm, and waits for its jobs."""

import shutil

from halolife_bench import storage
from halolife_bench.errors import BenchError, notify
from halolife_bench.launch import slurm
from halolife_bench.launch.queue import Queue
from halolife_bench.sweep import batch, progress, summary
from halolife_bench.sweep.measure import Launchers
from halolife_bench.sweep.store import Store, Task


def run(store: Store, launchers: Launchers, wait: bool) -> int:
    if not shutil.which("sbatch"):
        raise BenchError("sbatch not found: run this on the cluster, or add --dry-run")
    queue = Queue(store.jobs, store.settings.sbatch)
    later: set[Task] = set()
    with store.locked():
        if jobs := queue.jobs():
            # Those jobs number their runs by the stored settings, which must stay until they end.
            queued = Store(store.out, storage.read_settings(store.directory)).tasks
            store.load()
            store.check_settings(queued)
            done = len(store.tasks) - len(store.pending())
            notify(f"{done} of {len(store.tasks)} runs; still in the queue: jobs {' '.join(jobs)}")
            later = set(store.pending()) - set(queued)
            if later and not wait:
                notify(f"{len(later)} runs are new: give this command again when those have ended")
        else:
            store.begin()
            if not store.pending():
                return summary.conclude(store)
            _submit(store, launchers, queue)
        slurm.inspect(queue)
    if not wait:
        return 0
    _wait(store, queue)
    if later:
        return run(store, launchers, wait)
    store.load()
    if not all(map(store.run_of, store.tasks)) or store.rows_from_jobs():
        notify(f"the report job didn't finish (see {store.jobs}); the same command goes on")
        return 1
    return summary.conclude(store)


def _submit(store: Store, launchers: Launchers, queue: Queue) -> None:
    pending = store.pending()
    scripts = batch.scripts(store, launchers)
    store.remove(pending)
    store.save()
    ids = slurm.submit(queue, scripts)
    print(f"Submitted {len(pending)} runs as jobs {' '.join(ids[:-1])}.")
    print(f"Job {ids[-1]} then writes {store.table} and {store.out / 'report.html'}.", flush=True)


def _wait(store: Store, queue: Queue) -> None:
    before = max(0, len(store.tasks) - len(store.pending()) - store.rows_from_jobs())
    with progress.bar(store.settings.name, before, len(store.tasks)) as bar:
        for jobs in slurm.watch(queue):
            done = before + store.rows_from_jobs() if len(jobs) > 1 else len(store.tasks)
            bar.set_postfix_str(f"{len(jobs)} jobs in the queue", refresh=False)
            bar.update(min(done, len(store.tasks)) - bar.n)
