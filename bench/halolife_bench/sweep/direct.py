"""Makes a sweep's runs from this process, one after another."""

from halolife_bench.errors import notify
from halolife_bench.machine import Machine
from halolife_bench.sweep import measure, progress
from halolife_bench.sweep.simulation import Simulator
from halolife_bench.sweep.store import Store


def run_pending(store: Store, launchers: measure.Launchers, here: dict[str, Machine]) -> None:
    settings, warmups, pending = store.settings, store.warmups(), store.pending()
    if isinstance(launchers, Simulator):
        here = launchers.prepare({measure.size(settings, task.point) for task in pending}, here)
    first = len(store.tasks) - len(pending)
    if first:
        notify(f"{first} of {len(store.tasks)} runs are in {store.table} already")
    bar = progress.bar(settings.name, first, len(store.tasks) + len(warmups))
    try:
        for number, task in enumerate(warmups + pending):
            kept = number >= len(warmups)
            bar.set_postfix_str(store.describe(task) if kept else "warming up", refresh=False)
            bar.update(first + number - bar.n)
            words = measure.with_plugin(store, task, measure.command(store, launchers, task))
            cores = launchers(task).cores(measure.size(settings, task.point))
            row = measure.Attempt(settings, task, words, cores, here[task.point.build]).run()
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
