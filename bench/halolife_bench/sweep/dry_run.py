"""--dry-run: the commands or scripts that a sweep would run, and what they would cost."""

import shlex
import statistics
from collections import defaultdict

from halolife_bench import values
from halolife_bench.content import grouped
from halolife_bench.errors import BenchError, notify
from halolife_bench.launch import slurm, srun
from halolife_bench.launch.request import Request, place
from halolife_bench.launch.srun import Allocation
from halolife_bench.life.study import PUBLISHED_CORES
from halolife_bench.records import Point
from halolife_bench.settings import Settings
from halolife_bench.sweep import batch, measure, nodes
from halolife_bench.sweep.store import Store

LAUNCH_SECONDS = 2  # for srun and MPI to start a run


def show(store: Store, launchers: measure.Launchers, allocation: srun.Allocation | None) -> None:
    if store.settings.launcher == "slurm":
        scripts = batch.scripts(store, launchers).values()
        print(*(script.text for script in scripts), sep="\n", end="", flush=True)
    else:
        for task in store.warmups() + store.tasks:
            print(shlex.join(measure.command(store, launchers, task)), flush=True)
    _tell_cost(store, allocation)


def _estimates(store: Store, points: set[Point]) -> dict[Point, tuple[float, str]]:
    """The seconds of a run of each point, and what that figure rests on."""
    runs, found = store.runs, {}
    real = [run for run in runs if run.result and not run.series.simulated]
    measured = grouped(real, lambda run: run.point.identity())
    for point in points:
        if results := [run.result for run in measured.get(point.identity(), []) if run.result]:
            times = [getattr(result, "total_s", result.seconds) for result in results]
            found[point] = statistics.median(times), "the table's runs of the same points"
        else:
            found[point] = store.study.estimate(store.settings, runs, point)
    return found


def _nodes(job: Request) -> int:
    return place(job, nodes.USUAL_GPUS if job.gpus else PUBLISHED_CORES).nodes


def _gpus(settings: Settings, allocation: Allocation | None, job: Request) -> int:
    """The GPUs that a job holds while it runs, which are the ones that a site bills."""
    if allocation and any(allocation.node_gpus):
        return sum(allocation.node_gpus)
    if not job.gpus:
        return 0
    if settings.launcher != "slurm":
        held = len(allocation.node_cpus) if allocation else 1
        return min(job.ranks, held * settings.gpus_per_node)
    whole_nodes = _nodes(job) * (settings.gpus_per_node or nodes.USUAL_GPUS)
    return job.ranks if settings.shared else max(job.ranks, whole_nodes)


def _hours(seconds: float) -> str:
    return f"{seconds / 3600:,.0f}" if seconds >= 36_000 else f"{seconds / 3600:.2g}"


def _tell_cost(store: Store, allocation: Allocation | None) -> None:
    """Prints the cost on standard error, since the output is commands or scripts."""
    try:
        store.resume()
    except BenchError as error:
        notify(f"this would be refused, since {error}")
        return
    settings, pending = store.settings, store.pending()
    if done := len(store.tasks) - len(pending):
        notify(f"{done} of these runs are in {store.table} already, and wouldn't run again")
    if not pending:
        return
    jobs: dict[Request, float] = defaultdict(float)
    estimates = _estimates(store, {task.point for task in pending})
    for task in (tasks := store.warmups() + pending):
        jobs[batch.job_size(settings, task.point)] += LAUNCH_SECONDS + estimates[task.point][0]
    bases = [
        *sorted({basis for _, basis in estimates.values()}),
        f"{LAUNCH_SECONDS} s to start each run",
    ]
    if settings.launcher == "slurm":
        cost = sum(seconds * _nodes(job) for job, seconds in jobs.items())
        time = f"{len(jobs)} jobs, the longest of about {values.show_duration(max(jobs.values()))}"
        if any(job.nodes is None and job.ranks > 1 and not job.gpus for job in jobs):
            bases.append(f"nodes of {PUBLISHED_CORES} cores (see --cores-per-node)")
        if any(job.nodes is None and job.gpus for job in jobs):
            bases.append(f"nodes of {nodes.USUAL_GPUS} GPUs (see --gpus-per-node)")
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
