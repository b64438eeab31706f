"""What a finished sweep prints, and its exit code."""

import math
import statistics

from halolife_bench import catalog, records, storage
from halolife_bench.content import grouped
from halolife_bench.errors import notify
from halolife_bench.presentation import busy
from halolife_bench.presentation.energy import figure, footnote
from halolife_bench.records import DEVICE_KERNEL, WELL_TIMED_SECONDS, AnyRun, Board, Point
from halolife_bench.settings import Settings
from halolife_bench.study import AnyStudy
from halolife_bench.sweep import energy
from halolife_bench.sweep.store import Store
from halolife_bench.values import show, show_duration

# No advice is given that would make a sweep's runs take longer than this, in all.
ADVISED_SECONDS = 1800


def conclude(store: Store) -> int:
    _print_table(store)
    runs = [run for task in store.tasks if (run := store.run_of(task))]
    if advice := advice_on_short_runs(store.settings, runs):
        notify(advice)
    if notice := energy.notice(store.runs):
        notify(notice)
    problems = []
    if failed := [run for run in runs if not run.result]:
        problems.append(
            f"{len(failed)} of {len(runs)} runs failed, and the same command tries them again; "
            f"the first: {failed[0].error}"
        )
    if violations := sum(records.violations(store.runs)):
        problems.append(f"the max delay was exceeded {violations} times")
    every = [run for sweep in storage.load(store.out) for run in sweep.runs]
    for workload, digests in records.disagreements(every).items():
        problems.append(
            f"the runs of {_describe(workload)} disagree on the digest: "
            + ", ".join(sorted(digests))
        )
    for problem in problems:
        notify(problem)
    return 1 if problems else 0


def _describe(load: Board) -> str:
    start = f"input {load.input_sha256[:12]}" if load.input_sha256 else f"seed {load.seed}"
    density = "" if load.density is None else f", density {show(load.density)}"
    board = f"{load.rows} x {load.cols} for {load.generations} generations"
    return f"{load.rule}, {load.boundary}, {start}{density} on {board}"


def _print_table(store: Store) -> None:
    """Prints all that the table holds, with a heading for each variant."""
    study = store.study
    repeats = grouped((run for run in store.runs if run.repeat), lambda run: run.point)
    names = study.variants(repeats)
    curves: dict[str, list[Point]] = {names.get(point, ""): [] for point in repeats}
    for point in sorted(repeats, key=lambda point: point.order):
        curves[names.get(point, "")].append(point)
    width = max((len(study.describe(point)) for point in repeats), default=0)
    kind = "simulated seconds" if store.settings.series.simulated else "seconds"
    print(f"{store.table}: median {kind} (fastest to slowest)")
    for name, points in curves.items():
        if name:
            print(f"{name}:")
        for point in points:
            print(f"  {study.describe(point):{width}}  {_figures(study, repeats[point])}")
    if devices := records.device_names(store.runs):
        print(f"The {DEVICE_KERNEL} kernel ran on {devices}.")
    if joules := footnote(store.runs):
        print(joules)


def _figures(study: AnyStudy, runs: list[AnyRun]) -> str:
    results = [run.result for run in runs if run.result]
    if not results:
        return "failed"
    times = [result.seconds for result in results]
    words = [f"{statistics.median(times):9.4f} ({min(times):.4f} to {max(times):.4f})"]
    words += [study.figure(results), figure(runs)]
    if any(run.oversubscribed for run in runs):
        words.append("oversubscribed")
    if busy.points(runs):
        words.append(busy.BUSY)
    if len(results) < len(runs):
        words.append(f"{len(runs) - len(results)} failed")
    return "  ".join(filter(None, words))


def advice_on_short_runs(settings: Settings, runs: list[AnyRun]) -> str:
    """A simulation gets none: no scheduler disturbs it, and a longer run may take hours."""
    timed = [run.result.seconds for run in runs if run.repeat and run.result]
    short = [seconds for seconds in timed if seconds < WELL_TIMED_SECONDS]
    if not short or settings.series.simulated:
        return ""
    needed = WELL_TIMED_SECONDS / max(min(short), 1e-9)
    power = 10 ** math.floor(math.log10(needed))
    factor = next(step * power for step in (2, 5, 10) if step * power >= needed)
    cost = show_duration(factor * sum(timed))
    if any(board.own_size for board in settings.boards):
        remedy = "give more --generations, but mind that a board without a size grows with them"
    elif factor * sum(timed) > ADVISED_SECONDS:
        remedy = f"leave out the shortest points, since lengthening all runs would take {cost}"
    else:
        option = catalog.of(settings).longer(settings, factor)
        remedy = f"{option} with another --out or --label would do, in about {cost} of runs"
    return (
        f"{len(short)} of {len(timed)} runs took under {WELL_TIMED_SECONDS} s, which is "
        f"too short to time well; {remedy}"
    )
