"""halolife-bench report: the plots, tables and verdicts of all that a directory holds."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from halolife_bench import storage
from halolife_bench.catalog import OF_COMMANDS, STUDIES
from halolife_bench.content import Section, Verdict, grouped, listed
from halolife_bench.ensemble import sections as ensemble
from halolife_bench.ensemble import sources as ensemble_sources
from halolife_bench.ensemble.reader import Kind
from halolife_bench.errors import BenchError, notify
from halolife_bench.life.study import LifeStudy
from halolife_bench.presentation import curves, tables
from halolife_bench.report import (
    other_files,
    page,
    profiles,
    screens,
    sources,
    timeline_plots,
    trace_plots,
    verdicts,
)
from halolife_bench.report.traces import ENDING, Trace
from halolife_bench.scaling import diagnosis, efficiency, exports, factor_table, proposal
from halolife_bench.scaling import sections as scaling
from halolife_bench.scaling.efficiency import Curve
from halolife_bench.scaling.study import AnyScaling, ScalingStudy
from halolife_bench.study import AnyStudy, AnySweep
from halolife_bench.user_table import headings, reader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        metavar="DIR",
        type=Path,
        help="with sweeps, ensembles, traces, timelines or a profile; or one table of an "
        "ensemble, or of your own cores and seconds",
    )
    parser.add_argument(
        "--scaling",
        choices=list(OF_COMMANDS),
        help="what your own tables of times show (default: as their names say, or the first)",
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
    root, found = args.directory, ensemble_sources.tables(args.directory)
    if root.is_file():
        return _write(root.parent, args, *_of_file(root, found, args.scaling))
    sweeps = storage.load(root, found)
    traces = [trace for sweep in _life_last(sweeps) for trace in sources.traces_of(sweep)]
    traces += sources.other_traces(root, sweeps, args.max_delay)
    further = timeline_plots.section(sources.timeline_groups(root, sweeps))
    further += [ensemble.section(each, root) for each in ensemble_sources.load(found)]
    further += profiles.sections(root) + screens.sections(root)
    used = [*found, *(s.path for s in sweeps), *(t.signals.path for t in traces if t.signals)]
    typed, ignored = other_files.load(root, used, args.scaling)
    if not (sweeps or typed or traces or further):
        raise BenchError(
            f"{root}: holds no results, such as strong-local.csv, a table of cores and seconds or "
            f"one of halolife ensemble, no timeline, and no traces, such as asset-0{ENDING}"
            + f"; it ignored {listed(list(ignored.values()), other_files.MOST_NOTICES)}"
            * bool(ignored)
        )
    other_files.tell(ignored)
    return _write(root, args, sweeps + typed, further + other_files.sections(root, ignored), traces)


def _of_file(
    path: Path, found: dict[Path, Kind], study: str | None
) -> tuple[list[AnySweep], list[Section]]:
    sweeps: list[AnySweep]
    if found:
        ensembles = ensemble_sources.load(found)
        sweeps, further = [], [ensemble.section(each, path.parent) for each in ensembles]
    elif path.suffix.lower() == ".json":
        sweeps, further = [], timeline_plots.section(sources.timeline_file(path, path.parent))
    elif path.suffix.lower() in other_files.WORKBOOKS:
        raise BenchError(f"{path}: a workbook: save its sheet as CSV")
    elif storage.is_table(path):
        raise BenchError(f"{path}: a sweep's table: give a directory")
    else:
        try:
            headings.find(path)
        except BenchError as error:
            raise BenchError(f"{error}: name them so, or give a directory") from None
        sweeps, further = reader.read(path, study), []
    if not (sweeps or further):
        raise BenchError(f"{path}: holds no results: give a directory")
    return sweeps, further


def _write(
    root: Path,
    args: argparse.Namespace,
    sweeps: Sequence[AnySweep],
    further: Sequence[Section],
    traces: Sequence[Trace] = (),
) -> int:
    if args.scaling and all(sweep.series.launcher for sweep in sweeps):
        notify("--scaling is for a table of your own times, and there is none")
    scalings = efficiency.curves_of(sweeps, args.baseline)
    judged = judge(sweeps, scalings, traces)
    content = sections(sweeps, scalings, traces, not args.no_published)
    content += [*further, *tables.setup(_life_last(sweeps))]
    causes = [factor_table.export(curve) for curve in scalings if len(curve.points) > 1]
    exports.save(root, [*map(proposal.export, scalings), *causes])
    path = page.write(root, judged, content, curves.KEY if sweeps else "")
    for verdict in judged:
        print(f"{verdict.outcome.value + ':':10} {verdict.claim}. {verdict.evidence}")
    for curve in filter(Curve.beyond_baseline, scalings):
        print(f"{'cause:':10} {curve.study.title}, {curve.name}. {diagnosis.sentence(curve)}")
    print(path)
    return 0


def _life_last(sweeps: Sequence[AnySweep]) -> list[AnySweep]:
    return sorted(sweeps, key=lambda sweep: sweep.study.command, reverse=True)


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
    order = sorted(found, key=lambda study: list(STUDIES).index(study.name))
    return {study: found[study] for study in order}


def _of_scaling(studies: Iterable[AnyStudy]) -> list[AnyScaling]:
    """One form of each study, whichever programs it ran."""
    return list({s.name: s for s in studies if isinstance(s, ScalingStudy)}.values())
