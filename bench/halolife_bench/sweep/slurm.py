"""Submits a sweep to Slurm, and waits for its jobs."""

import shutil
import time

from halolife_bench import program, records
from halolife_bench.errors import BenchError, notify
from halolife_bench.sweep import batch, controller, summary
from halolife_bench.sweep.progress import Progress
from halolife_bench.sweep.queue import Queue
from halolife_bench.sweep.srun import Srun
from halolife_bench.sweep.store import Store

MAX_POLL_SECONDS = 30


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
        _inspect(queue)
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
    store.jobs.mkdir(exist_ok=True)
    ids = queue.submitted
    try:
        for name, script in scripts.items():
            path = store.jobs / f"{name}.sbatch"
            path.write_text(script.text)
            after = [f"--dependency=afterany:{':'.join(ids)}"] if name == batch.REPORT else []
            queue.submit(path, script.options + after)
    except BaseException as error:
        try:
            queue.cancel_all()  # no report would follow them
            left = "no job is left queued"
        except program.CommandError:
            left = "the same command goes on when the jobs before it have ended"
        if isinstance(error, program.CommandError):
            verb = "got no answer for" if controller.is_busy(error) else "refused"
            raise BenchError(f"sbatch {verb} {path}, so {left}: {error}") from None
        raise
    print(f"Submitted {len(pending)} runs as jobs {' '.join(ids[:-1])}.")
    print(f"Job {ids[-1]} then writes {store.table} and {store.out / 'report.html'}.", flush=True)


def _inspect(queue: Queue) -> None:
    try:
        queue.cancel_doubles()
        jobs = queue.jobs()
    except program.CommandError as error:
        notify(f"the jobs are submitted, but {error}")
        return
    for job, found in jobs.items():
        # By default, Slurm accepts a job that can never start.
        if found.reason.startswith("Partition"):
            notify(f"job {job} can't start ({found.reason}); the report waits until you scancel it")


def _wait(store: Store, queue: Queue) -> None:
    before = len(records.read(store.table, store.settings.study))
    progress = Progress(store.settings.name, before, len(store.tasks))
    began = time.monotonic()
    try:
        while True:
            try:
                jobs = queue.jobs()
            except program.CommandError as error:  # the jobs go on, whatever ails squeue
                notify(f"still waiting, though {error}")
            else:
                if not jobs:
                    return
                done = before + store.rows_from_jobs() if len(jobs) > 1 else len(store.tasks)
                progress.show(done, f"{len(jobs)} jobs in the queue")
            time.sleep(min(0.5 + (time.monotonic() - began) / 20, MAX_POLL_SECONDS))
    finally:
        progress.clear()
