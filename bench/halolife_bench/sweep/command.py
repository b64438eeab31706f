"""halolife-bench sweep: runs a study's points and writes their results."""

import argparse
import dataclasses
import hashlib
import shlex
import signal
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.errors import BenchError
from halolife_bench.launch import smpi, srun
from halolife_bench.launch.request import Launcher
from halolife_bench.machine import Machine
from halolife_bench.sweep import batch, direct, launching, measure, options, submit, summary
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.store import Store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_arguments(parser)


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

    launcher: Launcher
    if settings.launcher == "slurm":
        jobs = srun.Srun(halolife, here.mpi, None, settings.mpi)
        if args.dry_run:
            scripts = batch.scripts(store, jobs, store.tasks).values()
            print(*(script.text for script in scripts), sep="\n", end="")
            return 0
        return submit.run(store, jobs, args.wait)
    if settings.launcher == "smpi":
        launcher = launching.simulator(settings, halolife, store.directory)
        here = dataclasses.replace(here, mpi=launcher.version())
    else:
        launcher = launching.local_launcher(settings, halolife, here.mpi, allocation)

    if args.dry_run:
        for task in store.tasks:
            print(shlex.join(measure.command(settings, store.out, launcher, task)))
        return 0
    with store.locked():
        store.begin()
        if isinstance(launcher, smpi.Smpirun):
            launcher.write_platform()
        direct.run_pending(store, launcher, here)
    return summary.conclude(store)


def _check_kernel(kernel: str, halolife: Path) -> None:
    usable = ["auto", *program.result([halolife, "info", "--json"])["kernels"]]
    if kernel not in usable:
        raise BenchError(f"--kernel {kernel}: this CPU can run {', '.join(usable)}")


def _identify(settings: Settings, halolife: Path, here: Machine) -> Settings:
    build = hashlib.sha256(halolife.read_bytes()).hexdigest()[:12]
    cpu = "" if settings.launcher == "slurm" else here.cpu
    return dataclasses.replace(settings, build=build, cpu=cpu)
