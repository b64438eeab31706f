"""Running a job under likwid-perfctr or likwid-mpirun."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.content import grouped
from halolife_bench.errors import notify
from halolife_bench.profile import counters, energy, metrics, regions
from halolife_bench.profile.energy import Energy
from halolife_bench.profile.groups import Plan
from halolife_bench.profile.metrics import Metric
from halolife_bench.profile.names import ENERGY_GROUP
from halolife_bench.records import LifePoint

# Words before a launcher that hide a Slurm job from it, so that its ranks start on this node
# however many tasks and nodes the job has. They stay within the job's CPUs and memory.
# environment.py does that only in a job, and a site may also set HYDRA_BOOTSTRAP=slurm outside one.
ON_THIS_NODE = [
    "env",
    *("-u", "SLURM_JOB_ID", "-u", "SLURM_JOBID", "-u", "SLURM_NODELIST"),
    *("-u", "HYDRA_BOOTSTRAP", "-u", "I_MPI_HYDRA_BOOTSTRAP"),
]

# On part of a node, likwid would take our CPU numbers as indices into that part, and wrap round.
REAL_CPU_NUMBERS = "LIKWID_IGNORE_CPUSET=1"

RANK_OUTPUT = "rank-{}.csv"


@dataclass
class Counted:
    regions: dict[str, counters.Region] = field(default_factory=dict)
    metrics: list[Metric] = field(default_factory=list)  # of the groups that the user named
    energy: Energy | None = None  # if the user named its group
    outputs: list[str] = field(default_factory=list)  # likwid's own
    commands: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def has_counters(self) -> bool:
        in_regions = any(r.traffic or r.instructions_per_cycle for r in self.regions.values())
        metered = bool(self.energy and self.energy.joules)
        return in_regions or metered or any(metric.value for metric in self.metrics)


@dataclass(frozen=True)
class Job:
    words: list[str]  # one rank's command
    point: LifePoint
    mpi: str
    mpirun: str | None  # None for one rank

    @property
    def cpus(self) -> list[list[int]]:
        """Those of each rank."""
        cores, threads = machine.cores(), self.point.threads
        return [cores[rank * threads : (rank + 1) * threads] for rank in range(self.point.ranks)]


def count(job: Job, plan: Plan) -> Counted:
    """Runs the job once for each group that is of use, and once more for its energy."""
    counted = Counted(problems=plan.problems.copy())
    tables: counters.Tables = {}
    failures: dict[str, str] = {}
    for group in plan.groups + plan.spare:
        if group in plan.spare and counters.count_cycles(tables):
            break
        try:
            output = _read(job, group, counted)
        except program.CommandError as error:
            failures[group] = str(error)
            continue
        tables[group] = counters.parse(output)
        if not tables[group]:
            failures[group] = "it gave no regions"  # likwid-mpirun can exit with 0 after failing
            break
        if group in plan.named:
            counted.metrics += metrics.of_group(group, output, regions.REGIONS)
    for cause, failed in grouped(failures, failures.__getitem__).items():
        counted.problems.append(f"likwid failed for {', '.join(failed)}: {cause}")
    if tables.get(ENERGY_GROUP):
        counted.energy = _energy(job, counted)
    elif ENERGY_GROUP in plan.named:
        own = [problem for problem in counted.problems if ENERGY_GROUP in problem]
        counted.energy = energy.missing((own or counted.problems)[0])

    counted.regions, gaps = counters.summarise(plan.levels, tables, plan.wanted_levels)
    if counted.has_counters:
        counted.problems += gaps + plan.left_out + _counted_twice(job)
        by_group = grouped(counted.metrics, lambda metric: metric.group)
        if empty := [group for group, own in by_group.items() if not any(m.value for m in own)]:
            counted.problems.append(f"no region has a metric of {', '.join(empty)}")
    elif counted.regions:
        counted.problems.append("every counter read 0, as is usual in a virtual machine")
    return counted


def _energy(job: Job, counted: Counted) -> Energy:
    """The regions won't do: they have gaps, markers lengthen them, and each thread has its own."""
    try:
        output = _read(job, ENERGY_GROUP, counted, energy.MARKERS)
    except program.CommandError as error:
        return energy.missing(f"likwid failed: {error}")
    if not (table := counters.parse(output).get(energy.REGION)):
        return energy.missing(f"this halolife marks no region {energy.REGION}: use a newer one")
    cpus = [cpu for rank in job.cpus for cpu in rank]
    return energy.of_run(table, cpus, regions.updates(job.point))


def _counted_twice(job: Job) -> list[str]:
    """likwid-mpirun lets a rank that is the first on one socket read all its sockets."""
    seen: set[str] = set()
    for rank, cpus in enumerate(job.cpus):
        sockets = {energy.domain(cpu, "socket") for cpu in cpus}
        if sockets & seen and sockets - seen:
            return [
                f"rank {rank} spans two sockets, so one's shared counters count twice, except "
                "energy: give --threads that divide a socket's cores"
            ]
        seen |= sockets
    return []


def _read(job: Job, group: str, counted: Counted, *variables: str) -> str:
    def command(words: list[str]) -> list[str]:
        return [*ON_THIS_NODE, REAL_CPU_NUMBERS, *variables, *_tool(job, group, words)]

    notify(f"reading group {group}" + (", for the whole run" if variables else ""))
    if job.mpirun:
        _try_group(group)
    output = _run(command, job)
    counted.commands.append(shlex.join(command(job.words)))
    counted.outputs.append(output)
    return output


def _tool(job: Job, group: str, words: list[str]) -> list[str]:
    pins = [",".join(map(str, cpus)) for cpus in job.cpus]
    options = ["-g", group, "-m", "-O"]
    if not job.mpirun:
        return ["likwid-perfctr", "-C", pins[0], *options, *words]
    open_mpi = "Open MPI" in job.mpi
    as_root = ["--allow-run-as-root"] if open_mpi and os.geteuid() == 0 else []
    if group == ENERGY_GROUP:
        # Before 5.5, likwid-mpirun drops AMD's meters. They are only read, so unlike other
        # shared counters they can be left to a likwid-perfctr on every rank.
        tool = ["mpirun", *as_root, "--bind-to", "none"]
        for rank, pin in enumerate(pins):
            own = ["likwid-perfctr", "-C", pin, *options, "-o", RANK_OUTPUT.format(rank)]
            tool += ["-np", "1", *own, *words, ":"]
        return tool[:-1]
    # likwid guesses wrong if several MPIs are installed. It calls all of MPICH's family mvapich2.
    options += ["-mpi", "openmpi" if open_mpi else "mvapich2"]
    options += ["--mpiopts", *as_root] if as_root else []
    return ["likwid-mpirun", "-np", str(len(pins)), "-pin", "_".join(pins), *options, *words]


def _try_group(group: str) -> None:
    """Tries the group alone: likwid-mpirun hides why it fails, and leaves processes behind."""
    cpu = str(machine.cores()[0])
    _output(["env", REAL_CPU_NUMBERS, "likwid-perfctr", "-C", cpu, "-g", group, "true"])


def _run(tool: Callable[[list[str]], list[str]], job: Job) -> str:
    """likwid passes a command's words through a shell unquoted, so the job goes in a script.

    likwid-mpirun also leaves files in $PWD, so it runs in a directory of its own. It takes the
    first mpirun on PATH, so that directory gets one that leads to ours.
    """
    with tempfile.TemporaryDirectory(prefix="halolife-") as scratch:
        script = Path(scratch, "job")
        script.write_text(
            f"cd {shlex.quote(str(Path.cwd()))} && exec {shlex.join(job.words)} >/dev/null\n",
            errors="surrogateescape",
        )
        environment = {"PWD": scratch, "OMP_PROC_BIND": "false"}
        if job.mpirun and (found := shutil.which(job.mpirun)):
            ours = Path(scratch, "mpirun")
            ours.write_text(
                f"#!/bin/sh\nPATH={shlex.quote(os.environ['PATH'])}\n"
                f'exec {shlex.quote(str(Path(found).absolute()))} "$@"\n',
                errors="surrogateescape",
            )
            ours.chmod(0o700)
            environment["PATH"] = f"{scratch}:{os.environ['PATH']}"
        command = ["env", "-C", scratch, "-u", "OMP_NUM_THREADS", "-u", "OMP_PLACES"]
        command += ["-u", "HALOLIFE_MARKERS"]
        output = _output([*command, *tool(["/bin/sh", str(script)])], environment)
        files = sorted(Path(scratch).glob(RANK_OUTPUT.format("*")))
        return output + "".join(file.read_text(errors="replace") for file in files)


def _output(command: list[str], environment: program.Environment = None) -> str:
    """Works like program.output, and also ends whatever the command leaves behind.

    likwid-perfctr forks and stops its child before it sets the counters up. If they are refused,
    it exits and leaves that child, which would hold our pipes open for ever.
    """
    with program.started(["setsid", *command], environment) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.communicate(timeout=0.2)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
                os.killpg(process.pid, signal.SIGCONT)
        return program.finish(process)
