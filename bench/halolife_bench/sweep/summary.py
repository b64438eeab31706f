"""What a finished sweep prints, and its exit code."""

import math
import statistics

from halolife_bench import records
from halolife_bench.errors import notify
from halolife_bench.records import (
    DEVICE_KERNEL,
    WELL_TIMED_SECONDS,
    AnyRun,
    LifePoint,
    LifeResult,
    Workload,
)
from halolife_bench.sweep import measure
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.store import Store, variant_names
from halolife_bench.sweep.tasks import Point, describe
from halolife_bench.values import show, show_duration

# No advice is given that would make a sweep's runs take longer than this, in all.
ADVISED_SECONDS = 1800


def conclude(store: Store) -> int:
    _print_table(store)
    runs = [run for task in store.tasks if (run := store.run_of(task))]
    if advice := advice_on_short_runs(store.settings, runs):
        notify(advice)
    problems = []
    if failed := [run for run in runs if not run.result]:
        problems.append(
            f"{len(failed)} of {len(runs)} runs failed, and the same command tries them again; "
            f"the first: {failed[0].error}"
        )
    if violations := sum(getattr(run.result, "violations", 0) for run in store.runs):
        problems.append(f"the max delay was exceeded {violations} times")
    life = [run for sweep in records.load(store.out)[0] for run in sweep.runs]
    for workload, digests in records.disagreements(life).items():
        problems.append(
            f"the runs of {_describe(workload)} disagree on the digest: "
            + ", ".join(sorted(digests))
        )
    for problem in problems:
        notify(problem)
    return 1 if problems else 0


def _describe(load: Workload) -> str:
    start = f"input {load.input_sha256[:12]}" if load.input_sha256 else f"seed {load.seed}"
    density = "" if load.density is None else f", density {show(load.density)}"
    board = f"{load.rows} x {load.cols} for {load.generations} generations"
    return f"{load.rule}, {load.boundary}, {start}{density} on {board}"


def _print_table(store: Store) -> None:
    """All that the table holds, with a heading for each variant."""
    repeats: dict[Point, list[AnyRun]] = {}
    for run in store.runs:
        if run.repeat:
            repeats.setdefault(run.point, []).append(run)
    names = variant_names(store.settings.study, list(repeats))
    curves: dict[str, list[Point]] = {names.get(point, ""): [] for point in repeats}
    for point in sorted(repeats, key=_order):
        curves[names.get(point, "")].append(point)
    width = max((len(describe(point)) for point in repeats), default=0)
    kind = "simulated seconds" if store.settings.series.simulated else "seconds"
    print(f"{store.table}: median {kind} (fastest to slowest)")
    for name, points in curves.items():
        if name:
            print(f"{name}:")
        for point in points:
            print(f"  {describe(point):{width}}  {_figures(repeats[point])}")
    if devices := records.device_names(store.runs):
        print(f"The {DEVICE_KERNEL} kernel ran on {devices}.")


def _order(point: Point) -> tuple[object, ...]:
    if isinstance(point, LifePoint):
        depth, delay = point.asked_halo_depth or 0, point.asked_max_delay or 0
        return point.workers, point.rows * point.cols, depth, point.threads, delay, point.noise
    curve = point.varied != "max_delay", point.varied
    return curve, point.work, point.assets, point.step_us, point.max_delay_us, point.cpu_limit or 0


def _figures(runs: list[AnyRun]) -> str:
    results = [run.result for run in runs if run.result]
    if not results:
        return "failed"
    times = [measure.seconds(result) for result in results]
    words = [f"{statistics.median(times):9.4f} ({min(times):.4f} to {max(times):.4f})"]
    if isinstance(results[0], LifeResult):
        updates = results[0].cell_updates_per_second * times[0]
        rate = updates / statistics.median(times)
        words.append(f"{rate / 1e9:8.1f} Gcell/s")
    else:
        spread = statistics.median(result.lag_stddev_us for result in results)
        words.append(f"lag spread {spread / 1000:5.1f} ms")
    if any(run.oversubscribed for run in runs):
        words.append("oversubscribed")
    if len(results) < len(runs):
        words.append(f"{len(runs) - len(results)} failed")
    return "  ".join(words)


def advice_on_short_runs(settings: Settings, runs: list[AnyRun]) -> str:
    """A simulated second is disturbed by no scheduler, and may take hours to simulate."""
    timed = [measure.seconds(run.result) for run in runs if run.repeat and run.result]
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
        option = _longer(settings, factor)
        remedy = f"{option} with another --out or --label would do, in about {cost} of runs"
    return (
        f"{len(short)} of {len(timed)} runs took under {WELL_TIMED_SECONDS} s, which is "
        f"too short to time well; {remedy}"
    )


def _longer(settings: Settings, factor: int) -> str:
    if settings.study == "sync":
        return f"--duration {math.ceil(settings.duration * factor / 1e6)}s"
    if settings.study == "size":
        return f"--updates {settings.updates * factor:.3g}".replace("e+", "e")
    lengths = sorted({board.generations * factor for board in settings.boards})
    return f"--generations {','.join(map(str, lengths))}"
