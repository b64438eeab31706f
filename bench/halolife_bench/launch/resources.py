"""The cores and GPUs that Slurm reports for a partition's nodes, or for a running job."""

import os
import re

from halolife_bench import program
from halolife_bench.launch import controller, queue

ANSWER_SECONDS = 15


def node_cores(partition: str, options: list[str], patient: bool) -> set[int]:
    """The physical cores of each kind of node; none if Slurm can't tell.

    The options are the user's own for sbatch. An impatient caller doesn't wait for a busy Slurm.
    """
    return {cores for cores, _ in _kinds(partition, options, patient)}


def node_gpus(partition: str, options: list[str], patient: bool) -> set[int]:
    """The GPUs of each kind of node. An option such as --gpus-per-task=a100:1 picks a type."""
    model = _last(options, "gpus-per-task").rpartition(":")[0]
    return {gpus(gres, model) for _, gres in _kinds(partition, options, patient)}


def _kinds(partition: str, options: list[str], patient: bool) -> set[tuple[int, str]]:
    """The cores and the generic resources of each kind of node that the options allow."""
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
        (min(int(cpus), int(sockets) * int(cores)), gres)
        for name, default, cpus, sockets, cores, features, gres in kinds
        if (name in names.split(",") if names else default) and wanted <= set(features.split(","))
    }


def _last(options: list[str], name: str, letter: str = "") -> str:
    spellings = f"--{name}[= ]" + (f"|-{letter} ?" if letter else "")
    return str(["", *re.findall(rf"(?:^| )(?:{spellings})(\S+)", " ".join(options))][-1])


def gpus(gres: str, model: str = "") -> int:
    """Counts the GPUs in a list such as gpu:a100:4(S:0-1),mps:400, or only those of one model."""
    items = [item.split(":") for item in re.sub(r"\([A-Z]+:[^)]*\)", "", gres).split(",")]
    return sum(
        int(item[-1])
        for item in items
        if item[0] == "gpu" and item[-1].isdigit() and (not model or model in item[1:-1])
    )


def gpus_in_environment() -> bool:
    """Whether Slurm's variables mention GPUs. In salloc's shell, --gres sets none."""
    return any(re.fullmatch(r"SLURM_\w*GPUS\w*", name) for name in os.environ)


def job_gpus(job: str) -> list[int]:
    """The GPUs that a running job has on each of its nodes. No variable tells of other nodes."""
    listing = controller.ask("scontrol", "--details", "show", "job", job)
    # One task of an array has the whole array's id, which lists them all.
    own = "".join(re.findall(rf"^JobId={job} .*?(?=^JobId=|\Z)", listing, re.MULTILINE | re.DOTALL))
    return [
        gpus(gres)
        for nodes, gres in re.findall(r"^ +Nodes=(\S+) CPU_IDs=.* GRES=(\S*)", own, re.M)
        for _ in program.output(["scontrol", "show", "hostnames", nodes]).split()
    ]
