"""The numbers behind the plots, the runs that failed, and what was measured where."""

import dataclasses
import statistics
from collections.abc import Sequence
from typing import Any

from halolife_bench import records
from halolife_bench.figures import number
from halolife_bench.records import LIFE_STUDIES, LifeResult, LifeSweep, Sweep, SyncSweep
from halolife_bench.report import names
from halolife_bench.report.content import Section, Table, counted, grouped
from halolife_bench.report.curves import Sample


def life(sweep: LifeSweep) -> Table:
    named, remarked = names.variants_of(sweep), remarks(sweep)
    header = ["Point", "Nodes", "Board", "Halo depth", "Repeats", "Seconds", "Billion updates/s"]
    rows = [
        [
            names.joined(names.point(point), named.get(point, "")),
            names.span(nodes) if (nodes := names.nodes_of(repeats)) else names.UNKNOWN,
            names.board(point.rows, point.cols, point.generations),
            str(repeats[0].halo_depth),
            str(len(repeats)),
            _median_and_range([result.evolve_s for result in repeats]),
            number(rate(repeats).median),
            f"{sum(r.wait_s for r in repeats) / sum(r.evolve_s for r in repeats):.0%}",
            remarked[point],
        ]
        for point, repeats in sweep.timed().items()
    ]
    return Table(f"Numbers: {names.series(sweep)}", [*header, "Waiting", "Remarks"], rows)


def rate(repeats: Sequence[LifeResult]) -> Sample:
    """In billions of cell updates per second."""
    updates = repeats[0].cell_updates_per_second * repeats[0].evolve_s
    return Sample(0, [result.evolve_s for result in repeats]).under(updates / 1e9)


def sync(sweep: SyncSweep) -> Table:
    header = ["Point", "Repeats", "Seconds", "Mean lag, ms", "Spread, ms", "Largest lag, ms"]
    remarked = remarks(sweep)
    rows = [
        [
            names.point(point),
            str(len(repeats)),
            _median_and_range([result.elapsed_s for result in repeats]),
            number(statistics.median(result.lag_mean_us for result in repeats) / 1000),
            number(statistics.median(result.lag_stddev_us for result in repeats) / 1000),
            number(max(result.lag_max_us for result in repeats) / 1000),
            f"{sum(result.violations for result in repeats):,}",
            remarked[point],
        ]
        for point, repeats in sweep.timed().items()
    ]
    return Table(f"Numbers: {names.series(sweep)}", [*header, "Violations", "Remarks"], rows)


def failures(sweeps: Sequence[Sweep[Any, Any]]) -> list[Section]:
    rows = []
    for sweep in sweeps:
        named = names.variants_of(sweep) if sweep.series.study in LIFE_STUDIES else {}
        lost = grouped([run for run in sweep.runs if not run.result], lambda r: (r.point, r.error))
        for (point, error), runs in lost.items():
            name = names.joined(names.point(point), named.get(point, ""))
            rows.append([sweep.path.stem, name, str(len(runs)), error, runs[0].command])
    if not rows:
        return []
    failed = [run for sweep in sweeps for run in sweep.runs if not run.result]
    table = Table("Causes", ["Sweep", "Point", "Runs", "Cause", "Command"], rows, folded=False)
    introduction = f"{counted(len(failed), 'run')} failed. No plot or statistic includes them."
    return [Section("Failed runs", introduction, tables=[table])]


def setup(sweeps: Sequence[Sweep[Any, Any]]) -> list[Section]:
    tables = []
    for sweep in sweeps:
        runs = sweep.runs
        machines = [dataclasses.asdict(machine) for machine in {run.machine for run in runs}]
        kernels = {getattr(run.result, "kernel", "") for run in runs}
        rows = [
            ["label", sweep.series.label],
            ["runs", f"{len(runs):,}, of which {sum(not run.result for run in runs):,} failed"],
            ["started", min(run.started for run in runs)],
            *([key, ", ".join(sorted({m[key] for m in machines}))] for key in machines[0]),
            ["kernel", ", ".join(sorted(kernels - {""}))],
            ["device", records.device_names(runs)],
            ["last command", runs[-1].command],
        ]
        title = f"{sweep.path.name}: {names.series(sweep)}"
        tables.append(Table(title, [], [row for row in rows if row[1]]))
    introduction = "Each CSV file beside this page has every run with its exact command."
    return [Section("Machines and commands", introduction, tables=tables)] if tables else []


def _median_and_range(values: Sequence[float]) -> str:
    spread = f" ({number(min(values))} to {number(max(values))})" if len(values) > 1 else ""
    return number(statistics.median(values)) + spread


def remarks(sweep: Sweep[Any, Any]) -> dict[Any, str]:
    found, short = {}, names.too_short(sweep)
    for point, runs in grouped(sweep.runs, lambda run: run.point).items():
        applies = {
            f"simulated, {names.timing(sweep)}": sweep.series.simulated,
            "oversubscribed": any(run.oversubscribed for run in runs),
            "too short to time well": point in short,
        }
        found[point] = ", ".join(remark for remark in applies if applies[remark])
    return found
