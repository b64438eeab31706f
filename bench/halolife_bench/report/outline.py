"""The sections that sweeps and traces give, in the order of the page."""

from collections.abc import Sequence

from halolife_bench.records import LifeSweep, SyncSweep
from halolife_bench.report import scaling, sync, tables, trace_plots, tuning
from halolife_bench.report.content import Section, grouped
from halolife_bench.report.traces import Trace


def sections(
    life: Sequence[LifeSweep], time_sync: Sequence[SyncSweep], traces: Sequence[Trace]
) -> list[Section]:
    studies = grouped(life, lambda sweep: sweep.series.study)
    found = [*tables.failures([*life, *time_sync]), *scaling.overview(life)]
    found += [scaling.section(study, life) for study in ("strong", "weak") if study in studies]
    if "hybrid" in studies:
        found.append(tuning.hybrid_section(studies["hybrid"]))
    if "delay" in studies:
        found.append(tuning.delay_section(studies["delay"]))
    if time_sync:
        found += [sync.section(time_sync), sync.published_section()]
    if traces:
        found.append(trace_plots.section(traces))
    return found
