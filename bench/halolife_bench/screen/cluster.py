"""Choosing Slurm's nodes, allocating them, and running a stage on each."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import halolife_bench
from halolife_bench import environment, program
from halolife_bench.content import listed
from halolife_bench.errors import BenchError, notify
from halolife_bench.launch import controller
from halolife_bench.screen.node import Core

SILENT_SECONDS = 30  # beyond the length of a stage
UNAVAILABLE = r"(down|drain|drng|fail|inval).*|.*\*"  # sinfo's states


def _python(module: str) -> list[str]:
    """Runs a module of ours, and imports none of the user's from the working directory.

    PYTHONPATH is kept, since a site's modules provide numpy through it.
    """
    path = filter(None, [str(Path(halolife_bench.__file__).parent.parent), os.getenv("PYTHONPATH")])
    return ["env", "-C", "/", f"PYTHONPATH={':'.join(path)}", sys.executable, "-m", module]


def hostnames(nodelist: str) -> list[str]:
    if not (found := controller.ask("scontrol", "show", "hostnames", nodelist).split()):
        raise BenchError(f"--nodelist {nodelist}: Slurm can't read this list")
    return list(dict.fromkeys(found))


def in_job() -> bool:
    """A prolog or epilog has its job's variables, but can't start a step in it."""
    return "SLURM_JOB_NODELIST" in os.environ and "SLURM_SCRIPT_CONTEXT" not in os.environ


def job_nodes(nodelist: str | None) -> list[str]:
    allocated = hostnames(os.environ["SLURM_JOB_NODELIST"])
    nodes = hostnames(nodelist) if nodelist else allocated
    if outside := sorted(set(nodes) - set(allocated)):
        raise BenchError(f"--nodelist: not in this job: {listed(outside)}")
    return nodes


def partition_nodes(partition: str | None, nodelist: str | None) -> list[str]:
    """The listed nodes that can run a job, or with no list those that are idle."""
    listing = controller.ask("sinfo", "--all", "--noheader", "--Node", "--format=%N %P %t")
    states = {
        node: state
        for node, name, default, state in re.findall(r"^(\S+) (\S+?)(\*?) (\S+)$", listing, re.M)
        if (name in partition.split(",") if partition else default)
    }
    where = f"the partition {partition}" if partition else "the default partition"
    if not states:
        raise BenchError(f"Slurm has no node in {where}: see --partition")
    asked = hostnames(nodelist) if nodelist else list(states)
    if unknown := [node for node in asked if node not in states]:
        raise BenchError(f"--nodelist: not in {where}: {listed(unknown)}")
    unusable = UNAVAILABLE if nodelist else "(?!idle$).*"
    left = {node: states[node] for node in asked if re.fullmatch(unusable, states[node])}
    if left:
        notify(f"not screened: {listed([f'{node} is {left[node]}' for node in left], 20)}")
    if len(left) == len(asked):
        raise BenchError("no node is left to screen; --nodelist waits for nodes that are in use")
    return [node for node in asked if node not in left]


def screen_in_new_job(nodes: list[str], options: list[str], arguments: list[str]) -> NoReturn:
    """Becomes salloc, which runs the screen here when it has the nodes, and exits as that does."""
    size = [f"--nodelist={','.join(nodes)}", f"--nodes={len(nodes)}", "--exclusive", "--no-kill"]
    screen = [*_python("halolife_bench"), "screen", *arguments]
    # With a terminal for input, salloc would wait to be in the foreground.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.execvpe(
        "salloc",
        ["salloc", "--job-name=halolife-screen", *size, *options, *screen],
        environment.of("salloc") | {"SLURM_EXIT_ERROR": "2"},
    )


@dataclass
class Nodes:
    """Nodes of the surrounding job. One that is silent in a stage is left out of the next."""

    halolife: Path
    names: list[str]

    def stage(self, seconds: float) -> tuple[list[Core], dict[str, str]]:
        cores, messages = controller.patiently(lambda: self._step(seconds))
        answered = {core.node for core in cores}
        silent = {name: _cause(name, messages) for name in self.names if name not in answered}
        self.names = [name for name in self.names if name in answered]
        return cores, silent

    def _step(self, seconds: float) -> tuple[list[Core], str]:
        count = len(self.names)
        command = [
            *("srun", f"--nodelist={','.join(self.names)}", f"--nodes={count}"),
            *(f"--ntasks={count}", "--ntasks-per-node=1", "--whole", "--overlap"),
            *("--cpu-bind=none", "--mpi=none", "--kill-on-bad-exit=0", "--no-kill", "--wait=0"),
            *(*_python("halolife_bench.screen.node"), str(self.halolife), str(seconds)),
        ]
        for name in "SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK":  # they would override --whole
            os.environ.pop(name, None)
        with program.started(command) as process:
            try:
                output, messages = process.communicate(timeout=seconds + SILENT_SECONDS)
            except subprocess.TimeoutExpired as late:
                output = (late.stdout or b"").decode(errors="replace")
                messages = (late.stderr or b"").decode(errors="replace")
        lines = re.findall(r'^\{"node": .*\}$', output, re.M)  # a site's scripts may print too
        if not lines:
            raise program.CommandError(f"no node answered: {_cause('', messages)}")
        return [Core(**json.loads(line)) for line in lines], messages


def _cause(node: str, messages: str) -> str:
    """The first lines that name the node, or with no node the first of all."""
    named = re.findall(rf"^.*\b{re.escape(node)}\b.*$", messages, re.M)
    return " ".join(named)[:300] or "it didn't answer in time"
