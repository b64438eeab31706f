"""The joules of job steps, from Slurm's accounting.

srun doesn't tell which step it starts, so each step gets a name to be found by. Accounting is asked
only afterwards and for all steps at once, so that no run waits for it.
"""

import functools
import math
import os
import re
import secrets
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from halolife_bench import program

# JOB/NAME. The name ends with the number of the step whose shell started it, if there is one.
STEP = re.compile(r"([0-9]+)/(run-[0-9a-f]{8}(?:-in-([0-9]+))?)")

PATIENCE_SECONDS = 20  # for all queries together
LAG_PAUSES = [1, 2, 4]  # the controller passes its records on with a delay

FIELDS = "JobIDRaw,Start,End,AllocCPUS,ConsumedEnergyRaw,NodeList,JobName"
RECORD = re.compile(r"^(\d+)(?:\.(\w+))?\|(\w*)\|(\w*)\|(\d+)\|(\d*)\|([^|]*)\|(.*)$", re.MULTILINE)

# What each plugin meters, and the shortest step that it resolves. The first two read a counter as
# the step starts and ends. The others may take a sample that is 10 s old.
PLUGINS = {
    "pm_counters": ("whole nodes", 2),
    "rapl": ("the CPUs and memory of whole nodes", 2),
    "gpu": ("the GPUs alone", 100),
}
OTHER_PLUGINS = "whole nodes", 100
MOST_NODE_WATTS = 100_000  # a meter that is reset gives a difference near 2^64

Ask = Callable[..., str]


class Reading(NamedTuple):
    joules: int | None
    note: str  # what they cover, or why there are none
    final: bool = True  # or else it is worth asking again


NO_RECORD = Reading(None, "Slurm's accounting lacks the step or its job", final=False)


@dataclass(frozen=True)
class Record:
    job: str
    step: str  # a number, or a word such as batch; empty for the job itself
    start: float
    end: float  # infinite while it runs
    cpus: int
    joules: int
    nodes: str
    name: str


def named(srun: list[str]) -> tuple[list[str], str]:
    """An srun command of this job with a name of its own, and the step for `read`."""
    shell = os.environ.get("SLURM_STEP_ID", "")
    name = f"run-{secrets.token_hex(4)}" + (f"-in-{shell}" if shell.isdigit() else "")
    return [srun[0], f"--job-name={name}", *srun[1:]], f"{os.environ.get('SLURM_JOB_ID')}/{name}"


def read(steps: Collection[str]) -> dict[str, Reading]:
    """A reading for each step. It takes a bounded time, whatever ails Slurm."""
    deadline = time.monotonic() + PATIENCE_SECONDS

    def ask(*command: str) -> str:
        left = max(1, round(deadline - time.monotonic()))
        try:
            return program.output(command, {"SLURM_TIME_FORMAT": "%s"}, left)
        except (program.CommandError, OSError) as error:
            raise program.CommandError(f"{command[0]} failed: {error}") from None

    found = {s: Reading(None, "job_step names no step") for s in steps if not STEP.fullmatch(s)}
    scontrol = functools.cache(functools.partial(ask, "scontrol", "--all"))
    try:
        for pause in [0, *LAG_PAUSES]:
            waiting = [step for step in steps if not found.get(step, NO_RECORD).final]
            if not waiting or time.monotonic() + pause > deadline:
                break
            if cause := _without_meter(scontrol("show", "config")):
                return dict.fromkeys(steps, Reading(None, cause))
            time.sleep(pause)
            jobs = ",".join(sorted({step.partition("/")[0] for step in waiting}))
            options = ["--noheader", "--parsable2", "--duplicates", f"--format={FIELDS}"]
            records = _parse(ask("sacct", *options, f"--jobs={jobs}"))
            for step in waiting:
                found[step] = _reading(step, records, scontrol)
    except program.CommandError as error:
        failed = Reading(None, str(error), final=False)
        return dict.fromkeys(steps, failed) | {s: r for s, r in found.items() if r.final}
    return {step: found.get(step, NO_RECORD) for step in steps}


def _setting(config: str, name: str) -> str:
    """Without the plugin's kind, and empty if it is off."""
    found = re.search(rf"^{name} *= (?:\w+/)?(\S*)", config, re.MULTILINE)
    return found[1] if found and found[1] not in ("none", "(null)") else ""


def _without_meter(config: str) -> str:
    if not _setting(config, "AccountingStorageType"):
        return "this Slurm keeps no accounting"
    if not _setting(config, "AcctGatherEnergyType"):
        return "this Slurm has no energy plugin (AcctGatherEnergyType)"
    if not _setting(config, "JobAcctGatherType"):
        return "this Slurm doesn't gather what jobs use (JobAcctGatherType)"
    if re.search("nosteps|nojobs", _setting(config, "AccountingStorageEnforce")):
        return "this Slurm keeps no records of steps (AccountingStorageEnforce)"
    return ""


def _parse(text: str) -> list[tuple[Record, Record]]:
    """Each step with its job. A job that was requeued has a record, and steps, for each start."""
    found, job = [], None
    for number, step, start, end, cpus, joules, nodes, name in RECORD.findall(text):
        began, ended = (int(when) if when.isdigit() else math.inf for when in (start, end))
        record = Record(number, step, began, ended, int(cpus), int(joules or 0), nodes, name)
        if not step:
            job = record
        elif job:
            found.append((record, job))
    return found


def _reading(step: str, records: list[tuple[Record, Record]], scontrol: Ask) -> Reading:
    parts = STEP.fullmatch(step)
    assert parts
    number, name, shell = parts.groups()
    own = [pair for pair in records if (pair[0].job, pair[0].name) == (number, name)]
    if not own:
        return NO_RECORD
    ours, job = own[-1]  # srun is repeated if the controller was busy
    if math.isinf(ours.end) or not job.cpus:  # a job's start can be recorded after its steps
        return NO_RECORD

    plugin = _setting(scontrol("show", "config"), "AcctGatherEnergyType")
    covers, least_seconds = PLUGINS.get(plugin, OTHER_PLUGINS)
    if job.cpus < sum(_cpus(job.nodes, scontrol).values()):
        return Reading(None, "the job lacked whole nodes, and their meters count other jobs too")
    nodes = _cpus(ours.nodes, scontrol).keys()
    for other, its_job in records:
        # Times are whole seconds, so a step may seem to last into the first of the next.
        at_once = min(other.end, ours.end) - max(other.start, ours.start) > 1
        rival = its_job is job and other.step.isdigit() and other.step not in (ours.step, shell)
        if rival and at_once and nodes & _cpus(other.nodes, scontrol).keys():
            return Reading(None, "another step of the job ran on the same nodes")
    if ours.end - ours.start < least_seconds:
        return Reading(None, f"the step took under {least_seconds} s, too short for {plugin}")
    if not ours.joules:
        return Reading(None, f"Slurm's {plugin} meter read 0")
    if ours.joules > MOST_NODE_WATTS * len(nodes) * (ours.end - ours.start):
        return Reading(None, f"Slurm's {plugin} meter read more than nodes can draw")
    return Reading(ours.joules, f"{covers}, for the whole step with its start-up, by {plugin}")


def _cpus(nodes: str, scontrol: Ask) -> dict[str, int]:
    """The CPUs that jobs can have on each of these nodes. A site may keep some for the system."""
    found = {}
    for line in scontrol("--oneliner", "show", "node", nodes).splitlines():
        if node := re.match(r"NodeName=(\S+) .*?CPU(?:Efctv|Tot)=(\d+)", line):
            found[node[1]] = int(node[2])
    if not found:
        raise program.CommandError(f"scontrol doesn't show the nodes {nodes}")
    return found
