"""The speed table: each row is the median ratio of interleaved pairs, beside its target."""

import argparse
import re
import statistics
import tempfile
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from halolife_bench import machine, program, spreadsheet
from halolife_bench.errors import BenchError, notify
from halolife_bench.speed import cases, peers
from halolife_bench.speed.cases import Case
from halolife_bench.speed.meters import Meters


@dataclass(frozen=True)
class Outcome:
    case: str
    against: str
    unit: str
    rate: float
    against_rate: float
    ratio: float
    lowest: float
    highest: float
    stolen: float  # the share of the CPU time that a hypervisor gave to others meanwhile
    target: float | None

    def row(self) -> str:
        met = "" if self.target is None else "yes" if self.ratio >= self.target else "**no**"
        cells = [
            self.case,
            f"{float(f'{self.rate:.3g}'):g} {self.unit}",
            f"{self.against}, {self.against_rate:.3g}",
            f"{self.ratio:.3g} ({self.lowest:.3g} to {self.highest:.3g})",
            f"{self.stolen:.0%}",
            "" if self.target is None else f"{self.target:.3g}",
            met,
        ]
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pairs", type=int, default=9, metavar="N", help="per row; default: 9")
    parser.add_argument(
        "--only",
        action="append",
        metavar="WORDS",
        help="rows with these words in their name, or life, files, sync or peers; may repeat",
    )
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="another engine. COMMAND gets {rows}, {cols} and {generations} filled in, and must "
        "print its cell updates per second last; may repeat",
    )
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to try the command")
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write DIR/speed.csv")
    program.add_argument(parser)


def cpu_ticks() -> tuple[int, int]:
    """Stolen, and busy or stolen, since the machine started."""
    user, nice, system, _, _, _, _, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return stolen, user + nice + system + stolen


def measure(case: Case, pairs: int) -> Outcome:
    """Takes turns at which of the two goes first, since the second finds the machine warm."""
    rates, before = [], cpu_ticks()
    for pair in range(pairs):
        order = -1 if pair % 2 else 1
        rates.append([meter() for meter in (case.meter, case.against_meter)[::order]][::order])
    stolen, wanted = (now - then for now, then in zip(cpu_ticks(), before, strict=True))
    ratios = [rate / against for rate, against in rates]
    rate, against = (
        statistics.median(column) / case.unit.size for column in zip(*rates, strict=True)
    )
    middle = statistics.median(ratios)
    return Outcome(
        case.name,
        case.against,
        case.unit.name,
        rate,
        against,
        middle,
        min(ratios),
        max(ratios),
        stolen / max(wanted, 1),
        case.target,
    )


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
            "files": cases.files(meters),
            "sync": cases.sync(meters),
            "peers": peers.cases(meters, args.peer),
        }
        rows = chosen(groups, args.only)
        sizes = "; --quick sizes, so no results" if args.quick else ""
        print(f"{about.cpu}, {len(machine.cores())} cores; {about.versions}; {about.compiler};")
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
        context = {"pairs": args.pairs, "quick": args.quick, **vars(about)}
        header = [*(field.name for field in fields(Outcome)), *context]
        table = ([*astuple(outcome), *context.values()] for outcome in outcomes)
        spreadsheet.write(args.out / "speed.csv", header, table)
    return 0 if len(outcomes) == len(rows) else 1
