"""halolife-bench sweep: runs a study's points and writes their results."""

import argparse
import signal
from dataclasses import replace
from pathlib import Path
from typing import Any

from halolife_bench import catalog, environment, machine, storage
from halolife_bench.errors import notify
from halolife_bench.launch import resources, srun
from halolife_bench.records import DEVICE_KERNEL
from halolife_bench.settings import Settings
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
    values = options.chosen(args)
    # A user's command inherits its job's GPUs, as it would under a plain srun.
    in_gpu_job = resources.gpus_in_environment() and "command" not in values
    with_gpus = DEVICE_KERNEL in values.get("kernel", []) or in_gpu_job
    allocation = srun.allocation(with_gpus) if args.launcher == "local" else None
    settings = _settings(args, values, allocation)
    store = Store(args.out.resolve(), settings)
    launchers = measure.launchers(store, allocation)
    for caution in store.study.cautions(settings, [task.point for task in store.tasks]):
        notify(caution)
    if args.dry_run:
        dry_run.show(store, launchers, allocation)
        return 0
    if settings.launcher == "slurm":
        return execute.in_jobs(store, launchers, args.wait)
    with store.locked():
        store.begin()
        if len(args.halolife or []) > 1:
            notify("only the last --halolife counts; several builds are given as --halolife A,B")
        execute.here(store, launchers, allocation)
        store.gather()
    return summary.conclude(store)


def _settings(
    args: argparse.Namespace, values: dict[str, Any], allocation: srun.Allocation | None
) -> Settings:
    study, cores = catalog.find(args.study, "command" in values), len(machine.cores())
    if allocation and not args.mpirun:
        cores = allocation.cores if study.uses_mpi else allocation.node_cores
    settings = options.to_settings(values, cores)
    nodes.check_gpus(settings, given := {name for name, value in vars(args).items() if value})

    builds = study.builds(settings, values)
    programs = [Path(build.path) for build in builds]
    earlier = storage.stored_settings(args.out / settings.name)
    known = earlier.builds if earlier and catalog.of(earlier) is study else {}
    named = continuing.name_builds(builds, known)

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
    )
