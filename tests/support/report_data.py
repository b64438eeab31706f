"""Made-up sweeps and traces whose right plots and verdicts are known."""

import dataclasses
from pathlib import Path

from halolife_bench import storage
from halolife_bench.catalog import STUDIES
from halolife_bench.machine import Machine
from halolife_bench.records import LifePoint, LifeResult, Run, Series
from halolife_bench.studies.sync import SyncPoint, SyncResult
from halolife_bench.study import Sweep

MACHINE = Machine("node1", "Test CPU", "Linux", "halolife 1", "gcc", "Open MPI")
JITTER = (1.0, 0.99, 1.02)
CORES = 4


def life_result(seconds, digest="0123456789abcdef"):
    interior, edges, halo, clock = (share * seconds for share in (0.6, 0.1, 0.2, 0.05))
    times = seconds, interior, edges, halo + clock, halo, clock, 0.1, seconds + 0.1
    return LifeResult("avx2", 8, 16, 99, digest, 1e9 / seconds, *times)


def sync_result(point, seconds, spread_us):
    return SyncResult(100, seconds, 100 / seconds, 2 * spread_us, spread_us, point.max_delay_us, 0)


def sweep(study, results, platform="", label="", timing="", launcher="local", **fields):
    """`results` gives each point's repeats, with None for one that failed. `fields` are a run's."""
    launcher = "smpi" if platform else launcher
    series = Series(study, launcher, platform, bool(platform), label, timing)
    runs = [
        Run(
            series=series,
            point=point,
            repeat=repeat,
            status="ok" if result else "failed",
            result=result,
            cores=CORES,
            oversubscribed=point.workers > CORES and launcher == "local",
            too_short=False,
            trace="",
            error="" if result else "exit 1: <b>no</b> memory",
            started="2026-01-01T00:00:00Z",
            machine=MACHINE,
            command="halolife run > out",
        )
        for point, repeats in results.items()
        for repeat, result in enumerate(repeats, 1)
    ]
    path = Path("-".join(filter(None, [study, launcher, platform])) + ".csv")
    return Sweep(path, STUDIES[study], [dataclasses.replace(run, **fields) for run in runs])


def repeated(seconds, jitter=JITTER, **fields):
    return [seconds and dataclasses.replace(life_result(seconds * f), **fields) for f in jitter]


def points(study, seconds, node_cores=0, by_nodes=False, jitter=JITTER, **settings):
    """`seconds` is by workers, with None for a point that failed.

    Without `node_cores`, the results tell neither their nodes nor their memory.
    """
    found = {}
    for n in seconds:
        nodes = -(-n // node_cores) if node_cores else None
        point = LifePoint("workers", 1000, 500, 100, n, 1, asked_nodes=nodes if by_nodes else None)
        point = dataclasses.replace(point, **settings)
        if study == "weak":
            point = dataclasses.replace(point, rows=point.rows * n)
        memory = nodes and 960_000_000 // n
        found[point] = repeated(seconds[n], jitter, nodes=nodes, peak_memory_bytes=memory)
    return found


def scaling(study, seconds, **options):
    return sweep(study, points(study, seconds), **options)


def on_nodes(study, seconds, **settings):
    """A sweep by nodes of 24 cores."""
    return sweep(study, points(study, seconds, 24, by_nodes=True, **settings), launcher="slurm")


def sizes(seconds, workers=1, **settings):
    """`seconds` is by the side of a square board."""
    return {
        LifePoint("size", side, side, 100, workers, 1, **settings): [
            dataclasses.replace(r, cell_updates_per_second=100 * side**2 / r.evolve_s, nodes=1)
            for r in repeated(time)
        ]
        for side, time in seconds.items()
    }


def simulated_delay(jittered_seconds, **settings):
    """By max delay, from one modelled run each."""
    found = {
        LifePoint(
            "max_delay", 3200, 500, 100, 32, 1, 8, max_delay, noise, jitter=jitter, **settings
        ): repeated(seconds, [1], nodes=1)
        for max_delay, jittered in jittered_seconds.items()
        for noise, jitter, seconds in [(0, "", 0.0032), (0.08, "0.02:5", jittered)]
    }
    return sweep("delay", found, platform="fabric", timing="modelled")


def slow_rank(on, off, **options):
    """The seconds of one point with the balance on and off."""
    found = {}
    for balance, seconds in ("on", on), ("off", off):
        found |= points(
            "strong", {32: seconds}, 32, jitter=[1], slow_ranks="5:0.5", asked_balance=balance
        )
    return sweep("strong", found, platform="fabric", timing="modelled", **options)


def hybrid(**options):
    splits = [LifePoint("split", 1000, 500, 100, ranks, 4 // ranks) for ranks in (1, 2, 4)]
    depths = [LifePoint("halo_depth", 1000, 500, 100, 4, 1, depth) for depth in (1, 8)]
    return sweep("hybrid", {p: repeated(1 + i) for i, p in enumerate(splits + depths)}, **options)


def delay(noisy_seconds, **options):
    """`noisy_seconds` is by max delay."""
    points = {
        LifePoint("max_delay", 1000, 500, 100, 4, 1, 8, max_delay, noise): repeated(seconds)
        for max_delay, noisy in noisy_seconds.items()
        for noise, seconds in [(0, 1), (0.3, noisy)]
    }
    return sweep("delay", points, **options)


def sync(
    seconds=lambda assets, ms: assets * (1 + 10 / ms),
    spread=lambda assets, ms: 300 * (ms - 10),
    assets=(1, 2, 8),
    steps=(1, 10),
    jitter=JITTER,
    **options,
):
    work = "busy:1ms"
    points = [
        *(
            SyncPoint("max_delay", n, 10_000, 1000 * ms, 10**6, work)
            for n in assets
            for ms in (10, 40, 100)
        ),
        *(SyncPoint("step", 1, 1000 * ms, 100_000, 10**6, work) for ms in steps),
        *(SyncPoint("cores", 8, 10_000, 100_000, 10**6, work, cores) for cores in (1, 2)),
    ]
    results = {}
    for point in points:
        setting = point.assets, point.max_delay_us // 1000
        results[point] = [
            sync_result(point, f * seconds(*setting), f * spread(*setting)) for f in jitter
        ]
    return sweep("sync", results, **options)


def changed(of, where, **fields):
    """The sweep with other result fields in the runs whose point `where` picks; none fails them."""
    runs = [
        dataclasses.replace(
            run,
            result=dataclasses.replace(run.result, **fields) if fields else None,
            status="ok" if fields else "failed",
        )
        if where(run.point)
        else run
        for run in of.runs
    ]
    return Sweep(of.path, of.study, runs)


def save(directory, *sweeps):
    for one in sweeps:
        storage.write(directory / one.path, one.series.study, one.runs)


def trace_text(lags, step=10_000):
    rows = (
        f"{1_700_000_000_000_000 + 150 * i}, {step * i + lag}, {step * i}\n"
        for i, lag in enumerate(lags, 1)
    )
    return "real-time, core-time, asset-time\n" + "".join(rows)


def save_trace(directory, *lags_of_assets, step=10_000):
    directory.mkdir(parents=True, exist_ok=True)
    for index, lags in enumerate(lags_of_assets):
        (directory / f"asset-{index}-measure.csv").write_text(trace_text(lags, step))
    return directory
