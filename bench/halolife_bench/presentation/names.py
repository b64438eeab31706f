"""The words for sweeps and their variants, in plots and tables alike."""

import itertools
import re
from collections.abc import Collection, Iterable
from typing import Any

from halolife_bench import records
from halolife_bench.content import counted, grouped
from halolife_bench.figures import number, printable
from halolife_bench.presentation import busy
from halolife_bench.records import P, ParallelPoint, R
from halolife_bench.study import AnySweep, Sweep

PLATFORMS = {"ethernet": "Ethernet cluster", "fabric": "fast fabric"}
UNKNOWN = "unknown"
ASKED_THREADS = re.compile(r"(^|, )threads \d+(?=,|$)")  # a point may have had fewer


def short(text: str, most: int = 32) -> str:
    """A user's text, cut to fit in a plot. The middle goes, as similar names differ at the ends."""
    return printable(text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}")


def joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def place(point: ParallelPoint) -> str:
    nodes = f"nodes {point.asked_nodes}" if point.asked_nodes else ""
    return joined(nodes, f"ranks {point.ranks}", f"threads {point.threads}")


def layout(point: ParallelPoint) -> str:
    if not point.tells_ranks:
        return counted(point.workers, point.unit)
    return f"{counted(point.ranks, 'rank')} x {counted(point.threads, 'thread')}"


def modelled(sweep: AnySweep) -> bool:
    return sweep.series.simulated and sweep.series.timing == "modelled"


def timing(sweep: AnySweep) -> str:
    """How a simulation got its compute time."""
    return f"{'modelled' if modelled(sweep) else 'measured'} timing"


def too_short(sweep: AnySweep) -> set[Any]:
    """The points with a run, their own or shared, too short to time well. A model has no timer."""
    found = {run.point for run in sweep.pooled_runs if run.too_short and run.repeat}
    return set() if modelled(sweep) else sweep.with_alike(found)


def nodes_of(results: Iterable[object]) -> set[int]:
    """The numbers of nodes that these ran on. It is empty if any result lacks one."""
    found = {getattr(result, "nodes", 1) for result in results}  # a run without MPI has one node
    return found if all(found) else set()


def node_counts(sweep: AnySweep, points: Collection[Any] = ()) -> set[int]:
    """The numbers of nodes that these good points ran on, or all points if none is given."""
    timed = sweep.timed()
    return nodes_of(result for point in points or timed for result in timed[point])


def span(counts: Collection[int]) -> str:
    ends = sorted({min(counts), max(counts)}) if counts else []
    return " to ".join(f"{end:,}" for end in ends) or UNKNOWN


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
    label = of.label or sweep.study.subject(points or sweep.timed())
    return f"{where} ({short(label)})" if label else where


def variants_of(sweep: Sweep[P, R]) -> dict[P, str]:
    """Traced runs are left out, since their shorter length would count as a variant."""
    named = sweep.study.variants(run.point for run in sweep.runs if run.repeat)
    return {point: in_words(name) for point, name in named.items()}


def as_run(sweep: Sweep[P, R], points: Iterable[P], always_layout: bool = True) -> dict[P, str]:
    """One of each group of these points that ran alike, with a name that says what ran."""
    named = variants_of(sweep)
    groups = grouped(points, sweep.first_alike.__getitem__).values()
    layouts = always_layout or any(ASKED_THREADS.search(name) for name in named.values())
    found = {}
    for group in groups:
        variants = (ASKED_THREADS.sub("", named.get(p, "")).removeprefix(", ") for p in group)
        either = " or ".join(dict.fromkeys(filter(None, variants)))
        found[group[0]] = joined(sweep.study.label(group[0]) * layouts, either)
    return found


def in_words(settings: str) -> str:
    """Spells out the settings that are stored in a short form."""

    def slow_ranks(found: re.Match[str]) -> str:
        pairs = re.findall(r"([\d-]+):(\d*\.?\d+)", found[0])
        return " and ".join(
            f"rank{'s' * ('-' in ranks)} {ranks} at {number(100 * float(speed))}% speed"
            for ranks, speed in pairs
        )

    settings = settings.replace("slow ranks none", "no slow rank")
    return re.sub(r"slow ranks [\d-]+:\d*\.?\d+(,[\d-]+:\d*\.?\d+)*", slow_ranks, settings)


def by_variant(sweep: Sweep[P, R], points: Iterable[P]) -> dict[str, list[P]]:
    named = variants_of(sweep)
    return grouped(points, lambda point: named.get(point, ""))


def slug(*texts: str, between: str = "-") -> str:
    """Makes the texts fit for a file's name."""
    return between.join(re.findall("[A-Za-z0-9]+", " ".join(texts)))[:60].strip(between)


def unused(name: str, taken: Iterable[str], between: str = "-") -> str:
    """The name, with a number if it is taken. Some file systems ignore the case."""
    lower = {other.lower() for other in taken}
    numbered = (f"{name}{between}{index}" for index in itertools.count(2))
    return next(n for n in itertools.chain([name], numbered) if n.lower() not in lower)


def simulated(sweep: AnySweep) -> str:
    """The end of the title of a plot of this sweep alone."""
    return " (simulated)" if sweep.series.simulated else ""


def origin(sweep: AnySweep, points: Collection[Any] = ()) -> str:
    return f"{capital(series(sweep, points))}. {provenance(sweep)}"


def provenance(*sweeps: AnySweep) -> str:
    """What a reader must know of how these sweeps got their times."""
    kinds = {
        "CPU: {}.": [s for s in sweeps if s.series.launcher and not s.series.simulated],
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
    if typed := [short(s.path.name, 80) for s in sweeps if not s.series.launcher]:
        sentences.append(f"Times from {', '.join(typed)}.")
    if devices := records.device_names(run for sweep in sweeps for run in sweep.runs):
        sentences.append(f"The {records.DEVICE_KERNEL} kernel ran on {printable(devices)}.")
    if silent := [sweep for sweep in sweeps if sweep.series.launcher and not node_counts(sweep)]:
        some = " for some runs" * (len(silent) < len(sweeps))
        sentences.append(f"The number of nodes is {UNKNOWN}{some}.")
    if any(map(too_short, sweeps)):
        sentences.append("Some runs were too short to time well.")
    if any(map(busy.of, sweeps)):
        sentences.append(f"At some points, {busy.BUSY}.")
    return " ".join(sentences)


def milliseconds(microseconds: float) -> str:
    return f"{microseconds / 1000:,.3f}".rstrip("0").rstrip(".") + " ms"


def duration(seconds: float) -> str:
    return f"{number(1000 * seconds)} ms" if 0 < seconds < 0.1 else f"{number(seconds)} s"
