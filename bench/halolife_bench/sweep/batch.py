"""A sweep's job scripts: one for each shape of run, then one that builds the report."""

import dataclasses
import shlex
import sys
from pathlib import Path

import halolife_bench
from halolife_bench.errors import BenchError
from halolife_bench.launch import slurm
from halolife_bench.launch.request import Request, place
from halolife_bench.launch.slurm import Script
from halolife_bench.records import Point
from halolife_bench.settings import Settings
from halolife_bench.sweep import measure
from halolife_bench.sweep.store import Store

REPORT = "report"
# A job sets PYTHONPATH to find this package, and hands the runs the value that it had before.
USERS_PYTHONPATH = "HALOLIFE_USERS_PYTHONPATH"


def scripts(store: Store, launchers: measure.Launchers) -> dict[str, Script]:
    """Each job's name and script, for the pending runs. The last is the report's."""
    if not str(store.out).isprintable() or "\\" in str(store.out):
        raise BenchError("Slurm can't write its logs to a path with a backslash or a line break")
    numbers = {task: number for number, task in enumerate(store.tasks)}
    runs: dict[Request, list[str]] = {}
    for action, tasks in ("warm", store.warmups()), ("record", store.pending()):
        for task in tasks:
            words = shlex.join(measure.command(store, launchers, task))
            line = f"job {action} {numbers[task]} {words}"
            runs.setdefault(job_size(store.settings, task.point), []).append(line)
    found = {
        job_name(size): _script(store, job_name(size), size, lines) for size, lines in runs.items()
    }
    found[REPORT] = _script(store, REPORT, None, ["job finish"])
    return found


def job_size(settings: Settings, point: Point) -> Request:
    """Variants of --threads that fill the same nodes share a job, so that they compare fairly."""
    size = measure.size(settings, point)
    if len(settings.threads) > 1 and not size.gpus and size.nodes and size.ranks % size.nodes == 0:
        cores = Request(size.ranks * size.cpus, 1)
        if place(cores, settings.cores_per_node).nodes == size.nodes:
            return dataclasses.replace(cores, nodes=size.nodes)
    return size


def job_name(request: Request) -> str:
    return f"{request.ranks}x{'gpu' if request.gpus else request.cpus}"


def _script(store: Store, name: str, size: Request | None, lines: list[str]) -> Script:
    settings = store.settings
    packages = Path(halolife_bench.__file__).parent.parent
    helper = shlex.join(
        [
            *(sys.executable, "-m", "halolife_bench.sweep.job"),
            *(str(store.directory), settings.builds[settings.programs[0]].path),
        ]
    )
    # Python would import from the working directory, which may hold the user's own modules.
    start = f'env -C / {USERS_PYTHONPATH}="${{PYTHONPATH-}}"' if settings.command else "env"
    # A site's modules may provide numpy and matplotlib through PYTHONPATH.
    path = f'PYTHONPATH={shlex.quote(str(packages))}"${{PYTHONPATH:+:$PYTHONPATH}}"'
    lines = [f'job() {{ {start} {path} {helper} "$@"; }}', "", *lines]
    return slurm.script(
        settings, f"halolife-{settings.name}-{name}", store.jobs / name, size, lines
    )
