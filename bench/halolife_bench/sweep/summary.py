"""What a finished sweep prints, and its exit code."""

import math
import statistics

from halolife_bench import records
from halolife_bench.errors import notify
from halolife_bench.records import WELL_TIMED_SECONDS, AnyRun, LifeResult
from halolife_bench.sweep import measure
from halolife_bench.sweep.store import Store
from halolife_bench.sweep.studies import Point, describe


def conclude(store: Store) -> int:
    runs = list(store.runs.values())
    _print_table(store, runs)
    _advise(store, [run for run in runs if run.repeat and run.result])
    problems = []
    if failed := [run for run in runs if not run.result]:
        problems.append(
            f"{len(failed)} of {len(runs)} runs failed, and the same command tries them again; "
            f"the first: {failed[0].error}"
        )
    if violations := sum(getattr(run.result, "violations", 0) for run in runs):
        problems.append(f"the max delay was exceeded {violations} times")
    life = [run for sweep in records.load(store.out)[0] for run in sweep.runs]
    for (rows, cols, generations, *_), digests in records.disagreements(life).items():
        problems.append(
            f"the runs of {rows} x {cols} for {generations} generations disagree on the digest: "
            + ", ".join(sorted(digests))
        )
    for problem in problems:
        notify(problem)
    return 1 if problems else 0


def _print_table(store: Store, runs: list[AnyRun]) -> None:
    repeats: dict[Point, list[AnyRun]] = {}
    for run in runs:
        if run.repeat:
            repeats.setdefault(run.point, []).append(run)
    width = max((len(describe(point)) for point in repeats), default=0)
    kind = "simulated seconds" if store.settings.series.simulated else "seconds"
    print(f"{store.table}: median {kind} (fastest to slowest)")
    for point in dict.fromkeys(task.point for task in store.tasks if task.repeat):
        print(f"  {describe(point):{width}}  {_figures(repeats.get(point, []))}")


def _figures(runs: list[AnyRun]) -> str:
    results = [run.result for run in runs if run.result]
    if not results:
        return "failed"
    times = [measure.seconds(result) for result in results]
    words = [f"{statistics.median(times):9.4f} ({min(times):.4f} to {max(times):.4f})"]
    if isinstance(results[0], LifeResult):
        rate = statistics.median(result.cell_updates_per_second for result in results)
        words.append(f"{rate / 1e9:8.1f} Gcell/s")
    else:
        spread = statistics.median(result.lag_stddev_us for result in results)
        words.append(f"lag spread {spread / 1000:5.1f} ms")
    if any(run.oversubscribed for run in runs):
        words.append("oversubscribed")
    if len(results) < len(runs):
        words.append(f"{len(runs) - len(results)} failed")
    return "  ".join(words)


def _advise(store: Store, timed: list[AnyRun]) -> None:
    short = [measure.seconds(run.result) for run in timed if run.too_short and run.result]
    if not short:
        return
    factor = 10 ** math.ceil(math.log10(WELL_TIMED_SECONDS / max(min(short), 1e-6)))
    if store.settings.study == "sync":
        remedy = f"--duration {math.ceil(store.settings.duration * factor / 1e6)}s"
    else:
        remedy = f"--generations {store.settings.generations * factor}"
    notify(
        f"{len(short)} of {len(timed)} runs took under {WELL_TIMED_SECONDS} s, which is "
        f"too short to time well; {remedy} would do"
    )
