"""Running a job under likwid-perfctr or likwid-mpirun, and running likwid-bench."""

import os
import re
import shlex
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.errors import notify
from halolife_bench.profile import counters
from halolife_bench.records import LifePoint

# Larger than any last-level cache, yet small enough for a job's share of a node.
STREAM_MB_PER_WORKER, LEAST_STREAM_MB = 64, 1000


@dataclass
class Counted:
    regions: dict[str, counters.Region] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)  # likwid's own, by group
    commands: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def has_counters(self) -> bool:
        return any(r.traffic or r.instructions_per_cycle for r in self.regions.values())


def count(job: list[str], point: LifePoint, mpi: str) -> Counted:
    """Runs the job, which is one rank's command, once for each group that is of use."""
    if not shutil.which("likwid-perfctr"):
        return Counted(problems=["likwid-perfctr is not on PATH"])
    if not program.result([job[0], "info", "--json"])["likwid"]:
        return Counted(problems=["halolife has no markers: build it with -Dlikwid=enabled"])
    try:
        groups = counters.choose_groups(program.output(["likwid-perfctr", "-a"]))
    except program.CommandError as error:
        return Counted(problems=[f"likwid-perfctr -a failed: {error}"])
    if not groups:
        return Counted(problems=[f"likwid has no event groups for this {machine.cpu_name()}"])

    counted = Counted()
    tables = {}
    for group in (group for level in groups.values() for group in level):
        tool = _tool(point, mpi, group)
        notify(f"reading group {group} with {tool[0]}")
        try:
            output = _run(tool, job)
        except program.CommandError as error:
            counted.problems.append(f"{tool[0]} -g {group} failed: {error}")
            continue
        counted.commands.append(shlex.join([*tool, *job]))
        counted.outputs[group] = output
        tables[group] = counters.parse(output)
        if not tables[group]:
            # likwid-mpirun can exit with 0 after it has failed.
            counted.problems.append(f"{tool[0]} -g {group} gave no regions")
            break
    counted.regions = counters.summarise(groups, tables)
    if counted.regions and not counted.has_counters:
        counted.problems.append("every counter read 0, as is usual in a virtual machine")
    return counted


def _tool(point: LifePoint, mpi: str, group: str) -> list[str]:
    cpus = [str(cpu) for cpu in machine.cores()[: point.workers]]
    options = ["-g", group, "-m", "-O"]
    if point.ranks == 1:
        return ["likwid-perfctr", "-C", ",".join(cpus), *options]
    # likwid looks for Open MPI in loaded modules, and its guess goes wrong beside another MPI.
    if "Open MPI" in mpi:
        options += ["-mpi", "openmpi"]
        options += ["--mpiopts", "--allow-run-as-root"] if os.geteuid() == 0 else []
    ranks = [cpus[first : first + point.threads] for first in range(0, len(cpus), point.threads)]
    pins = "_".join(",".join(rank) for rank in ranks)
    return ["likwid-mpirun", "-np", str(point.ranks), "-pin", pins, *options]


def _run(tool: list[str], job: list[str]) -> str:
    """likwid passes a command's words through a shell unquoted, so the job goes in a script.

    likwid-mpirun also leaves files in $PWD, so it runs in a directory of its own.
    """
    with tempfile.TemporaryDirectory(prefix="halolife-") as scratch:
        script = Path(scratch, "job")
        script.write_text(
            f"cd {shlex.quote(str(Path.cwd()))} && exec {shlex.join(job)} >/dev/null\n",
            errors="surrogateescape",
        )
        command = ["env", "-C", scratch, "-u", "OMP_NUM_THREADS", "-u", "OMP_PLACES"]
        environment = {"PWD": scratch, "OMP_PROC_BIND": "false"}
        return program.output([*command, *tool, "/bin/sh", script], environment)


def bandwidth_command(workers: int) -> list[str]:
    """Like the sweep, `update` reads each line of memory and writes it back in place."""
    offered = Path("/proc/cpuinfo").read_text().split()
    test = "update_avx" if "avx" in offered else "update"
    megabytes = max(LEAST_STREAM_MB, STREAM_MB_PER_WORKER * workers)
    # The chunk and stride put one thread on each core, where the default would fill its siblings.
    siblings = len(os.sched_getaffinity(0)) // len(machine.cores())
    return ["likwid-bench", "-t", test, "-W", f"N:{megabytes}MB:{workers}:1:{siblings}", "-i", "10"]


def bandwidth(command: list[str]) -> float:
    """In bytes per second."""
    if not shutil.which(command[0]):
        raise program.CommandError("it is not on PATH")
    found = re.search(r"^MByte/s:\s*([0-9.]+)$", program.output(command), re.MULTILINE)
    if not found or not float(found[1]):
        raise program.CommandError("it printed no bandwidth")
    return 1e6 * float(found[1])
