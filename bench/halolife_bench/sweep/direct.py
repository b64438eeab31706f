"""Makes a sweep's runs from this process, one after another."""

from halolife_bench.errors import notify
from halolife_bench.launch.request import Launcher
from halolife_bench.machine import Machine
from halolife_bench.sweep import launching, measure
from halolife_bench.sweep.progress import Progress
from halolife_bench.sweep.store import Store


def run_pending(store: Store, launcher: Launcher, here: Machine) -> None:
    settings, pending, total = store.settings, store.pending(), len(store.tasks)
    first = total - len(pending)
    if first:
        notify(f"{first} of {total} runs are in {store.table} already")
    progress = Progress(settings.name, first, total)
    try:
        for done, task in enumerate(pending, first):
            progress.show(done, str(task))
            words = measure.command(settings, store.out, launcher, task)
            cores = launcher.cores(launching.size(settings, task.point))
            row = measure.Attempt(settings, task, words, cores, here).run()
            store.add([row])
            store.save()
            if row.error:
                progress.clear()
                notify(f"{task} failed: {row.error}")
    except KeyboardInterrupt:
        raise KeyboardInterrupt("the same command goes on from here") from None
    finally:
        progress.clear()
