"""halolife-bench report: the plots, tables and verdicts of all that a directory holds."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from halolife_bench import storage
from halolife_bench.catalog import STUDIES
from halolife_bench.content import Section, Verdict, grouped
from halolife_bench.ensemble import sections as ensemble
from halolife_bench.ensemble import sources as ensemble_sources
from halolife_bench.ensemble.reader import Kind
from halolife_bench.errors import BenchError
from halolife_bench.life.study import LifeStudy
from halolife_bench.presentation import curves, tables
from halolife_bench.report import page, profiles, sources, trace_plots, verdicts
from halolife_bench.report.traces import ENDING, Trace
from halolife_bench.scaling import efficiency, proposal
from halolife_bench.scaling import sections as scaling
from halolife_bench.scaling.efficiency import Curve
from halolife_bench.scaling.study import ScalingStudy
from halolife_bench.study import AnyStudy, AnySweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        metavar="DIR",
        type=Path,
        help="with sweeps, ensembles, traces or a profile; or one table of an ensemble",
    )
    parser.add_argument(
        "--baseline",
        type=efficiency.parse_baseline,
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
    found = ensemble_sources.tables(args.directory)
    if args.directory.is_file():
        return _report_on_table(args.directory, found)
    sweeps = storage.load(args.directory, found)
    life_last = sorted(sweeps, key=lambda sweep: sweep.study.command, reverse=True)
    traces = [trace for sweep in life_last for trace in sources.traces_of(sweep)]
    traces += sources.other_traces(args.directory, sweeps, args.max_delay)
    profiled = profiles.sections(args.directory)
    ensembles = [ensemble.section(each, args.directory) for each in ensemble_sources.load(found)]
    if not (sweeps or traces or profiled or ensembles):
        raise BenchError(
            f"{args.directory}: holds no results, such as strong-local.csv or a table of halolife "
            f"ensemble, and no traces, such as asset-0{ENDING}"
        )
    scalings = efficiency.curves_of(sweeps, args.baseline)
    judged = judge(sweeps, scalings, traces)
    content = sections(sweeps, scalings, traces, not args.no_published)
    content += [*ensembles, *profiled, *tables.setup(life_last)]
    proposal.save(args.directory, scalings)
    path = page.write(args.directory, judged, content, curves.KEY if sweeps else "")
    for verdict in judged:
        print(f"{verdict.outcome.value + ':':10} {verdict.claim}. {verdict.evidence}")
    print(path)
    return 0


def _report_on_table(path: Path, found: dict[Path, Kind]) -> int:
    if not (ensembles := ensemble_sources.load(found)):
        raise BenchError(f"{path}: holds no results of halolife ensemble: give a directory")
    print(page.write(path.parent, [], [ensemble.section(ensembles[0], path.parent)], ""))
    return 0


def sections(
    sweeps: Sequence[AnySweep], curves: Sequence[Curve], traces: Sequence[Trace], published: bool
) -> list[Section]:
    studies = _by_study(sweeps)
    found = tables.failures(sweeps)
    found += scaling.sections(_of_scaling(studies), curves, published)
    for study, own in studies.items():
        if not isinstance(study, ScalingStudy):
            plots = [plot for sweep in own for plot in study.plots(sweep)]
            numbers = list(map(tables.numbers, own))
            found.append(Section(study.title, study.introduction, plots, numbers))
        found += study.published_sections(own) if published else []
    return found + ([trace_plots.section(traces)] if traces else [])


def judge(
    sweeps: Sequence[AnySweep], curves: Sequence[Curve], traces: Sequence[Trace]
) -> list[Verdict]:
    """Only the claims that these sweeps and traces have a bearing on."""
    studies = _by_study(sweeps)
    found = [verdicts.digests(sweeps)] if any(isinstance(s, LifeStudy) for s in studies) else []
    found += [efficiency.verdict(study, curves) for study in _of_scaling(studies)]
    if traces or any(study.tracing for study in studies):
        found.append(verdicts.every_row(sweeps, traces))
    for study in reversed(studies):  # the bound's own claims come before those that rest on it
        found += study.verdicts(studies[study])
    return found


def _by_study(sweeps: Sequence[AnySweep]) -> dict[AnyStudy, list[AnySweep]]:
    found = grouped(sweeps, lambda sweep: sweep.study)
    return {study: found[study] for study in STUDIES.values() if study in found}


def _of_scaling(studies: Iterable[AnyStudy]) -> list[ScalingStudy]:
    return [study for study in studies if isinstance(study, ScalingStudy)]
