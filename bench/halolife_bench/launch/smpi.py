"""Starts runs on a cluster that SimGrid simulates, with the engine's own code."""

import json
import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from halolife_bench import program
from halolife_bench.errors import BenchError
from halolife_bench.launch.calibration import Costs
from halolife_bench.launch.platforms import Platform
from halolife_bench.launch.request import Request, place
from halolife_bench.values import show_size

MODULE, CALIBRATOR = "halolife-smpi.so", "halolife-calibrate"
PLATFORM_FILE = "platform.xml"
NO_THREADS = "SimGrid can't run threads: use --launcher local or slurm"

# SimGrid's memory and start-up grow faster than the ranks. This many take 6 GB and minutes.
MOST_RANKS = 4096

# SimGrid's settings, unless the platform makes them. By its defaults, a failed MPI_Test costs
# 100 us, and collectives go through one rank.
USUAL = {
    "smpi/test": "0",
    "smpi/allreduce": "rdb",
    "smpi/barrier": "ompi_bruck",
    "smpi/gather": "ompi_binomial",
}
MODELLED = {"smpi/simulate-computation": "no", "smpi/cpu-threshold": "0"}


class Jitter(NamedTuple):
    share: float  # of each rank's sweeps
    factor: float  # by which those take longer
    seed: int


@dataclass(frozen=True)
class Model:
    """How long the ranks' computing takes, as smpi/model.h reads it."""

    kernel: str = ""
    costs: Costs | None = None  # with None, it is measured on this machine
    jitter: Jitter | None = None
    slow: dict[int, float] = field(default_factory=dict)  # the speeds of some ranks

    def text(self) -> str:
        members = vars(self) | {"jitter": self.jitter and self.jitter._asdict()}
        return json.dumps({k: v for k, v in members.items() if v}, separators=(",", ":"))


@dataclass(frozen=True)
class Smpirun:
    module: Path
    platform: Platform
    directory: Path  # for the platform and the host files
    model: Model = field(default_factory=Model)

    def cores(self, request: Request) -> int:
        return self.platform.cores

    def command(self, request: Request, arguments: list[str]) -> list[str]:
        usual = USUAL | {"smpi/host-speed": self.platform.speed}
        config = {name: v for name, v in usual.items() if name not in self.platform.configured}
        config |= MODELLED if self.model.costs else {}
        # smpirun splits the host file's path at spaces, so it is given a relative one.
        return [
            *("env", "-C", str(self.directory), f"HALOLIFE_MODEL={self.model.text()}"),
            *("smpirun", "-quiet", "-np", str(request.ranks), "-platform", PLATFORM_FILE),
            *("-hostfile", self._host_file(request), "--log=root.thres:warning"),
            *(f"--cfg={name}:{value}" for name, value in config.items()),
            *(str(self.module), *map(_escaped, arguments)),
        ]

    def write_files(self, request: Request) -> None:
        (self.directory / PLATFORM_FILE).write_bytes(self.platform.xml)
        each = place(request, self.platform.node_cores).ranks_per_node
        hosts = (f"{self.platform.hosts[rank // each]}\n" for rank in range(request.ranks))
        path = self.directory / self._host_file(request)
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(hosts))

    def _host_file(self, request: Request) -> str:
        return f"hosts/{request.ranks}-on-{place(request, self.platform.node_cores).nodes}.txt"


def _escaped(argument: str) -> str:
    """Escapes what smpirun would split or expand. smpi/arguments.c undoes it."""
    return re.sub(r"[%*?\[ \t\n]", lambda match: f"%{ord(match[0]):02X}", argument)


def check_fit(platform: Platform, ranks: int, board_bytes: float) -> None:
    """Refuses a run that is too large for the platform, or for this machine."""
    if ranks > platform.cores:
        raise BenchError(f"{ranks} ranks don't fit the {platform.cores} cores of {platform.name}")
    if ranks > MOST_RANKS:
        raise BenchError(f"{ranks} ranks are more than a simulation's limit of {MOST_RANKS}")
    # halolife checks each simulated node's share, but this machine holds them all.
    if board_bytes > (memory := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")):
        raise BenchError(
            f"the largest board needs {show_size(board_bytes)}, and the simulation has only this "
            f"machine's {show_size(memory)}"
        )


def version() -> str:
    return f"{program.output(['smpirun', '-version']).strip()}, simulated"


def find_module(halolife: Path) -> Path:
    """Looks in the build directory, and where `meson install` puts it with the calibrator."""
    if not shutil.which("smpirun"):
        raise BenchError("smpirun not found: install SimGrid (Debian: libsimgrid-dev)")
    home = halolife.resolve().parent
    for module in home / "smpi" / MODULE, home.parent / "libexec" / "halolife" / MODULE:
        if module.exists():
            return module
    raise BenchError(f"{halolife} was built without SimGrid: build it with -Dsmpi=enabled")
