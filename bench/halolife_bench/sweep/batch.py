"""A sweep's job scripts: one for each shape of run, then one that builds the report."""

import shlex
import sys
from pathlib import Path

import halolife_bench
from halolife_bench.errors import BenchError
from halolife_bench.launch import slurm
from halolife_bench.launch.request import Request
from halolife_bench.launch.slurm import Script
from halolife_bench.launch.srun import Srun
from halolife_bench.sweep import launching, measure
from halolife_bench.sweep.store import Store
from halolife_bench.sweep.studies import Task

REPORT = "report"


def scripts(store: Store, srun: Srun, tasks: list[Task]) -> dict[str, Script]:
    """Each job's name and script. The last is the report's."""
    if not str(store.out).isprintable() or "\\" in str(store.out):
        raise BenchError("Slurm can't write its logs to a path with a backslash or a line break")
    numbers = {task: number for number, task in enumerate(store.tasks)}
    runs: dict[Request, list[str]] = {}
    for task in tasks:
        words = measure.command(store.settings, store.out, srun, task)
        runs.setdefault(launching.size(store.settings, task.point), []).append(
            f"job record {numbers[task]} {shlex.join(words)}"
        )
    found = {
        job_name(size): _script(store, srun, job_name(size), size, lines)
        for size, lines in runs.items()
    }
    found[REPORT] = _script(store, srun, REPORT, None, ["job finish"])
    return found


def job_name(request: Request) -> str:
    return f"{request.ranks}x{request.cpus}"


def _script(store: Store, srun: Srun, name: str, size: Request | None, lines: list[str]) -> Script:
    settings = store.settings
    packages = Path(halolife_bench.__file__).parent.parent
    helper = shlex.join(
        [
            *("env", f"PYTHONPATH={packages}", sys.executable, "-m", "halolife_bench.sweep.job"),
            *(str(store.directory), str(srun.halolife)),
        ]
    )
    lines = [f'job() {{ {helper} "$@"; }}', "", *lines]
    site = launching.site(settings)
    return slurm.script(site, f"halolife-{settings.name}-{name}", store.jobs / name, size, lines)
