"""Submits a sweep to Slurm: a job for each shape of run, then one that builds the report."""

import os
import re
import shlex
import shutil
import sys
import time
from pathlib import Path

import halolife_bench
from halolife_bench import program, records
from halolife_bench.errors import BenchError, notify
from halolife_bench.sweep import measure, summary
from halolife_bench.sweep.progress import Progress
from halolife_bench.sweep.srun import Srun
from halolife_bench.sweep.store import Store
from halolife_bench.sweep.studies import Task

DEFAULT_MINUTES = "30"
REPORT = "report"
MAX_POLL_SECONDS = 30


def scripts(store: Store, srun: Srun, tasks: list[Task]) -> dict[str, str]:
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


def _script(store: Store, srun: Srun, name: str, size: list[str], lines: list[str]) -> str:
    settings = store.settings
    log = str(store.jobs / name).replace("%", "%%") + "-%j.log"
    directives = {
        "job-name": f"halolife-{settings.name}-{name}",
        "output": log,
        "time": settings.time or DEFAULT_MINUTES,
        "partition": settings.partition,
        "account": settings.account,
    }
    options = [f"--{key}={_quote(value)}" for key, value in directives.items() if value]
    options += size + [_quote(option) for option in settings.sbatch]
    packages = Path(halolife_bench.__file__).parent.parent
    helper = shlex.join(
        [
            *("env", f"PYTHONPATH={packages}", sys.executable, "-m", "halolife_bench.sweep.job"),
            *(str(store.directory), str(srun.halolife)),
        ]
    )
    return "\n".join(
        [
            # Sites define `module` for login shells.
            "#!/bin/bash -l" if settings.modules else "#!/bin/bash",
            *(f"#SBATCH {option}" for option in options),
            "",
            *(f"module load {shlex.quote(module)} || exit" for module in settings.modules),
            f'job() {{ {helper} "$@"; }}',
            "",
            *lines,
            "",
        ]
    )


def _quote(text: str) -> str:
    """For an #SBATCH line, which no shell reads: it knows quotes and backslashes, and no more."""
    escaped = re.sub(r"""(["'\\#])""", r"\\\1", text)
    return f'"{escaped}"' if " " in text else escaped


def run(store: Store, srun: Srun, wait: bool) -> int:
    if not shutil.which("sbatch"):
        raise BenchError("sbatch not found: run this on the cluster, or add --dry-run")
    with store.locked():
        if jobs := _queued(store):
            store.check_settings()
            store.load()
            done = len(store.tasks) - len(store.pending())
            notify(f"{done} of {len(store.tasks)} runs; still in the queue: jobs {' '.join(jobs)}")
        else:
            store.begin()
            if not store.pending():
                return summary.conclude(store)
            _submit(store, srun)
    for job, reason in _queued(store).items():
        if reason.startswith("Partition"):  # by default, Slurm accepts a job that can never start
            notify(f"job {job} can't start ({reason}); the report waits until you scancel it")
    if not wait:
        return 0
    _wait(store)
    store.load()
    if len(store.runs) < len(store.tasks) or store.rows_from_jobs():
        notify(f"the report job didn't finish (see {store.jobs}); the same command goes on")
        return 1
    return summary.conclude(store)


def _submit(store: Store, srun: Srun) -> None:
    pending = store.pending()
    jobs = scripts(store, srun, pending)
    store.runs = {task: run for task, run in store.runs.items() if run.result}
    store.save()
    store.jobs.mkdir(exist_ok=True)
    ids: list[str] = []
    try:
        for name, text in jobs.items():
            path = store.jobs / f"{name}.sbatch"
            path.write_text(text)
            after = [f"--dependency=afterany:{':'.join(ids)}"] if name == REPORT else []
            answer = program.output(["sbatch", "--parsable", *after, path])
            ids.append(answer.split()[-1].partition(";")[0])
            (store.jobs / "ids").write_text(" ".join(ids))
    except BaseException as error:
        if ids:
            program.output(["scancel", *ids])  # no report would follow them
        if isinstance(error, program.CommandError):
            raise BenchError(f"sbatch refused {path}, so no job is left queued: {error}") from None
        raise
    print(f"Submitted {len(pending)} runs as jobs {' '.join(ids[:-1])}.")
    print(f"Job {ids[-1]} then writes {store.table} and {store.out / 'report.html'}.", flush=True)


def _queued(store: Store) -> dict[str, str]:
    """This sweep's jobs that are waiting or running, each with Slurm's reason."""
    path = store.jobs / "ids"
    if not path.exists():
        return {}
    ours = path.read_text().split()
    # squeue --jobs fails on a job that Slurm has forgotten.
    squeue = ["squeue", "--all", "--noheader", f"--user={os.getuid()}", "--format=%i %r"]
    listing = (line.partition(" ") for line in program.output(squeue).splitlines())
    return {job: reason for job, _, reason in listing if job in ours}


def _wait(store: Store) -> None:
    before = len(records.read(store.table, store.settings.study))
    progress = Progress(store.settings.name, before, len(store.tasks))
    began = time.monotonic()
    try:
        while jobs := _queued(store):
            done = before + store.rows_from_jobs() if len(jobs) > 1 else len(store.tasks)
            progress.show(done, f"{len(jobs)} jobs in the queue")
            time.sleep(min(0.5 + (time.monotonic() - began) / 20, MAX_POLL_SECONDS))
    finally:
        progress.clear()
