"""halolife-bench sweep: runs a study's points and writes their results."""

import argparse
import dataclasses
import hashlib
import shlex
import signal
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.errors import BenchError, notify
from halolife_bench.machine import Machine
from halolife_bench.sweep import batch, local, measure, options, slurm, smpi, srun, summary
from halolife_bench.sweep.options import add_arguments
from halolife_bench.sweep.progress import Progress
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.store import Store

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the run is ended too
    allocation = srun.allocation() if args.launcher == "local" and not args.mpirun else None
    cores = len(machine.cores())
    if allocation:
        cores = allocation.node_cores if args.study == "sync" else allocation.cores
    settings = options.resolve(args, cores)
    halolife = program.find(args.halolife)
    here = machine.describe(halolife)
    if settings.kernel and settings.launcher != "slurm":
        _check_kernel(settings.kernel, halolife)
    store = Store(args.out.resolve(), _identify(settings, halolife, here))

    launcher: measure.Launcher
    if settings.launcher == "slurm":
        jobs = srun.Srun(settings, halolife, here.mpi, None)
        if args.dry_run:
            scripts = batch.scripts(store, jobs, store.tasks).values()
            print(*(script.text for script in scripts), sep="\n", end="")
            return 0
        return slurm.run(store, jobs, args.wait)
    if settings.launcher == "smpi":
        launcher = smpi.Smpirun(settings, halolife, store.directory)
        here = dataclasses.replace(here, mpi=launcher.version())
    elif allocation:
        launcher = srun.Srun(settings, halolife, here.mpi, allocation)
    else:
        launcher = local.Mpirun(settings, halolife, here.mpi)

    if args.dry_run:
        for task in store.tasks:
            print(shlex.join(measure.command(settings, store.out, launcher, task)))
        return 0
    with store.locked():
        store.begin()
        if isinstance(launcher, smpi.Smpirun):
            launcher.write_platform()
        _run_pending(store, launcher, here)
    return summary.conclude(store)


def _check_kernel(kernel: str, halolife: Path) -> None:
    usable = ["auto", *program.result([halolife, "info", "--json"])["kernels"]]
    if kernel not in usable:
        raise BenchError(f"--kernel {kernel}: this CPU can run {', '.join(usable)}")


def _identify(settings: Settings, halolife: Path, here: Machine) -> Settings:
    build = hashlib.sha256(halolife.read_bytes()).hexdigest()[:12]
    cpu = "" if settings.launcher == "slurm" else here.cpu
    return dataclasses.replace(settings, build=build, cpu=cpu)


def _run_pending(store: Store, launcher: measure.Launcher, here: Machine) -> None:
    settings, pending, total = store.settings, store.pending(), len(store.tasks)
    first = total - len(pending)
    if first:
        notify(f"{first} of {total} runs are in {store.table} already")
    progress = Progress(settings.name, first, total)
    try:
        for done, task in enumerate(pending, first):
            progress.show(done, str(task))
            words = measure.command(settings, store.out, launcher, task)
            row = measure.Attempt(settings, task, words, launcher.cores(task.point), here).run()
            store.add([row])
            store.save()
            if row.error:
                progress.clear()
                notify(f"{task} failed: {row.error}")
    except KeyboardInterrupt:
        raise KeyboardInterrupt("the same command goes on from here") from None
    finally:
        progress.clear()
