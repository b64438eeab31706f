"""The joules of a sweep's points, for its summary and its table of numbers."""

import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from halolife_bench.content import grouped
from halolife_bench.figures import number
from halolife_bench.records import AnyRun, LifeResult

UNRECORDED = "an earlier release made the run"


def figure(repeats: Sequence[AnyRun]) -> str:
    joules, per_joule = _medians(repeats)
    rate = f", {number(per_joule / 1e6)} million updates/J" if per_joule else ""
    return f"{number(joules)} J{rate}" if joules else ""


def footnote(runs: Iterable[AnyRun]) -> str:
    """For a summary. Only where Slurm ran the steps would anyone look for joules."""
    notes = _notes(run for run in runs if run.result and run.energy.job_step)
    return f"Joules: {notes}." if notes else ""


def columns(runs: Iterable[AnyRun]) -> tuple[dict[Any, dict[str, str]], str]:
    """Each point's cells and a caption. A table from before these columns gets neither."""
    timed = [run for run in runs if run.result and not run.trace]
    if not any(run.energy.energy_note for run in timed):
        return {}, ""
    one_cause = len({run.energy.energy_note for run in timed}) == 1
    cells = {}
    for point, repeats in grouped(timed, lambda run: run.point).items():
        joules, per_joule = _medians(repeats)
        cells[point] = {"Joules": number(joules) if joules else "-"}
        if isinstance(repeats[0].result, LifeResult):
            cells[point]["Million updates/J"] = number(per_joule / 1e6) if per_joule else "-"
        if not one_cause:
            cells[point]["Without joules"] = _lacking(repeats)
    if covers := _notes(run for run in timed if run.energy.joules):
        return cells, f"Joules are medians from Slurm's accounting. They cover {covers}."
    return cells, f"No joules: {_notes(timed)}." if one_cause else ""


def _medians(repeats: Sequence[AnyRun]) -> list[float | None]:
    both = [run.energy.joules for run in repeats], [run.energy.updates_per_joule for run in repeats]
    return [statistics.median(filter(None, values)) if any(values) else None for values in both]


def _lacking(repeats: Sequence[AnyRun]) -> str:
    lacking = [run for run in repeats if not run.energy.joules]
    share = f"{len(lacking)} of {len(repeats)} runs: " * (0 < len(lacking) < len(repeats))
    return share + _notes(lacking)


def _notes(runs: Iterable[AnyRun]) -> str:
    return "; ".join(dict.fromkeys(run.energy.energy_note or UNRECORDED for run in runs))
