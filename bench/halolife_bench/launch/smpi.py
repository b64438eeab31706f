"""Starts runs on a cluster that SimGrid simulates.

The engine's own code computes the real board. SimGrid times each stretch between two MPI calls on
this machine, gives that time to the rank's simulated core, and models the messages.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from halolife_bench import program
from halolife_bench.errors import BenchError
from halolife_bench.launch.request import Request
from halolife_bench.values import show_size

MODULE = "halolife-smpi.so"


@dataclass(frozen=True)
class Platform:
    """As platforms/NAME.xml has it."""

    nodes: int
    node_cores: int

    @property
    def cores(self) -> int:
        return self.nodes * self.node_cores


PLATFORMS = {"ethernet": Platform(6, 4), "fabric": Platform(32, 32)}


def check_fit(name: str, ranks: int, board_bytes: float) -> None:
    """Refuses a run that is too large for the platform, or for this machine."""
    if ranks > (cores := PLATFORMS[name].cores):
        raise BenchError(f"{ranks} ranks don't fit the {cores} cores of {name}")
    # halolife checks each simulated node's share, but this machine holds them all.
    if board_bytes > (memory := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")):
        raise BenchError(
            f"the largest board needs {show_size(board_bytes)}, and the simulation has only this "
            f"machine's {show_size(memory)}"
        )


class Smpirun:
    def __init__(self, halolife: Path, name: str, directory: Path) -> None:
        self.name = name
        self.platform = PLATFORMS[name]
        self.directory = directory
        if not shutil.which("smpirun"):
            raise BenchError("smpirun not found: install SimGrid (Debian: libsimgrid-dev)")
        self.module = _find_module(halolife)

    def version(self) -> str:
        return f"{program.output(['smpirun', '-version']).strip()}, simulated"

    def write_platform(self) -> None:
        """Into the directory, which so keeps what was simulated."""
        source = Path(__file__).with_name("platforms") / f"{self.name}.xml"
        shutil.copyfile(source, self.directory / "platform.xml")
        hosts = (
            f"node-{core // self.platform.node_cores}\n" for core in range(self.platform.cores)
        )
        (self.directory / "hosts.txt").write_text("".join(hosts))

    def cores(self, request: Request) -> int:
        return self.platform.cores

    def command(self, request: Request, arguments: list[str]) -> list[str]:
        # smpirun splits the host file's path at spaces, so it is given a relative one.
        return [
            *("env", "-C", str(self.directory), "smpirun", "-quiet", "-np", str(request.ranks)),
            *("-platform", "platform.xml", "-hostfile", "hosts.txt", "--log=root.thres:warning"),
            *(str(self.module), *arguments),
        ]


def _find_module(halolife: Path) -> Path:
    """In the build directory, or where `meson install` puts it."""
    home = halolife.resolve().parent
    for module in home / "smpi" / MODULE, home.parent / "libexec" / "halolife" / MODULE:
        if module.exists():
            return module
    raise BenchError(f"{halolife} was built without SimGrid: build it with -Dsmpi=enabled")
