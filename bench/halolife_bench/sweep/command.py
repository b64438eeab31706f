"""halolife-bench sweep: runs a study's points and writes their results."""

import argparse
import signal
from dataclasses import replace
from pathlib import Path

from halolife_bench import environment, machine, program, storage
from halolife_bench.catalog import STUDIES
from halolife_bench.errors import BenchError, notify
from halolife_bench.launch import resources, srun
from halolife_bench.machine import Machine
from halolife_bench.records import DEVICE_KERNEL
from halolife_bench.settings import Build, Settings
from halolife_bench.sweep import (
    continuing,
    dry_run,
    execute,
    measure,
    nodes,
    options,
    summary,
)
from halolife_bench.sweep.store import Store

add_arguments = options.add_arguments


def run(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the run is ended too
    with_gpus = DEVICE_KERNEL in (vars(args).get("kernel") or []) or resources.gpus_in_environment()
    allocation = srun.allocation(with_gpus) if args.launcher == "local" else None
    settings, machines = _settings(args, allocation)
    store = Store(args.out.resolve(), settings)
    launchers = measure.launchers(store, allocation)
    if args.dry_run:
        dry_run.show(store, launchers, allocation)
        return 0
    if settings.launcher == "slurm":
        return execute.in_jobs(store, launchers, args.wait)
    with store.locked():
        store.begin()
        if len(args.halolife or []) > 1:
            notify("only the last --halolife counts; several builds are given as --halolife A,B")
        execute.here(store, launchers, machines)
    return summary.conclude(store)


def _settings(
    args: argparse.Namespace, allocation: srun.Allocation | None
) -> tuple[Settings, dict[str, Machine]]:
    """Returns the settings, and what each build says of this machine, by the build's name."""
    study, cores = STUDIES[args.study], len(machine.cores())
    if allocation and not args.mpirun:
        cores = allocation.cores if study.uses_mpi else allocation.node_cores
    values = options.chosen(args)
    settings = options.to_settings(values, cores)
    nodes.check_gpus(settings, given := {name for name, value in vars(args).items() if value})

    programs = [program.find(path) for path in (args.halolife or [[None]])[-1]]
    described = {path: machine.describe(path) for path in programs}
    earlier = storage.stored_settings(args.out / settings.name)
    known = earlier.builds if earlier else {}
    named = continuing.name_builds([_build(settings, *each) for each in described.items()], known)
    machines = dict(zip(named, described.values(), strict=True))

    boards = study.boards(values, given, programs)
    patient = not args.dry_run
    if settings.only_gpus and settings.launcher == "slurm":  # the nodes' cores don't matter
        cores_per_node = earlier.cores_per_node if earlier else 0
    else:
        cores_per_node = nodes.cores_per_node(settings, allocation, patient)
    if settings.uses_gpus:
        settings = nodes.with_gpus(settings, given, allocation, programs[0], patient)
    else:
        settings = nodes.without_gpus(settings, earlier)
    return replace(
        settings,
        boards=boards,
        cores_per_node=cores_per_node,
        builds=known | named,
        programs=list(named),
        cpu="" if settings.launcher == "slurm" else machine.cpu_name(),
        environment=environment.tuning(),
    ), machines


def _build(settings: Settings, halolife: Path, here: Machine) -> Build:
    """Refuses a build that lacks a kernel, except under Slurm, whose nodes may have others."""
    if settings.kernel and settings.launcher != "slurm":
        usable = ["auto", *program.info(halolife)["kernels"]]
        if others := [k for k in settings.kernel if k not in ("", DEVICE_KERNEL, *usable)]:
            raise BenchError(f"--kernel {others[0]}: {halolife} can run {', '.join(usable)} here")
    return Build(str(halolife), here.build, here.mpi)
