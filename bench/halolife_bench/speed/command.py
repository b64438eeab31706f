"""halolife-bench speed: measures the chosen rows, and prints their table."""

import argparse
import re
import tempfile
from dataclasses import astuple, fields
from pathlib import Path

from halolife_bench import machine, program, spreadsheet
from halolife_bench.errors import BenchError, notify
from halolife_bench.speed import balance, cases, gpu, model, peers, ports, skipping
from halolife_bench.speed.cases import Case
from halolife_bench.speed.meters import Meters
from halolife_bench.speed.outcome import Outcome, measure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pairs", type=int, default=9, metavar="N", help="per row; default: 9")
    parser.add_argument(
        "--only",
        action="append",
        metavar="WORDS",
        help="rows with these words in their name, or life, skipping, balance, files, sync, "
        "ports, model, peers or gpu; may repeat",
    )
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="another engine. COMMAND gets {rows}, {cols} and {generations} filled in, and must "
        "print its cell updates per second last; may repeat",
    )
    parser.add_argument(
        "--gpu-peer",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="likewise, beside the rows of a GPU",
    )
    parser.add_argument(
        "--plane-peer",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="an engine for the infinite plane. COMMAND gets {pattern} and {generations} filled "
        "in, and its CPU time is taken; may repeat",
    )
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to try the command")
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write DIR/speed.csv")
    program.add_argument(parser)


def chosen(groups: dict[str, list[Case]], only: list[str] | None) -> list[Case]:
    found = [
        case
        for group, members in groups.items()
        for case in members
        if not only
        or any(w == group or re.search(rf"\b{re.escape(w)}\b", case.name, re.I) for w in only)
    ]
    if not found:
        raise BenchError(f"--only {' '.join(only or [])}: no such row or group on this machine")
    return found


def run(args: argparse.Namespace) -> int:
    if args.pairs < 1:
        raise BenchError(f"--pairs must be at least 1, not {args.pairs}")
    halolife = program.find(args.halolife)
    about = machine.describe(halolife)
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
    # Here rather than in /tmp, which may be memory: the files are to go where a job's would.
    with tempfile.TemporaryDirectory(prefix="halolife-speed-", dir=".") as scratch:
        meters = Meters(halolife, about.mpi, Path(scratch), args.quick)
        groups = {
            "life": cases.life(meters),
            "skipping": skipping.cases(meters, args.plane_peer),
            "balance": balance.cases(meters),
            "files": cases.files(meters),
            "sync": cases.sync(meters),
            "ports": ports.cases(meters, asked="ports" in (args.only or [])),
            "model": model.cases(meters),
            "peers": peers.cases(meters, args.peer),
            "gpu": gpu.cases(meters, args.gpu_peer, asked="gpu" in (args.only or [])),
        }
        rows = chosen(groups, args.only)
        sizes = "; --quick sizes, so no results" if args.quick else ""
        print(f"{about.cpu}, {len(machine.cores())} cores; {about.versions}; {about.compiler};")
        device = meters.devices[0]["name"] if set(rows) & set(groups["gpu"]) else ""
        if device:
            print(f"{device};")
        print(f"{about.mpi}. Medians of {args.pairs} interleaved pairs{sizes}.\n")
        print(
            "| Case | Rate | Against | Ratio (range) | Stolen | Target | Met |",
            "|---" * 7 + "|",
            sep="\n",
        )
        outcomes = []
        for case in rows:
            try:
                outcomes.append(measure(case, args.pairs))
                print(outcomes[-1].row(), flush=True)
            except program.CommandError as error:
                notify(f"{case.name} failed: {error}")
    if args.out:
        context = {"pairs": args.pairs, "quick": args.quick, **vars(about), "device": device}
        header = [*(field.name for field in fields(Outcome)), *context]
        table = ([*astuple(outcome), *context.values()] for outcome in outcomes)
        spreadsheet.write(args.out / "speed.csv", header, table)
    return 0 if len(outcomes) == len(rows) else 1
