"""halolife-bench report: the plots, tables and verdicts of all that a directory holds."""

import argparse
from pathlib import Path
from typing import Any

from halolife_bench import records
from halolife_bench.errors import BenchError
from halolife_bench.records import Sweep
from halolife_bench.report import (
    baseline,
    curves,
    efficiency,
    outline,
    page,
    profiles,
    proposal,
    sources,
    tables,
    verdicts,
)
from halolife_bench.report.traces import ENDING


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", metavar="DIR", type=Path, help="with sweeps, traces or a profile"
    )
    parser.add_argument(
        "--baseline",
        type=baseline.parse,
        metavar="N",
        help="the point that counts as 100%% efficient: cores such as 48, GPUs such as 4gpus, or "
        "nodes such as 2nodes (default: each curve's smallest)",
    )
    parser.add_argument(
        "--no-published", action="store_true", help="leave out other projects' published curves"
    )
    parser.add_argument(
        "--max-delay",
        type=sources.clock,
        metavar="D",
        help="the bound of traces that are not from a sweep: a time such as 100ms, or for Life's "
        "traces a number of generations",
    )


def run(args: argparse.Namespace) -> int:
    life, time_sync = records.load(args.directory)
    sweeps: list[Sweep[Any, Any]] = [*time_sync, *life]
    traces = [trace for sweep in sweeps for trace in sources.traces_of(sweep)]
    traces += sources.other_traces(args.directory, sweeps, args.max_delay)
    profiled = profiles.sections(args.directory)
    if not (sweeps or traces or profiled):
        raise BenchError(
            f"{args.directory}: holds no results, such as strong-local.csv, and no traces, such "
            f"as asset-0{ENDING}"
        )
    scalings = efficiency.curves_of(life, args.baseline)
    judged = verdicts.judge(life, scalings, time_sync, traces)
    content = outline.sections(life, scalings, time_sync, traces, not args.no_published)
    content += [*profiled, *tables.setup(sweeps)]
    proposal.save(args.directory, scalings)
    path = page.write(args.directory, judged, content, curves.KEY if sweeps else "")
    for verdict in judged:
        print(f"{verdict.outcome.value + ':':10} {verdict.claim}. {verdict.evidence}")
    print(path)
    return 0
