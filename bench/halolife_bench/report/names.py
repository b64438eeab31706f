"""How sweeps and their points are called, in plots and tables alike."""

from typing import Any

from halolife_bench.figures import number, printable
from halolife_bench.records import LifePoint, Series, Sweep, SyncPoint
from halolife_bench.report.content import counted

PLATFORMS = {"ethernet": "Ethernet cluster", "fabric": "fast fabric"}
LAUNCHERS = {"local": "locally", "slurm": "under Slurm"}


def short(text: str, most: int = 32) -> str:
    """A user's text, cut to fit in a plot. Names of one family differ at their ends."""
    return printable(text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}")


def series(of: Series) -> str:
    if of.simulated:
        where = f"simulated {PLATFORMS.get(of.platform, short(of.platform))}"
    else:
        where = f"measured {LAUNCHERS.get(of.launcher, short(of.launcher))}"
    return f"{where} ({short(of.label)})" if of.label else where


def simulated(sweep: Sweep[Any, Any]) -> str:
    """The end of the title of a plot of this sweep alone."""
    return " (simulated)" if sweep.series.simulated else ""


def origin(sweep: Sweep[Any, Any]) -> str:
    """The small print of a plot of this sweep alone."""
    label = f"Sweep: {short(sweep.series.label)}. " if sweep.series.label else ""
    cluster = f"On a {series(sweep.series)}. " if sweep.series.simulated else label
    return cluster + provenance(sweep)


def provenance(*sweeps: Sweep[Any, Any]) -> str:
    """The small print of a plot of these sweeps."""
    runs = [run for sweep in sweeps for run in sweep.runs]
    cpus = ", ".join(sorted({run.machine.cpu for run in runs if not run.series.simulated}))
    hosts = ", ".join(sorted({run.machine.cpu for run in runs if run.series.simulated}))
    sentences = []
    if cpus:
        cores = max(run.cores for run in runs if not run.series.simulated)
        sentences.append(f"Measured on {cpus}, {counted(cores, 'core')}.")
    if hosts:
        host = "that CPU" if hosts == cpus else hosts
        sentences.append(f"Simulated by running the real program under SimGrid on {host}.")
    if any(run.too_short for run in runs):
        sentences.append("Some runs were too short to time well.")
    return " ".join(sentences)


def board(rows: float, cols: float, generations: float) -> str:
    return f"{rows:.0f} x {cols:.0f}, {counted(generations, 'generation')}"


def milliseconds(microseconds: float) -> str:
    return f"{microseconds / 1000:,.3f}".rstrip("0").rstrip(".") + " ms"


def point(of: LifePoint | SyncPoint) -> str:
    if isinstance(of, SyncPoint):
        parts = [
            counted(of.assets, "asset"),
            f"step {milliseconds(of.step_us)}",
            f"max delay {milliseconds(of.max_delay_us)}",
            short(of.work),
            of.cpu_limit and counted(of.cpu_limit, "core"),
        ]
    else:
        parts = [
            f"{counted(of.ranks, 'rank')} x {counted(of.threads, 'thread')}",
            of.asked_halo_depth and f"halo depth {of.asked_halo_depth}",
            of.asked_max_delay and f"max delay {of.asked_max_delay}",
            f"noise {number(100 * of.noise)}%" if of.noise else None,
        ]
    return ", ".join(str(part) for part in parts if part)
