"""The points of the sync study."""

from halolife_bench.errors import BenchError
from halolife_bench.records import SyncPoint
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.tasks import check_count
from halolife_bench.values import show_time

TRACED_ASSETS = 4


def points(settings: Settings) -> list[SyncPoint]:
    step, duration, delays = settings.step, settings.duration, sorted(settings.max_delay)
    if delays[0] < step:
        raise BenchError(
            f"--max-delay {show_time(delays[0])} is less than the step, {show_time(step)}"
        )
    if duration < step:
        raise BenchError(f"--duration is less than the step, {show_time(step)}")
    check_count(len(settings.work) * len(settings.assets) * len(delays))
    grid = [
        SyncPoint("max_delay", assets, step, delay, duration, work)
        for work in settings.work
        for assets in settings.assets
        for delay in delays
    ]
    work = settings.work[0]
    steps = [
        SyncPoint("step", 1, other, max(other, delays[-1]), max(other, duration), work)
        for other in settings.steps
    ]
    (most,) = settings.cores
    limits = {min(2**power, most) for power in range(most.bit_length() + 1)}
    cores = [
        SyncPoint("cores", max(settings.assets), step, delay, duration, work, limit)
        for delay in sorted({delays[0], delays[-1]})
        for limit in sorted(limits)
    ]
    return [*grid, *steps, *cores]


def traced(settings: Settings, delays: list[int], steps: int) -> list[SyncPoint]:
    assets = min(settings.assets, key=lambda n: (n == 1, abs(n - TRACED_ASSETS)))
    duration = min(settings.duration, steps * settings.step)
    return [
        SyncPoint("max_delay", assets, settings.step, delay, duration, work)
        for work in settings.work
        for delay in delays
    ]
