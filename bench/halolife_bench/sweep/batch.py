"""A sweep's job scripts: one for each shape of run, then one that builds the report."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import halolife_bench
from halolife_bench.errors import BenchError
from halolife_bench.sweep import measure
from halolife_bench.sweep.srun import Srun
from halolife_bench.sweep.store import Store
from halolife_bench.sweep.studies import Task

DEFAULT_MINUTES = "30"
REPORT = "report"


@dataclass(frozen=True)
class Script:
    text: str
    # For sbatch's command line: a site's SBATCH_ variables beat the same options in the text.
    options: list[str]


def scripts(store: Store, srun: Srun, tasks: list[Task]) -> dict[str, Script]:
    """Each job's name and script. The last is the report's."""
    if not str(store.out).isprintable() or "\\" in str(store.out):
        raise BenchError("Slurm can't write its logs to a path with a backslash or a line break")
    numbers = {task: number for number, task in enumerate(store.tasks)}
    runs: dict[tuple[int, int], list[str]] = {}
    for task in tasks:
        words = measure.command(store.settings, store.out, srun, task)
        runs.setdefault(measure.shape(store.settings, task.point), []).append(
            f"job record {numbers[task]} {shlex.join(words)}"
        )
    found = {}
    for (ranks, cpus), lines in runs.items():
        size = [f"--ntasks={ranks}", f"--cpus-per-task={cpus}", "--threads-per-core=1"]
        size += [] if store.settings.shared else ["--exclusive"]
        found[f"{ranks}x{cpus}"] = _script(store, srun, f"{ranks}x{cpus}", size, lines)
    found[REPORT] = _script(store, srun, REPORT, ["--ntasks=1"], ["job finish"])
    return found


def _script(store: Store, srun: Srun, name: str, size: list[str], lines: list[str]) -> Script:
    settings = store.settings
    log = str(store.jobs / name).replace("%", "%%") + "-%j.log"
    directives = {
        "job-name": f"halolife-{settings.name}-{name}",
        "output": log,
        "time": settings.time,
        "partition": settings.partition,
        "account": settings.account,
        "export": "" if settings.modules else "ALL",  # or halolife may not find its libraries
    }
    options = [f"--{key}={value}" for key, value in directives.items() if value]
    options += size + settings.sbatch
    defaults = [] if settings.time else [f"--time={DEFAULT_MINUTES}"]
    packages = Path(halolife_bench.__file__).parent.parent
    helper = shlex.join(
        [
            *("env", f"PYTHONPATH={packages}", sys.executable, "-m", "halolife_bench.sweep.job"),
            *(str(store.directory), str(srun.halolife)),
        ]
    )
    text = "\n".join(
        [
            # Sites define `module` for login shells.
            "#!/bin/bash -l" if settings.modules else "#!/bin/bash",
            *(f"#SBATCH {_quote(option)}" for option in defaults + options),
            "",
            *(f"module load {shlex.quote(module)} || exit" for module in settings.modules),
            f'job() {{ {helper} "$@"; }}',
            "",
            *lines,
            "",
        ]
    )
    return Script(text, options)


def _quote(text: str) -> str:
    """For an #SBATCH line, which no shell reads: it knows quotes and backslashes, and no more."""
    escaped = re.sub(r"""(["'\\#])""", r"\\\1", text)
    return f'"{escaped}"' if " " in text else escaped
