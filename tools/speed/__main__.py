"""./dev speed: measures the chosen rows, and prints their table."""

import argparse
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields
from pathlib import Path

from halolife_bench import cli, machine, program, spreadsheet, values
from halolife_bench.errors import BenchError, notify
from speed import balance, cases, ensembles, golly, gpu, model, peers, ports, rules, skipping
from speed.meters import Meters
from speed.outcome import HEADER, Outcome, Row, measure

GROUPS = "life, rules, ensembles, skipping, balance, files, sync, ports, model, peers or gpu"
PEERS = {
    "--peer": "another engine. COMMAND gets {rows}, {cols} and {generations} filled in, and must "
    "print its cell updates per second last",
    "--gpu-peer": "like --peer, for the rows of a GPU",
    "--plane-peer": "an engine for the infinite plane. COMMAND gets {pattern} and {generations} "
    "filled in, and its CPU time is taken",
}


def arguments() -> argparse.Namespace:
    parser = cli.Parser(
        prog="./dev speed", description="Measures the table of docs/reference/speed.md."
    )
    add = parser.add_argument
    add("--pairs", type=values.count, default=9, metavar="N", help="per row; default: 9")
    rows = f"rows with these words in their name, or {GROUPS}; may repeat"
    add("--only", action="append", default=[], metavar="WORDS", help=rows)
    for flag, text in PEERS.items():
        add(flag, action="append", default=[], metavar="NAME=COMMAND", help=f"{text}; may repeat")
    patterns = f"the collection whose rules are tried; default: {golly.INSTALLED_PATTERNS}"
    add("--patterns", type=Path, metavar="DIR", help=patterns)
    add("--quick", action="store_true", help="tiny sizes, to try the command")
    add("--out", type=Path, metavar="DIR", help="also write DIR/speed.csv")
    program.add_argument(parser)
    return parser.parse_args()


def chosen(groups: Mapping[str, Sequence[Row]], only: list[str]) -> list[Row]:
    found = [
        case
        for group, members in groups.items()
        for case in members
        if not only
        or any(w == group or re.search(rf"\b{re.escape(w)}\b", case.name, re.I) for w in only)
    ]
    if not found:
        raise BenchError(f"--only {' '.join(only)}: no such row or group on this machine")
    return found


def run(args: argparse.Namespace) -> int:
    if args.patterns and not args.patterns.is_dir():
        raise BenchError(f"--patterns {args.patterns}: no such directory")
    halolife = program.find(args.halolife)
    about = machine.describe(halolife)
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
    # /tmp may be in memory, and the rows on files must use the disk that a job would.
    with tempfile.TemporaryDirectory(prefix="halolife-speed-", dir=".") as scratch:
        meters = Meters(halolife, about.mpi, Path(scratch), args.quick)
        groups: dict[str, Sequence[Row]] = {
            "life": cases.life(meters),
            "rules": rules.cases(
                meters, args.patterns or golly.INSTALLED_PATTERNS, args.plane_peer
            ),
            "ensembles": ensembles.cases(meters),
            "skipping": skipping.cases(meters),
            "balance": balance.cases(meters),
            "files": cases.files(meters),
            "sync": cases.sync(meters),
            "ports": ports.cases(meters, asked="ports" in args.only),
            "model": model.cases(meters),
            "peers": peers.cases(meters, args.peer),
            "gpu": gpu.cases(meters, args.gpu_peer, asked="gpu" in args.only),
        }
        rows = chosen(groups, args.only)
        sizes = "; --quick sizes, so no results" if args.quick else ""
        print(f"{about.cpu}, {len(machine.cores())} cores; {about.versions}; {about.compiler};")
        device = meters.devices[0]["name"] if set(rows) & set(groups["gpu"]) else ""
        if device:
            print(f"{device};")
        print(f"{about.mpi}. Medians of {args.pairs} interleaved pairs{sizes}.\n")
        print(HEADER)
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


if __name__ == "__main__":
    sys.exit(cli.guarded(lambda: run(arguments())))
