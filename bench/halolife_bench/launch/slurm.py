"""Batch jobs: writing their scripts, submitting them with a report's job last, and waiting."""

import re
import shlex
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from halolife_bench import program
from halolife_bench.errors import BenchError, notify
from halolife_bench.launch import controller
from halolife_bench.launch.queue import Job, Queue
from halolife_bench.launch.request import GPU_RANK_CORES, Request, place
from halolife_bench.settings import Settings

DEFAULT_MINUTES = "30"
MAX_POLL_SECONDS = 30


@dataclass(frozen=True)
class Script:
    text: str
    # These go on sbatch's command line too, since SBATCH_ variables override those in the text.
    options: list[str]


def script(
    site: Settings, name: str, log: Path, request: Request | None, lines: list[str]
) -> Script:
    """A job that fits the request, or else has one task. Its log is LOG-ID.log."""
    directives = {
        "job-name": name,
        "output": str(log).replace("%", "%%") + "-%j.log",
        "time": site.time,
        "partition": site.partition,
        "account": site.account,
        "export": "" if site.modules else "ALL",  # or halolife may not find its libraries
    }
    options = [f"--{key}={value}" for key, value in directives.items() if value]
    options += _size(request, site.shared) if request else ["--ntasks=1"]
    options += site.sbatch_options(bool(request and request.gpus))
    defaults = [] if site.time else [f"--time={DEFAULT_MINUTES}"]
    text = "\n".join(
        [
            # Sites define `module` for login shells.
            "#!/bin/bash -l" if site.modules else "#!/bin/bash",
            *(f"#SBATCH {_quote(option)}" for option in defaults + options),
            "",
            *(f"module load {shlex.quote(module)} || exit" for module in site.modules),
            *lines,
            "",
        ]
    )
    return Script(text, options)


def _size(request: Request, shared: bool) -> list[str]:
    cores = GPU_RANK_CORES if request.gpus else request.cpus
    size = [f"--ntasks={request.ranks}", f"--cpus-per-task={cores}", "--threads-per-core=1"]
    if request.gpus:
        size += ["--gpus-per-task=1"]
    if request.nodes:
        nodes, ranks_per_node = place(request, 0)
        size += [f"--nodes={nodes}", f"--ntasks-per-node={ranks_per_node}"]
    return size if shared else [*size, "--exclusive"]


def _quote(text: str) -> str:
    """Quotes for an #SBATCH line. sbatch is no shell, and knows only quotes and backslashes."""
    escaped = re.sub(r"""(["'\\#])""", r"\\\1", text)
    return f'"{escaped}"' if " " in text else escaped


def submit(queue: Queue, scripts: dict[str, Script]) -> list[str]:
    """Submits all or none, and returns their ids. The last starts when the others have ended."""
    queue.directory.mkdir(exist_ok=True)
    ids, last = queue.submitted, list(scripts)[-1]
    try:
        for name, job in scripts.items():
            path = queue.directory / f"{name}.sbatch"
            path.write_text(job.text)
            after = [f"--dependency=afterany:{':'.join(ids)}"] if name == last else []
            queue.submit(path, job.options + after)
    except BaseException as error:
        try:
            queue.cancel_all()  # no report would follow them
            left = "no job is left queued"
        except program.CommandError:
            left = "the same command goes on when the jobs before it have ended"
        if isinstance(error, program.CommandError):
            verb = "got no answer for" if controller.is_busy(error) else "refused"
            raise BenchError(f"sbatch {verb} {path}, so {left}: {error}") from None
        raise
    return ids


def inspect(queue: Queue) -> None:
    """Cancels jobs that were queued twice, and warns of those that can never start."""
    try:
        queue.cancel_doubles()
        jobs = queue.jobs()
    except program.CommandError as error:
        notify(f"the jobs are submitted, but {error}")
        return
    for job, found in jobs.items():
        if found.reason.startswith("Partition"):
            notify(f"job {job} can't start ({found.reason}); the report waits until you scancel it")


def watch(queue: Queue) -> Iterator[dict[str, Job]]:
    """Yields the jobs that wait or run, at longer and longer intervals, until there are none."""
    began = time.monotonic()
    while True:
        try:
            jobs = queue.jobs()
        except program.CommandError as error:  # the jobs go on, whatever ails squeue
            notify(f"still waiting, though {error}")
        else:
            if not jobs:
                return
            yield jobs
        time.sleep(min(0.5 + (time.monotonic() - began) / 20, MAX_POLL_SECONDS))
