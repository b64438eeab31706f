"""The numbers behind the plots, the runs that failed, and what was measured where."""

import dataclasses
import statistics
from collections.abc import Sequence
from typing import Any

from halolife_bench.figures import number
from halolife_bench.records import LifePoint, LifeSweep, Sweep, SyncSweep
from halolife_bench.report import names
from halolife_bench.report.content import Section, Table, counted, grouped
from halolife_bench.report.curves import Sample


def life(sweep: LifeSweep, efficiencies: dict[LifePoint, Sample] | None = None) -> Table:
    header = ["Point", "Board", "Halo depth", "Repeats", "Seconds", "10⁹ cell updates/s", "Waiting"]
    header += ["Speed-up", "Efficiency"] if efficiencies else []
    rows, remarks = [], _remarks(sweep)
    for point, repeats in sweep.timed().items():
        row = [
            names.point(point),
            names.board(point.rows, point.cols, point.generations),
            str(repeats[0].halo_depth),
            str(len(repeats)),
            _median_and_range([result.evolve_s for result in repeats]),
            number(statistics.median(r.cell_updates_per_second for r in repeats) / 1e9),
            f"{sum(r.wait_s for r in repeats) / sum(r.evolve_s for r in repeats):.0%}",
        ]
        if efficiencies:
            efficiency = efficiencies[point].median
            row += [number(efficiency * point.workers), f"{efficiency:.0%}"]
        rows.append([*row, remarks[point]])
    return Table(f"Numbers: {names.series(sweep.series)}", [*header, "Remarks"], rows)


def sync(sweep: SyncSweep) -> Table:
    header = ["Point", "Repeats", "Seconds", "Mean lag, ms", "Spread, ms", "Largest lag, ms"]
    remarks = _remarks(sweep)
    rows = [
        [
            names.point(point),
            str(len(repeats)),
            _median_and_range([result.elapsed_s for result in repeats]),
            number(statistics.median(result.lag_mean_us for result in repeats) / 1000),
            number(statistics.median(result.lag_stddev_us for result in repeats) / 1000),
            number(max(result.lag_max_us for result in repeats) / 1000),
            f"{sum(result.violations for result in repeats):,}",
            remarks[point],
        ]
        for point, repeats in sweep.timed().items()
    ]
    return Table(f"Numbers: {names.series(sweep.series)}", [*header, "Violations", "Remarks"], rows)


def failures(sweeps: Sequence[Sweep[Any, Any]]) -> list[Section]:
    failed = [(s.path.stem, run) for s in sweeps for run in s.runs if not run.result]
    if not failed:
        return []
    groups = grouped(failed, lambda entry: (entry[0], entry[1].point, entry[1].error))
    rows = [
        [sweep, names.point(point), str(len(runs)), error, runs[0][1].command]
        for (sweep, point, error), runs in groups.items()
    ]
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
            ["last command", runs[-1].command],
        ]
        title = f"{sweep.path.name}: {names.series(sweep.series)}"
        tables.append(Table(title, [], [row for row in rows if row[1]]))
    introduction = "Each CSV file beside this page has every run with its exact command."
    return [Section("Machines and commands", introduction, tables=tables)] if tables else []


def _median_and_range(values: Sequence[float]) -> str:
    spread = f" ({number(min(values))} to {number(max(values))})" if len(values) > 1 else ""
    return number(statistics.median(values)) + spread


def _remarks(sweep: Sweep[Any, Any]) -> dict[Any, str]:
    remarks = {}
    for point, runs in grouped(sweep.runs, lambda run: run.point).items():
        applies = {
            "simulated": sweep.series.simulated,
            "oversubscribed": any(run.oversubscribed for run in runs),
            "too short to time well": any(run.too_short for run in runs),
        }
        remarks[point] = ", ".join(remark for remark in applies if applies[remark])
    return remarks
