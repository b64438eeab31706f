"""Runs the board on every core of this node at once, for one stage of a screen.

A stage is ROUNDS rounds. In a round, each core runs the board again and again, in processes of its
own, so that neither a slow core nor one unlucky layout of memory affects the rest.

    node.py HALOLIFE SECONDS    prints a line of JSON for each core
"""

import contextlib
import dataclasses
import json
import os
import platform
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from halolife_bench import cli, environment, machine, program

# The board fits in a core's own cache. Under Fredkin's rule, a torus with no side that 3 divides is
# reversible, so a wrong bit can't die out as it often does in Conway's Life.
ROWS, COLS, GENERATIONS, RULE = 500, 2048, 25_000, "B1357/S02468"
BOARD = [str(ROWS), str(COLS), str(GENERATIONS), "--rule", RULE, "--boundary", "torus"]
# The known answer. It must not be computed by the cores that are on trial.
DIGEST = "a74aff6a1a2cf044"

ROUNDS = 12
HANG_SECONDS = 3  # after another core has ended the round
ALL_HANG_SECONDS = 20

# One core's round, which begins at the end of its input and lasts while the file $0 exists. A shell
# starts the runs because one Python process couldn't keep up with hundreds of cores.
LOOP = 'read -r _; while "$@" || exit; [ -e "$0" ] && kill -0 $PPID; do :; done'
VARIABLES = {
    # Otherwise MPI's hwloc reads the whole node's topology, and visits every CPU, at each start.
    "HWLOC_COMPONENTS": "no_os,stop",
    "OMP_PROC_BIND": "false",
}


@dataclass
class Core:
    node: str
    cpu: int  # as Linux numbers them
    kind: str
    node_cores: int  # including those that we may not use
    seconds: list[float] = field(default_factory=list)  # the mean of its runs in each round
    fault: str = ""  # wrong, crashed or hung; it then runs no more
    detail: str = ""


def measure(halolife: Path, seconds: float) -> list[Core]:
    node = os.environ.get("SLURMD_NODENAME") or platform.node().partition(".")[0]
    total = machine.node_cores()
    cores = [Core(node, cpu, kind, total) for cpu, kind in machine.core_kinds().items()]
    began = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="halolife-screen-") as scratch:
        for number in range(1, ROUNDS + 1):
            if working := [core for core in cores if not core.fault]:
                _round(halolife, working, Path(scratch), began + seconds * number / ROUNDS)
    return cores


def _round(halolife: Path, cores: list[Core], scratch: Path, end: float) -> None:
    """Each core ends the run that it is in, and so makes at least one."""
    flag, env = scratch / "running", environment.of(halolife) | VARIABLES
    run = [str(halolife), *BOARD, *program.EVERY_CELL, "--threads", "1", "--json"]
    loops: dict[int, subprocess.Popen[bytes]] = {}
    flag.touch()
    try:
        # All begin when the pipe closes. A core that began early would have a higher clock rate.
        reading, writing = os.pipe()
        with os.fdopen(reading) as gate, os.fdopen(writing, "w"):
            for core in cores:
                with (scratch / str(core.cpu)).open("w") as log:
                    loops[core.cpu] = subprocess.Popen(
                        ["taskset", "-c", str(core.cpu), "sh", "-c", LOOP, str(flag), *run],
                        env=env,
                        stdin=gate,
                        stdout=log,
                        stderr=log,
                        start_new_session=True,
                    )
        time.sleep(max(0, end - time.monotonic()))
        flag.unlink()
        _wait(loops.values())
    finally:
        hung = [cpu for cpu, loop in loops.items() if loop.poll() is None]
        for cpu in hung:
            os.killpg(loops[cpu].pid, signal.SIGKILL)
            with contextlib.suppress(subprocess.TimeoutExpired):  # a dead core can't even end it
                loops[cpu].wait(0.01)
    for core in cores:
        if core.cpu in hung:
            core.fault, core.detail = "hung", "a run didn't end"
        else:
            log_text = (scratch / str(core.cpu)).read_text(errors="replace")
            _record(core, loops[core.cpu].returncode, log_text)


def _wait(loops: Iterable["subprocess.Popen[bytes]"]) -> None:
    deadline = time.monotonic() + ALL_HANG_SECONDS
    while None in (codes := [loop.poll() for loop in loops]) and time.monotonic() < deadline:
        if 0 in codes:
            deadline = min(deadline, time.monotonic() + HANG_SECONDS)
        time.sleep(0.01)


def _record(core: Core, code: int, log: str) -> None:
    runs, messages = [], []
    for line in log.splitlines():
        try:
            result = json.loads(line)
            runs.append((result["digest"], float(result["seconds"]["evolve"])))
        except (ValueError, LookupError, TypeError):
            messages.append(line)
    if wrong := [digest for digest, _ in runs if digest != DIGEST]:
        core.fault, core.detail = "wrong", f"digest {wrong[0]}, not {DIGEST}"
    elif code or not runs:
        said = " ".join(" ".join(messages).split()).encode("ascii", "replace").decode()
        core.fault, core.detail = "crashed", f"exit {code}: {said[:150] or 'no result'}"
    else:
        core.seconds.append(round(statistics.fmean(seconds for _, seconds in runs), 7))


def main(halolife: str, seconds: str) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for core in measure(Path(halolife), float(seconds)):
        # srun keeps a line whole if it has under 1024 bytes.
        print(json.dumps(dataclasses.asdict(core)), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(cli.guarded(lambda: main(*sys.argv[1:])))
