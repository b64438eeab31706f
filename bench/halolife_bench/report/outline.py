"""The sections that sweeps and traces give, in the order of the page."""

from collections.abc import Sequence

from halolife_bench.records import LifeSweep, SyncSweep
from halolife_bench.report import delay, hybrid, published, scaling, size, sync, tables, trace_plots
from halolife_bench.report.content import Section, grouped
from halolife_bench.report.efficiency import Curve
from halolife_bench.report.traces import Trace

SECTIONS = {"size": size.section, "hybrid": hybrid.section, "delay": delay.section}


def sections(
    life: Sequence[LifeSweep],
    scalings: Sequence[Curve],
    time_sync: Sequence[SyncSweep],
    traces: Sequence[Trace],
    with_published: bool = True,
) -> list[Section]:
    studies = grouped(life, lambda sweep: sweep.series.study)
    found = [*tables.failures([*life, *time_sync]), *scaling.sections(scalings, with_published)]
    found += [section(studies[study]) for study, section in SECTIONS.items() if study in studies]
    if time_sync:
        found.append(sync.section(time_sync))
    points = [point for sweep in time_sync for point in sweep.timed()]
    if with_published and any(map(published.is_sync_workload, points)):
        found.append(sync.published_section())
    if traces:
        found.append(trace_plots.section(traces))
    return found
