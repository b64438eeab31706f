"""How sweeps, their points and their workloads are called, in plots and tables alike."""

import itertools
import re
from collections.abc import Collection, Iterable
from typing import Any

from halolife_bench import records, variants
from halolife_bench.figures import number, printable
from halolife_bench.records import LifePoint, LifeSweep, Sweep, SyncPoint
from halolife_bench.report.content import counted, grouped

AnySweep = Sweep[Any, Any]

PLATFORMS = {"ethernet": "Ethernet cluster", "fabric": "fast fabric"}
UNKNOWN = "unknown"
USUAL = LifePoint("workers", 1, 1, 1, 1, 1)


def short(text: str, most: int = 32) -> str:
    """A user's text, cut to fit in a plot. Names of one family differ at their ends."""
    return printable(text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}")


def joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def modelled(sweep: AnySweep) -> bool:
    return sweep.series.simulated and sweep.series.timing == "modelled"


def timing(sweep: AnySweep) -> str:
    """Of a simulation."""
    return f"{'modelled' if modelled(sweep) else 'measured'} timing"


def too_short(sweep: AnySweep) -> set[Any]:
    """The points with a run that was too short to time well. A model needs no timer."""
    return {r.point for r in sweep.runs if r.too_short and r.repeat and not modelled(sweep)}


def nodes_of(results: Iterable[object]) -> set[int]:
    """The numbers of nodes that these ran on. Empty unless every one of them tells."""
    found = {getattr(result, "nodes", 1) for result in results}  # sync runs as one process
    return found if all(found) else set()


def node_counts(sweep: AnySweep, points: Collection[Any] = ()) -> set[int]:
    """Of these good points, or of all."""
    timed = sweep.timed()
    return nodes_of(result for point in points or timed for result in timed[point])


def span(counts: Collection[int]) -> str:
    return " to ".join(f"{end:,}" for end in sorted({min(counts), max(counts)}))


def series(sweep: AnySweep, points: Collection[Any] = ()) -> str:
    """Where these points ran, or the whole sweep."""
    of, counts = sweep.series, node_counts(sweep, points)
    nodes = f"{span(counts)} node{'s' * (max(counts) > 1)}" if counts else ""
    if of.simulated:
        cluster = PLATFORMS.get(of.platform, f"cluster {short(of.platform)}")
        where = joined(f"simulated {cluster}", nodes, "" if modelled(sweep) else timing(sweep))
    else:
        where = f"measured on {nodes}" if nodes else "measured"
        if of.launcher == "slurm":
            where += " in Slurm jobs"
        elif any(re.match(r"(env (\S+=\S* )*)?srun ", run.command) for run in sweep.runs):
            where += " in a Slurm allocation"
    shares = (getattr(run.result, "computed_share", None) for run in sweep.runs)
    if any(share is not None and share < 0.9995 for share in shares):
        where += ", counting skipped cells"
    return f"{where} ({short(of.label)})" if of.label else where


def variants_of(sweep: LifeSweep) -> dict[LifePoint, str]:
    """A traced run is shorter than the others, which makes no variant."""
    named = variants.named(sweep.series.study, [run.point for run in sweep.runs if run.repeat])
    return {point: _in_words(name) for point, name in named.items()}


def _in_words(settings: str) -> str:
    """Spells out the settings that are stored in a short form."""

    def slow_ranks(found: re.Match[str]) -> str:
        pairs = re.findall(r"([\d-]+):(\d*\.?\d+)", found[0])
        return " and ".join(
            f"rank{'s' * ('-' in ranks)} {ranks} at {number(100 * float(speed))}% speed"
            for ranks, speed in pairs
        )

    settings = settings.replace("slow ranks none", "no slow rank")
    return re.sub(r"slow ranks [\d-]+:\d*\.?\d+(,[\d-]+:\d*\.?\d+)*", slow_ranks, settings)


def by_variant(sweep: LifeSweep, points: Iterable[LifePoint]) -> dict[str, list[LifePoint]]:
    named = variants_of(sweep)
    return grouped(points, lambda point: named.get(point, ""))


def slug(*texts: str, between: str = "-") -> str:
    """For a file's name."""
    return between.join(re.findall("[A-Za-z0-9]+", " ".join(texts)))[:60].strip(between)


def unused(name: str, taken: Iterable[str], between: str = "-") -> str:
    """The name, with a number if it is taken. Some file systems ignore the case."""
    lower = {other.lower() for other in taken}
    numbered = (f"{name}{between}{index}" for index in itertools.count(2))
    return next(n for n in itertools.chain([name], numbered) if n.lower() not in lower)


def simulated(sweep: AnySweep) -> str:
    """The end of the title of a plot of this sweep alone."""
    return " (simulated)" if sweep.series.simulated else ""


def small_print(sweep: LifeSweep, points: Collection[LifePoint]) -> str:
    """Of a plot of these points alone."""
    work = capital(workload(sweep.series.study, points))
    return f"{work}. " * bool(work) + origin(sweep, points)


def origin(sweep: AnySweep, points: Collection[Any] = ()) -> str:
    return f"{capital(series(sweep, points))}. {provenance(sweep)}"


def provenance(*sweeps: AnySweep) -> str:
    """What a reader must know of how these sweeps got their times."""
    kinds = {
        "CPU: {}.": [s for s in sweeps if not s.series.simulated],
        "The real program ran under SimGrid, with compute time modelled from a calibration.": [
            s for s in sweeps if modelled(s)
        ],
        "The real program ran under SimGrid, with compute time measured on {}.": [
            s for s in sweeps if s.series.simulated and not modelled(s)
        ],
    }
    sentences = [
        sentence.format(", ".join(sorted({run.machine.cpu for s in kind for run in s.runs})))
        for sentence, kind in kinds.items()
        if kind
    ]
    if devices := records.device_names(run for sweep in sweeps for run in sweep.runs):
        sentences.append(f"The {records.DEVICE_KERNEL} kernel ran on {printable(devices)}.")
    if silent := [sweep for sweep in sweeps if not node_counts(sweep)]:
        some = " for some runs" * (len(silent) < len(sweeps))
        sentences.append(f"The number of nodes is {UNKNOWN}{some}.")
    if any(map(too_short, sweeps)):
        sentences.append("Some runs were too short to time well.")
    return " ".join(sentences)


def board(rows: float, cols: float, generations: float) -> str:
    return f"{rows:.0f} x {cols:.0f}, {counted(generations, 'generation')}"


def workload(study: str, points: Iterable[LifePoint]) -> str:
    """What these points share: their board, and each setting that isn't the default."""
    first, *others = (variants.of(study, point) for point in points)
    shared = {name: value for name, value in first if all((name, value) in o for o in others)}
    parts = []
    if size := shared.pop("board", ""):
        parts.append(f"{size} cells{' per worker' * (study == 'weak')}")
    for name, noun in ("generations", "generation"), ("workers", "worker"):
        if count := shared.pop(name, ""):
            parts.append(counted(int(count), noun))
    usual = variants.of(study, USUAL)
    parts += [f"{k} {short(v, 60)}" for k, v in shared.items() if (k, v) not in usual]
    return _in_words(joined(*parts))


def milliseconds(microseconds: float) -> str:
    return f"{microseconds / 1000:,.3f}".rstrip("0").rstrip(".") + " ms"


def duration(seconds: float) -> str:
    return f"{number(1000 * seconds)} ms" if 0 < seconds < 0.1 else f"{number(seconds)} s"


def disturbance(point: LifePoint) -> str:
    if jitter := re.fullmatch(r"(\d*\.?\d+):(\d*\.?\d+)", point.jitter):
        share, factor = number(100 * float(jitter[1])), number(float(jitter[2]))
        return f"jitter: {share}% of the sweeps take {factor} times as long"
    if point.jitter:
        return f"jitter {short(point.jitter)}"
    return f"a worker held up {number(100 * point.noise)}% of the time" if point.noise else "quiet"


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
            f"jitter {short(of.jitter)}" if of.jitter else None,
            f"noise {number(100 * of.noise)}%" if of.noise and not of.jitter else None,
        ]
    return ", ".join(str(part) for part in parts if part)
