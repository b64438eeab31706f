"""What a sweep was asked to do, with every default filled in. This is what settings.json holds."""

import re
from dataclasses import dataclass, field

from halolife_bench.records import DEVICE_KERNEL, Board, Series

LAUNCHERS = ("local", "slurm", "smpi")


@dataclass(frozen=True)
class Build:
    """One halolife program, or one --command."""

    path: str  # empty, as is the MPI, in the settings of version 1.0
    checksum: str
    mpi: str = ""
    command: str = ""  # --command, with its placeholders; empty for halolife
    files: list[str] = field(default_factory=list)  # the command's programs and scripts

    @property
    def name(self) -> str:
        return " with ".join(self.files) or self.path


@dataclass(frozen=True)
class Settings:
    """Fields are named as the options are, and are empty for an option that the study lacks.

    Times are in microseconds.
    """

    study: str
    launcher: str
    repeats: int
    warmup: int = 0
    platform: str = ""
    label: str = ""
    timeout: int | None = None

    boards: list[Board] = field(default_factory=list)  # each combination of the workload's options
    updates: int = 0
    options: list[str] = field(default_factory=list)  # further words for halolife run
    workers: list[int] = field(default_factory=list)
    cores: list[int] = field(default_factory=list)
    nodes: list[int] = field(default_factory=list)
    cores_per_node: int = 0  # 0 if unknown, or if the launcher knows it itself
    gpus: list[int] = field(default_factory=list)  # the workers of the opencl kernel
    gpus_per_node: int = 0  # likewise
    threads: list[int] = field(default_factory=list)
    kernel: list[str] = field(default_factory=list)
    balance: list[str] = field(default_factory=list)
    halo_depth: list[int] = field(default_factory=list)  # 0 is auto, here and in max_delay
    max_delay: list[int] = field(default_factory=list)
    noise: list[float] = field(default_factory=list)
    pause: int = 0

    command: list[str] = field(default_factory=list)
    directory: str = ""  # the command's working directory
    size: list[str] = field(default_factory=list)  # --sizes, for {size}
    dimensions: int = 0
    time_pattern: str = ""
    time_matches: str = ""
    time_unit: str = ""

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
    gpu_sbatch: list[str] = field(default_factory=list)

    cluster: str = ""  # --platform as it was given; `platform` is its name
    timing: str = ""
    calibration: str = ""
    jitter: list[str] = field(default_factory=list)  # "" means none, here and in slow_ranks
    slow_ranks: list[str] = field(default_factory=list)

    builds: dict[str, Build] = field(default_factory=dict)  # all ever run, by the column `program`
    programs: list[str] = field(default_factory=list)  # the builds that this command runs
    cpu: str = ""  # empty if the runs are on other nodes
    device: str = ""  # the name of the OpenCL device here; empty if Slurm hands out GPUs
    environment: str | None = None  # as in Machine; version 1.0 didn't keep it

    @property
    def series(self) -> Series:
        simulated = self.launcher == "smpi"
        return Series(self.study, self.launcher, self.platform, simulated, self.label, self.timing)

    @property
    def uses_gpus(self) -> bool:
        return DEVICE_KERNEL in self.kernel

    @property
    def only_gpus(self) -> bool:
        return self.kernel == [DEVICE_KERNEL]

    def sbatch_options(self, gpus: bool) -> list[str]:
        return self.sbatch + (self.gpu_sbatch if gpus else [])

    @property
    def name(self) -> str:
        """Of its files and jobs."""
        words = re.findall(r"\w+", f"{self.platform[:60]} {self.label[:40]}".lower())
        return "-".join([self.study, self.launcher, *words])
