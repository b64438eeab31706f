"""halolife-bench profile: each region's time and counters, and a roofline."""

import argparse
import dataclasses
import json
import shlex
import signal
import tempfile
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from halolife_bench import machine, program, spreadsheet
from halolife_bench.content import aligned
from halolife_bench.errors import BenchError, notify
from halolife_bench.figures import number
from halolife_bench.launch import local
from halolife_bench.launch.request import Request
from halolife_bench.presentation import metrics
from halolife_bench.profile import groups, likwid, regions, roofline, roofs, store
from halolife_bench.profile.regions import COLUMNS
from halolife_bench.records import DEVICE_KERNEL, WELL_TIMED_SECONDS, LifePoint
from halolife_bench.values import count, line, several

SIDE, GENERATIONS = 12800, 1000
QUICK_SIDE, QUICK_GENERATIONS = 2048, 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="for the table and the plot")
    add("--rows", type=count, metavar="N", help=f"of the board (default: {SIDE})")
    add("--cols", type=count, metavar="N", help=f"of the board (default: {SIDE})")
    add("--generations", type=count, metavar="N", help=f"of each run (default: {GENERATIONS})")
    add("--ranks", type=count, default=1, metavar="N", help="all on this node (default: 1)")
    add("--threads", type=count, default=1, metavar="N", help="of each rank (default: 1)")
    add("--halo-depth", type=count, metavar="K", help="as for halolife run")
    add("--kernel", type=line, default="", metavar="NAME", help="as for halolife run")
    add("--rule", type=line, default="", help="as for halolife run")
    add("--boundary", type=line, default="", metavar="KIND", help="as for halolife run")
    add(
        "--group",
        type=several(line),
        action="extend",
        default=[],
        metavar="NAMES",
        help="likwid's groups to read, such as ENERGY,L2 (default: those of memory traffic)",
    )
    add("--quick", action="store_true", help="small defaults, for a profile that takes seconds")
    add("--mpirun", default="", metavar="PROGRAM", help="default: that of halolife's MPI")
    program.add_argument(parser)


def run(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the run is ended too
    if args.kernel == DEVICE_KERNEL:
        raise BenchError(
            f"--kernel {DEVICE_KERNEL}: the counters and the roofline are a CPU's; a sweep tells "
            "how long a GPU computes and waits"
        )
    point = _point(args)
    halolife = program.find(args.halolife)
    here = machine.describe(halolife)
    launcher = local.Mpirun(halolife, here.mpi, args.mpirun) if point.ranks > 1 else None
    plan = groups.plan(halolife, args.group)
    args.out.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory(dir=args.out, prefix=".profile-") as scratch:
        words = _run_words(point, args, Path(scratch).absolute() / "board.pbm")
        words += program.EVERY_CELL
        command = ["env", *local.BOUND_THREADS, str(halolife), *words]
        if launcher:
            request = Request(point.ranks, point.threads)
            command = [*likwid.ON_THIS_NODE, *launcher.command(request, words)]
        result = program.result(command)  # markers cost time, so this run has none
        mpirun = launcher.mpirun if launcher else None
        counted = likwid.count(likwid.Job([str(halolife), *words], point, here.mpi, mpirun), plan)

    notes = [] if counted.has_counters else ["no hardware counters, so only times and a roofline"]
    notes += counted.problems
    if result["seconds"]["evolve"] < WELL_TIMED_SECONDS:
        notes.append("the run is too short to time well: give more --generations")
    streaming = roofs.bandwidth_command(point.workers)
    roof = _roofline(point, result, counted, streaming, notes)
    rows = regions.tabulate(point, result, counted.regions)
    record: dict[str, Any] = {
        "machine": dataclasses.asdict(here),
        "run": result,
        "counters": counted.has_counters,
        "regions": [dict(zip(COLUMNS, row, strict=True)) for row in rows],
        "metrics": [dataclasses.asdict(metric) for metric in counted.metrics],
        "energy": dataclasses.asdict(counted.energy) if counted.energy else None,
        "roofline": dataclasses.asdict(roof),
        "notes": notes,
        "commands": [shlex.join(command), *counted.commands, shlex.join(streaming)],
    }
    title = (
        f"{point.rows} x {point.cols}, {point.generations} generations, "
        f"ranks x threads {point.ranks} x {point.threads}"
    )
    setting = f"{here.cpu}, {result['kernel']} kernel, halo depth {result['halo_depth']}"
    setting += f", {textwrap.shorten(result['rule'], 40, placeholder='a long rule')}"
    caption = "\n".join([f"{setting}.", *(f"Note: {note}." for note in notes)])
    with store.staging(args.out) as stage:
        spreadsheet.write(stage / "profile.csv", list(COLUMNS), rows)
        (stage / "profile.json").write_text(json.dumps(record, indent=2) + "\n")
        if counted.has_counters:  # a file of zeros could be taken for a measurement
            (stage / store.LIKWID_OUTPUT).write_text("".join(counted.outputs))
        if counted.metrics:
            _write(stage / store.METRICS, counted.metrics)
        if counted.energy:
            _write(stage / store.ENERGY, [counted.energy])
        roofline.draw(stage / "roofline", roof, title, caption)

    for note in notes:
        notify(note)
    print(title, setting, "", *regions.as_text(rows), "", sep="\n")
    for table in metrics.tables(record["metrics"]):
        sides = "<<".ljust(len(table.header), ">")
        print(table.title, *aligned([table.header, *table.rows], sides), "", sep="\n")
    if counted.metrics:
        print(textwrap.fill(metrics.CAPTION, 100), "", sep="\n")
    if counted.energy:
        print(counted.energy.describe())
    print(f"rate       {number(roof.cell_updates_per_second / 1e9)} billion cell updates/s")
    print(*roof.describe(), f"roofline   {args.out / 'roofline.png'}", sep="\n")
    return 0


def _write(path: Path, rows: Sequence[Any]) -> None:
    """A table with a column for each field of these dataclasses."""
    spreadsheet.write(path, list(vars(rows[0])), map(dataclasses.astuple, rows))


def _point(args: argparse.Namespace) -> LifePoint:
    side, generations = (QUICK_SIDE, QUICK_GENERATIONS) if args.quick else (SIDE, GENERATIONS)
    board = args.rows or side, args.cols or side, args.generations or generations
    point = LifePoint("", *board, args.ranks, args.threads, asked_halo_depth=args.halo_depth)
    if point.workers > (cores := len(machine.cores())):
        raise BenchError(
            f"{point.ranks} x {point.threads} workers need a core each, as counters belong to "
            f"cores, and there are {cores} here"
        )
    return point


def _run_words(point: LifePoint, args: argparse.Namespace, snapshot: Path) -> list[str]:
    """The snapshot is there to give the I/O region its work."""
    words: list[object] = [point.rows, point.cols, point.generations, "--threads", point.threads]
    for option in ("kernel", "rule", "boundary"):
        words += [f"--{option}", value] if (value := getattr(args, option)) else []
    words += ["--halo-depth", point.asked_halo_depth] if point.asked_halo_depth else []
    return [*map(str, words), "--output", str(snapshot), "--json"]


def _roofline(
    point: LifePoint,
    result: dict[str, Any],
    counted: likwid.Counted,
    streaming: list[str],
    notes: list[str],
) -> roofline.Roofline:
    """Adds a note for each roof that can't be measured."""
    bandwidth = ceiling = None
    operations = result["circuit"]["operations"]
    try:
        bandwidth = roofs.bandwidth(streaming)
    except program.CommandError as error:
        notes.append(f"no memory roof, for lack of likwid-bench: {error}")
    try:
        ceiling = roofs.ceiling(result["kernel"], operations) * point.workers
    except BenchError as error:
        notes.append(f"no logic roof: {error}")
    traffic = sum(
        region.traffic.get("memory", 0) for name, region in counted.regions.items() if name != "io"
    )
    modelled = roofline.model_intensity(result["halo_depth"], point.generations)
    return roofline.Roofline(
        cell_updates_per_second=result["cell_updates_per_second"],
        updates_per_byte=regions.updates(point) / traffic if traffic else modelled,
        intensity_from="counters" if traffic else "model",
        bytes_per_second=bandwidth,
        ceiling=ceiling,
        kernel=result["kernel"],
        operations=operations,
    )
