"""A run's cells of energy: left open when it starts, and filled in from Slurm's accounting."""

from collections.abc import Iterable
from dataclasses import replace

from halolife_bench.launch import accounting
from halolife_bench.records import AnyRun, Energy, LifeResult, Series

OPEN = "not known yet"  # a note that begins so is asked for again


def metered(series: Series, words: list[str]) -> tuple[list[str], Energy]:
    """The command to start in place of these words, and the run's cells for now."""
    if series.simulated:
        return words, Energy(energy_note="a simulation has no meter")
    if words[0] != "srun":
        return words, Energy(energy_note="only runs that Slurm's srun starts are metered")
    words, step = accounting.named(words)
    return words, Energy(energy_note=OPEN, job_step=step)


def filled(runs: Iterable[AnyRun]) -> list[AnyRun]:
    """Those of the runs whose cells were open, with what accounting says now."""
    waiting = _open(runs)
    readings = accounting.read({run.energy.job_step for run in waiting})
    return [_with(run, readings[run.energy.job_step]) for run in waiting]


def notice(runs: Iterable[AnyRun]) -> str:
    return f"some joules are {OPEN}; the same command asks for them again" if _open(runs) else ""


def _open(runs: Iterable[AnyRun]) -> list[AnyRun]:
    return [run for run in runs if run.result and run.energy.energy_note.startswith(OPEN)]


def _with(run: AnyRun, reading: accounting.Reading) -> AnyRun:
    per_joule = None
    if reading.joules and isinstance(run.result, LifeResult):
        per_joule = run.result.cell_updates_per_second * run.result.evolve_s / reading.joules
    note = reading.note if reading.final else f"{OPEN}: {reading.note}"
    return replace(run, energy=Energy(reading.joules, per_joule, note, run.energy.job_step))
