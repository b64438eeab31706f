"""The nodes that a job may get, as sinfo tells."""

import os
import re

from halolife_bench import program
from halolife_bench.launch import controller, gres, queue

ANSWER_SECONDS = 15


def node_cores(partition: str, options: list[str], patient: bool) -> set[int]:
    """The physical cores of each kind of node; none if Slurm can't tell.

    The options are the user's own for sbatch. An impatient caller doesn't wait for a busy Slurm.
    """
    return {cores for cores, _ in _kinds(partition, options, patient)}


def node_gpus(partition: str, options: list[str], patient: bool) -> set[int]:
    """Likewise their GPUs, of the type that an option such as --gpus-per-task=a100:1 names."""
    model = _last(options, "gpus-per-task").rpartition(":")[0]
    return {gres.gpus(resources, model) for _, resources in _kinds(partition, options, patient)}


def _kinds(partition: str, options: list[str], patient: bool) -> set[tuple[int, str]]:
    """The cores and the generic resources of each."""
    names = _last(options, "partition", "p") or partition or os.environ.get("SBATCH_PARTITION")
    constraint = _last(options, "constraint", "C") or os.environ.get("SBATCH_CONSTRAINT", "")
    # Any other expression leaves all kinds of node in the answer.
    wanted = set(re.split("[&,]", constraint) if re.fullmatch(r"[\w&,.-]+", constraint) else [])
    command = ["sinfo", "--all", "--noheader", "--exact", "--format=%P %c %X %Y %f %G"]
    command += queue.clusters(options)
    try:
        if patient:
            listing = controller.patiently(lambda: program.output(command))
        else:
            listing = program.output(command, timeout=ANSWER_SECONDS)
    except (program.CommandError, OSError):
        return set()
    kinds = re.findall(r"^(\S+?)(\*?) (\d+) (\d+) (\d+) (\S+) ?(\S*)", listing, re.MULTILINE)
    return {
        (min(int(cpus), int(sockets) * int(cores)), resources)
        for name, default, cpus, sockets, cores, features, resources in kinds
        if (name in names.split(",") if names else default) and wanted <= set(features.split(","))
    }


def _last(options: list[str], name: str, letter: str = "") -> str:
    spellings = f"--{name}[= ]" + (f"|-{letter} ?" if letter else "")
    return str(["", *re.findall(rf"(?:^| )(?:{spellings})(\S+)", " ".join(options))][-1])
