"""What a sweep was asked to do, with every default filled in."""

import re
from dataclasses import dataclass, field

from halolife_bench.records import Series


@dataclass(frozen=True)
class Settings:
    """Named as the options are, with times in microseconds. A study leaves the others' empty."""

    study: str
    launcher: str
    repeats: int
    platform: str = ""
    label: str = ""
    cores: int = 0
    timeout: int | None = None

    rows: int = 0
    cols: int = 0
    generations: int = 0
    kernel: str = ""
    workers: list[int] = field(default_factory=list)
    threads: int = 1
    halo_depth: list[int] = field(default_factory=list)
    max_delay: list[int] = field(default_factory=list)
    noise: float = 0.0
    pause: int = 0

    assets: list[int] = field(default_factory=list)
    step: int = 0
    steps: list[int] = field(default_factory=list)
    duration: int = 0
    work: list[str] = field(default_factory=list)

    mpirun: str = ""
    mpi: str = ""
    partition: str = ""
    account: str = ""
    modules: list[str] = field(default_factory=list)
    time: str = ""
    shared: bool = False
    sbatch: list[str] = field(default_factory=list)

    # No options, but a sweep that is continued must not change them either.
    build: str = ""  # a checksum of the program
    cpu: str = ""  # empty if the runs are on other nodes

    @property
    def series(self) -> Series:
        return Series(self.study, self.launcher, self.platform, self.launcher == "smpi", self.label)

    @property
    def name(self) -> str:
        """Of its files and jobs."""
        label = re.findall(r"\w+", self.label[:40].lower())
        return "-".join(filter(None, [self.study, self.launcher, self.platform, *label]))
