"""Running a job under likwid-perfctr or likwid-mpirun."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.errors import notify
from halolife_bench.profile import counters, names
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


@dataclass
class Counted:
    regions: dict[str, counters.Region] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)  # likwid's own, by group
    commands: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def has_counters(self) -> bool:
        return any(r.traffic or r.instructions_per_cycle for r in self.regions.values())


def count(job: list[str], point: LifePoint, mpi: str, mpirun: str | None) -> Counted:
    """Runs the job, which is one rank's command, once for each group that is of use."""
    if not shutil.which("likwid-perfctr"):
        return Counted(problems=["likwid-perfctr is not on PATH"])
    if not program.info(job[0])["likwid"]:
        return Counted(problems=["halolife has no markers: build it with -Dlikwid=enabled"])
    try:
        offered = names.offered(program.output(["likwid-perfctr", "-a"]))
    except program.CommandError as error:
        return Counted(problems=[f"likwid-perfctr -a failed: {error}"])
    groups = names.choose_groups(offered)
    wanted = [group for level in groups.values() for group in level]
    spare = [group for group in names.CYCLE_GROUPS if group in offered][:1]
    if not wanted + spare:
        return Counted(problems=[f"likwid has no event groups for this {machine.cpu_name()}"])

    counted = Counted()
    tables: counters.Tables = {}
    for group in wanted + spare:
        if group in spare and counters.count_cycles(tables):
            break
        tool = _tool(point, mpi, group)
        notify(f"reading group {group} with {tool[0]}")
        command = [*ON_THIS_NODE, REAL_CPU_NUMBERS, *tool]
        try:
            if point.ranks > 1:
                _try_group(group)
            output = _run(command, job, mpirun)
        except program.CommandError as error:
            counted.problems.append(f"{tool[0]} -g {group} failed: {error}")
            continue
        counted.commands.append(shlex.join([*command, *job]))
        counted.outputs[group] = output
        tables[group] = counters.parse(output)
        if not tables[group]:
            # likwid-mpirun can exit with 0 after it has failed.
            counted.problems.append(f"{tool[0]} -g {group} gave no regions")
            break
    counted.regions, gaps = counters.summarise(groups, tables)
    if counted.has_counters:
        counted.problems += gaps
    elif counted.regions:
        counted.problems.append("every counter read 0, as is usual in a virtual machine")
    return counted


def _tool(point: LifePoint, mpi: str, group: str) -> list[str]:
    cpus = [str(cpu) for cpu in machine.cores()[: point.workers]]
    options = ["-g", group, "-m", "-O"]
    if point.ranks == 1:
        return ["likwid-perfctr", "-C", ",".join(cpus), *options]
    # likwid guesses wrong if several MPIs are installed. It calls all of MPICH's family mvapich2.
    options += ["-mpi", "openmpi" if "Open MPI" in mpi else "mvapich2"]
    if "Open MPI" in mpi and os.geteuid() == 0:
        options += ["--mpiopts", "--allow-run-as-root"]
    ranks = [cpus[first : first + point.threads] for first in range(0, len(cpus), point.threads)]
    pins = "_".join(",".join(rank) for rank in ranks)
    return ["likwid-mpirun", "-np", str(point.ranks), "-pin", pins, *options]


def _try_group(group: str) -> None:
    """Tries the group alone: likwid-mpirun hides why it fails, and leaves processes behind."""
    cpu = str(machine.cores()[0])
    _output(["env", REAL_CPU_NUMBERS, "likwid-perfctr", "-C", cpu, "-g", group, "true"])


def _run(tool: list[str], job: list[str], mpirun: str | None) -> str:
    """likwid passes a command's words through a shell unquoted, so the job goes in a script.

    likwid-mpirun also leaves files in $PWD, so it runs in a directory of its own. It takes the
    first mpirun on PATH, so that directory gets one that leads to ours.
    """
    with tempfile.TemporaryDirectory(prefix="halolife-") as scratch:
        script = Path(scratch, "job")
        script.write_text(
            f"cd {shlex.quote(str(Path.cwd()))} && exec {shlex.join(job)} >/dev/null\n",
            errors="surrogateescape",
        )
        environment = {"PWD": scratch, "OMP_PROC_BIND": "false"}
        if mpirun and (found := shutil.which(mpirun)):
            ours = Path(scratch, "mpirun")
            ours.write_text(
                f"#!/bin/sh\nPATH={shlex.quote(os.environ['PATH'])}\n"
                f'exec {shlex.quote(str(Path(found).absolute()))} "$@"\n',
                errors="surrogateescape",
            )
            ours.chmod(0o700)
            environment["PATH"] = f"{scratch}:{os.environ['PATH']}"
        command = ["env", "-C", scratch, "-u", "OMP_NUM_THREADS", "-u", "OMP_PLACES"]
        return _output([*command, *tool, "/bin/sh", str(script)], environment)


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
