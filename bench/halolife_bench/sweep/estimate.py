"""What a sweep would cost, for --dry-run."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass

from halolife_bench import program, values
from halolife_bench.errors import BenchError, notify
from halolife_bench.launch import slurm
from halolife_bench.launch.request import Request, place
from halolife_bench.launch.srun import Allocation
from halolife_bench.records import LifePoint, LifeResult, SyncPoint
from halolife_bench.sweep import batch, gpus, measure
from halolife_bench.sweep.defaults import PUBLISHED_CORES
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.store import Store
from halolife_bench.sweep.tasks import Point, identity

LAUNCH_SECONDS = 2  # for srun and MPI to start a run
PROBE_SIDE, PROBE_GENERATIONS = 4096, 64
# A login node has no GPU to try, and a short run would mostly time its start.
GPU_UPDATES_PER_SECOND = 2e12


@dataclass(frozen=True)
class Pace:
    """The seconds of one worker."""

    update: float
    cell: float  # for all but the generations, such as filling the board


class Estimator:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.measured: dict[Point, list[float]] = {}
        for run in store.runs:
            if run.result and not run.series.simulated:
                whole = getattr(run.result, "total_s", measure.seconds(run.result))
                self.measured.setdefault(identity(run.point), []).append(whole)
        self.paces: dict[tuple[str, str, str], Pace] = {}
        self.bases: set[str] = set()

    def seconds(self, point: Point) -> float:
        if times := self.measured.get(identity(point)):
            self.bases.add("the table's runs of the same points")
            return LAUNCH_SECONDS + statistics.median(times)
        if isinstance(point, SyncPoint):
            self.bases.add("the mean work of a step")
            return LAUNCH_SECONDS + _sync_seconds(point, self.store.settings.cores[0])
        kind = point.program, point.asked_kernel, point.rule
        if kind not in self.paces:
            self.paces[kind] = self._pace_in_table(point) or self._probe(point)
        pace = self.paces[kind]
        workers = 1 if self.store.settings.series.simulated else point.workers
        work = point.rows * point.cols * (pace.cell + pace.update * point.generations)
        return LAUNCH_SECONDS + work / workers / (1 - point.noise)

    def _pace_in_table(self, point: LifePoint) -> Pace | None:
        """That of the like run with the most workers, which has lost the most to the others."""
        like = [
            (run.point, run.result)
            for run in self.store.runs
            if isinstance(run.result, LifeResult)
            and not (run.oversubscribed or run.series.simulated or run.too_short)
            and (run.point.program, run.point.rule) == (point.program, point.rule)
            and run.point.asked_kernel == point.asked_kernel
        ]
        if not like:
            return None
        self.bases.add("the rate of a worker in the table's largest run, with perfect scaling")
        other, result = max(like, key=lambda pair: pair[0].workers)
        cells = other.rows * other.cols / other.workers
        rest = max(0, result.total_s - result.evolve_s)
        return Pace(result.evolve_s / cells / other.generations, rest / cells)

    def _probe(self, point: LifePoint) -> Pace:
        halolife = self.store.settings.builds[point.program].path
        words = [halolife, "run", *map(str, [PROBE_SIDE, PROBE_SIDE, PROBE_GENERATIONS])]
        words += ["--rule", point.rule, "--threads=1", "--json"]
        try:
            kernel = "auto" if point.on_gpus else point.asked_kernel or "auto"
            found = program.result([*words, f"--kernel={kernel}"])
        except program.CommandError:  # a login node may lack the kernel
            found = program.result(words)
        seconds, cells = found["seconds"], PROBE_SIDE**2
        rest = seconds["start"] + seconds["digest"]
        if point.on_gpus:
            rate = f"{GPU_UPDATES_PER_SECOND / 1e9:,.0f} Gcell/s"
            self.bases.add(f"a guess of {rate} for each GPU, with perfect scaling")
            return Pace(1 / GPU_UPDATES_PER_SECOND, rest / cells)
        scaling = "" if self.store.settings.series.simulated else ", with perfect scaling"
        self.bases.add(f"the rate of one core here in a short run{scaling}")
        return Pace(seconds["evolve"] / cells / PROBE_GENERATIONS, rest / cells)


def _sync_seconds(point: SyncPoint, cores: int) -> float:
    step = 0 if point.work == "none" else values.time(point.work.rpartition(":")[2]) / 1e6
    turns = math.ceil(point.assets / (point.cpu_limit or cores)) if "busy" in point.work else 1
    return point.duration_us / point.step_us * step * turns


def _nodes(job: Request) -> int:
    return place(job, gpus.USUAL_NODE if job.gpus else PUBLISHED_CORES).nodes


def _gpus(settings: Settings, allocation: Allocation | None, job: Request) -> int:
    """Those that are held while it runs, which are the ones that a site bills."""
    if allocation and any(allocation.node_gpus):
        return sum(allocation.node_gpus)
    if not job.gpus:
        return 0
    if settings.launcher != "slurm":
        nodes = len(allocation.node_cpus) if allocation else 1
        return min(job.ranks, nodes * settings.gpus_per_node)
    whole_nodes = _nodes(job) * (settings.gpus_per_node or gpus.USUAL_NODE)
    return job.ranks if settings.shared else max(job.ranks, whole_nodes)


def _hours(seconds: float) -> str:
    return f"{seconds / 3600:,.0f}" if seconds >= 36_000 else f"{seconds / 3600:.2g}"


def tell(store: Store, allocation: Allocation | None) -> None:
    """On standard error, so that the output stays commands or scripts."""
    try:
        store.resume()
    except BenchError as error:
        notify(f"this would be refused, since {error}")
        return
    settings, estimator, pending = store.settings, Estimator(store), store.pending()
    if done := len(store.tasks) - len(pending):
        notify(f"{done} of these runs are in {store.table} already, and wouldn't run again")
    if not pending:
        return
    jobs: dict[Request, float] = defaultdict(float)
    for task in (tasks := store.warmups() + pending):
        jobs[batch.job_size(settings, task.point)] += estimator.seconds(task.point)
    bases = [*sorted(estimator.bases), f"{LAUNCH_SECONDS} s to start each run"]
    if settings.launcher == "slurm":
        cost = sum(seconds * _nodes(job) for job, seconds in jobs.items())
        time = f"{len(jobs)} jobs, the longest of about {values.show_duration(max(jobs.values()))}"
        if any(job.nodes is None and job.ranks > 1 and not job.gpus for job in jobs):
            bases.append(f"nodes of {PUBLISHED_CORES} cores (see --cores-per-node)")
        if any(job.nodes is None and job.gpus for job in jobs):
            bases.append(f"nodes of {gpus.USUAL_NODE} GPUs (see --gpus-per-node)")
        if not settings.shared and any(job.gpus for job in jobs):
            bases.append("all GPUs of a job's nodes, used or not (see --shared)")
    else:
        cost = sum(jobs.values()) * (len(allocation.node_cpus) if allocation else 1)
        time = f"about {values.show_duration(sum(jobs.values()))}"
    hours = f"{_hours(cost)} node-hours"
    if held := sum(seconds * _gpus(settings, allocation, job) for job, seconds in jobs.items()):
        hours += f" and {_hours(held)} GPU-hours"
    notify(f"{len(tasks)} runs in {time}: about {hours}")
    notify(f"that is an estimate from {'; '.join(bases)}")
    too_long = max(jobs.values()) > 60 * int(slurm.DEFAULT_MINUTES)
    if settings.launcher == "slurm" and too_long and not settings.time:
        notify(f"a job has {slurm.DEFAULT_MINUTES} minutes by default: give --time")
