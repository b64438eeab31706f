"""Makes a sweep's pending runs, here one after another or in Slurm jobs, and shows progress."""

import io
import shutil
import sys
from typing import TYPE_CHECKING, NoReturn

from halolife_bench import storage
from halolife_bench.errors import BenchError, notify
from halolife_bench.launch import slurm
from halolife_bench.launch.queue import Queue
from halolife_bench.launch.srun import Allocation
from halolife_bench.sweep import batch, measure, summary
from halolife_bench.sweep.measure import Launchers
from halolife_bench.sweep.simulation import Simulator
from halolife_bench.sweep.store import Store, Task

if TYPE_CHECKING:
    from tqdm import tqdm

LOG_SECONDS = 15
COUNTS = "{n} of {total} runs, {remaining} left{postfix}"


def here(store: Store, launchers: measure.Launchers, allocation: Allocation | None) -> None:
    settings, warmups, pending = store.settings, store.warmups(), store.pending()
    machines = {name: store.study.machine(settings.builds[name]) for name in settings.programs}
    if isinstance(launchers, Simulator):
        machines = launchers.prepare({measure.size(settings, t.point) for t in pending}, machines)
    first = len(store.tasks) - len(pending)
    if first:
        notify(f"{first} of {len(store.tasks)} runs are in {store.table} already")
    bar = _progress(settings.name, first, len(store.tasks) + len(warmups))
    try:
        for number, task in enumerate(warmups + pending):
            kept = number >= len(warmups)
            bar.set_postfix_str(store.describe(task) if kept else "warming up", refresh=False)
            bar.update(first + number - bar.n)
            words = measure.command(store, launchers, task)
            cores = launchers(task).cores(measure.size(settings, task.point))
            row = measure.run(store, task, words, cores, machines[task.point.program], allocation)
            if not kept:
                continue
            store.add([row])
            store.save()
            if row.error:
                bar.clear()
                notify(f"{store.describe(task)} failed: {row.error}")
    except KeyboardInterrupt:
        raise KeyboardInterrupt("the same command goes on from here") from None
    finally:
        bar.close()


def in_jobs(store: Store, launchers: Launchers, wait: bool) -> int:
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
        return in_jobs(store, launchers, wait)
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
    with _progress(store.settings.name, before, len(store.tasks)) as bar:
        for jobs in slurm.watch(queue):
            done = before + store.rows_from_jobs() if len(jobs) > 1 else len(store.tasks)
            bar.set_postfix_str(f"{len(jobs)} jobs in the queue", refresh=False)
            bar.update(min(done, len(store.tasks)) - bar.n)


class _Log(io.StringIO):
    """Turns each update into a line, without the carriage returns that redraw a bar."""

    def write(self, text: str) -> int:
        if text.strip():
            notify(text.strip())
        return len(text)


def _progress(name: str, done: int, total: int) -> "tqdm[NoReturn]":
    """A bar on a terminal, and an occasional whole line in a log."""
    from tqdm import tqdm  # slow to import, and a dry run has no use for it

    terminal = sys.stderr.isatty()
    return tqdm(
        desc=name,
        initial=done,
        total=total,
        file=sys.stderr if terminal else _Log(),
        bar_format=("{desc} |{bar:20}| " if terminal else "{desc}: ") + COUNTS,
        mininterval=0 if terminal else LOG_SECONDS,
        miniters=0,
        smoothing=0,  # runs differ in length, so the estimate uses the mean of all
        leave=False,
    )
