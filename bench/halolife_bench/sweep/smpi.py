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
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.studies import Point
from halolife_bench.sweep.values import show_size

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


class Smpirun:
    def __init__(self, settings: Settings, halolife: Path, directory: Path) -> None:
        self.name = settings.platform
        self.platform = PLATFORMS[self.name]
        self.directory = directory
        if settings.study in ("sync", "delay") or settings.threads > 1:
            cause = "pause a rank" if settings.study == "delay" else "run threads"
            raise BenchError(f"SimGrid can't {cause}: use --launcher local or slurm")
        if (ranks := max(settings.workers, default=settings.cores)) > self.platform.cores:
            raise BenchError(
                f"{ranks} ranks don't fit the {self.platform.cores} cores of {self.name}"
            )
        # halolife checks each simulated node's share, but this machine holds them all.
        needed = settings.rows * settings.cols / 8 * (ranks if settings.study == "weak" else 1)
        if needed > (memory := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")):
            raise BenchError(
                f"the largest board needs {show_size(needed)}, and the simulation has only this "
                f"machine's {show_size(memory)}"
            )
        if not shutil.which("smpirun"):
            raise BenchError("smpirun not found: install SimGrid (Debian: libsimgrid-dev)")
        self.module = _find_module(halolife)

    def version(self) -> str:
        return f"{program.output(['smpirun', '-version']).strip()}, simulated"

    def write_platform(self) -> None:
        """The sweep keeps what it simulated."""
        source = Path(__file__).with_name("platforms") / f"{self.name}.xml"
        shutil.copyfile(source, self.directory / "platform.xml")
        hosts = (
            f"node-{core // self.platform.node_cores}\n" for core in range(self.platform.cores)
        )
        (self.directory / "hosts.txt").write_text("".join(hosts))

    def cores(self, point: Point) -> int:
        return self.platform.cores

    def command(self, point: Point, arguments: list[str]) -> list[str]:
        # smpirun splits the host file's path at spaces, so it is given a relative one.
        return [
            *("env", "-C", str(self.directory), "smpirun", "-quiet", "-np", str(point.workers)),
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
