"""What a launcher is asked for, and what it answers."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Request:
    ranks: int
    cpus: int  # for each rank
    uses_mpi: bool = True  # or else it is one process, kept to its CPUs
    wrapper: tuple[str, ...] = ()  # words before each rank's program; not for simulated ranks
    nodes: int | None = None  # None leaves it to the launcher, which takes the fewest that hold it


class Launcher(Protocol):
    def cores(self, request: Request) -> int:
        """How many the run can use."""

    def command(self, request: Request, arguments: list[str]) -> list[str]:
        """Starts halolife with these arguments."""
