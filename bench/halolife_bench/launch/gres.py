"""GPUs as Slurm tells of them, among a node's generic resources."""

import os
import re

from halolife_bench import program
from halolife_bench.launch import controller


def gpus(resources: str, model: str = "") -> int:
    """In a list such as gpu:a100:4(S:0-1),mps:400. With a model, only those of that type."""
    items = [item.split(":") for item in re.sub(r"\([A-Z]+:[^)]*\)", "", resources).split(",")]
    return sum(
        int(item[-1])
        for item in items
        if item[0] == "gpu" and item[-1].isdigit() and (not model or model in item[1:-1])
    )


def in_environment() -> bool:
    """Whether Slurm's variables speak of GPUs. In salloc's shell, --gres leaves no sign."""
    return any(re.fullmatch(r"SLURM_\w*GPUS\w*", name) for name in os.environ)


def of_job(job: str) -> list[int]:
    """The GPUs that a running job has on each of its nodes. No variable tells those of others."""
    listing = controller.ask("scontrol", "--details", "show", "job", job)
    # One task of an array has the whole array's id, which lists them all.
    own = "".join(re.findall(rf"^JobId={job} .*?(?=^JobId=|\Z)", listing, re.MULTILINE | re.DOTALL))
    return [
        gpus(resources)
        for nodes, resources in re.findall(r"^ +Nodes=(\S+) CPU_IDs=.* GRES=(\S*)", own, re.M)
        for _ in program.output(["scontrol", "show", "hostnames", nodes]).split()
    ]
