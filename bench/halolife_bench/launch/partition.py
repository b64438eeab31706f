"""The nodes that a job may get, as sinfo tells."""

import os
import re

from halolife_bench import program
from halolife_bench.launch import controller, queue

ANSWER_SECONDS = 15


def node_cores(partition: str, options: list[str], patient: bool) -> set[int]:
    """The physical cores of each kind of node; none if Slurm can't tell.

    The options are the user's own for sbatch. An impatient caller doesn't wait for a busy Slurm.
    """
    names = _last(options, "partition", "p") or partition or os.environ.get("SBATCH_PARTITION")
    constraint = _last(options, "constraint", "C") or os.environ.get("SBATCH_CONSTRAINT", "")
    # Any other expression leaves all kinds of node in the answer.
    wanted = set(re.split("[&,]", constraint) if re.fullmatch(r"[\w&,.-]+", constraint) else [])
    command = ["sinfo", "--all", "--noheader", "--exact", "--format=%P %c %X %Y %f"]
    command += queue.clusters(options)
    try:
        if patient:
            listing = controller.patiently(lambda: program.output(command))
        else:
            listing = program.output(command, timeout=ANSWER_SECONDS)
    except (program.CommandError, OSError):
        return set()
    kinds = re.findall(r"^(\S+?)(\*?) (\d+) (\d+) (\d+) (\S+)", listing, re.MULTILINE)
    return {
        min(int(cpus), int(sockets) * int(cores))
        for name, default, cpus, sockets, cores, features in kinds
        if (name in names.split(",") if names else default) and wanted <= set(features.split(","))
    }


def _last(options: list[str], name: str, letter: str) -> str:
    return str(
        ["", *re.findall(rf"(?:^| )(?:--{name}[= ]|-{letter} ?)(\S+)", " ".join(options))][-1]
    )
