"""What a sweep was asked to do, with every default filled in, and its form in settings.json."""

import dataclasses
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halolife_bench.errors import BenchError
from halolife_bench.records import DEVICE_KERNEL, Series

FILE = "settings.json"


@dataclass(frozen=True)
class Build:
    """One halolife program."""

    path: str  # empty, as is the MPI, in the settings of version 1.0
    checksum: str
    mpi: str = ""


@dataclass(frozen=True)
class Board:
    """A workload as halolife reads it. In the weak study, the rows are those of one worker."""

    rows: int
    cols: int
    generations: int
    rule: str = "B3/S23"
    boundary: str = "dead"
    seed: int | None = 1
    density: float | None = 0.5
    input: str = ""  # its whole path
    input_sha256: str = ""
    own_size: bool = False  # the input's: naming it would end an infinite plane and move the cells


@dataclass(frozen=True)
class Settings:
    """Named as the options are, with times in microseconds. A study leaves the others' empty."""

    study: str
    launcher: str
    repeats: int
    warmup: int = 0
    platform: str = ""
    label: str = ""
    timeout: int | None = None

    boards: list[Board] = field(default_factory=list)  # what the workload's options come to
    updates: int = 0
    options: list[str] = field(default_factory=list)  # further words for halolife run
    workers: list[int] = field(default_factory=list)
    cores: list[int] = field(default_factory=list)
    nodes: list[int] = field(default_factory=list)
    cores_per_node: int = 0  # 0 if unknown, or if the launcher knows it itself
    gpus: list[int] = field(default_factory=list)  # the workers of the opencl kernel
    gpus_per_node: int = 0  # as for the cores
    threads: list[int] = field(default_factory=list)
    kernel: list[str] = field(default_factory=list)
    balance: list[str] = field(default_factory=list)
    halo_depth: list[int] = field(default_factory=list)  # 0 is auto, here and in max_delay
    max_delay: list[int] = field(default_factory=list)
    noise: list[float] = field(default_factory=list)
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
    gpu_sbatch: list[str] = field(default_factory=list)

    cluster: str = ""  # --platform as it was given; `platform` is its name
    timing: str = ""
    calibration: str = ""
    jitter: list[str] = field(default_factory=list)  # empty text is none, here and in slow_ranks
    slow_ranks: list[str] = field(default_factory=list)

    builds: dict[str, Build] = field(default_factory=dict)  # all so far, by the rows' `program`
    programs: list[str] = field(default_factory=list)  # those that this command runs
    cpu: str = ""  # empty if the runs are on other nodes
    device: str = ""  # the name of the OpenCL device here; empty if Slurm hands out GPUs
    environment: str | None = None  # of the command itself; version 1.0 didn't keep it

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

    @property
    def name(self) -> str:
        """Of its files and jobs."""
        words = re.findall(r"\w+", f"{self.platform[:60]} {self.label[:40]}".lower())
        return "-".join([self.study, self.launcher, *words])


def write(directory: Path, settings: Settings) -> None:
    (directory / FILE).write_text(json.dumps(dataclasses.asdict(settings), indent=1) + "\n")


def stored(directory: Path) -> Settings | None:
    """Those of the last command that wrote to this sweep, if there was one."""
    path = directory / FILE
    return read(directory) if path.is_file() and path.stat().st_size else None


def read(directory: Path) -> Settings:
    path = directory / FILE
    try:
        found = json.loads(path.read_bytes())
        if "builds" not in found:
            found = _from_version_1_0(found)
        found["boards"] = [Board(**board) for board in found["boards"]]
        found["builds"] = {  # without what version 1.1 also noted of them
            name: Build(build["path"], build["checksum"], build.get("mpi", ""))
            for name, build in found["builds"].items()
        }
        return Settings(**found)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise BenchError(f"{path} is damaged: use another --out or --label") from None


def _from_version_1_0(old: dict[str, Any]) -> dict[str, Any]:
    """They must plan the same runs in the same order, since queued jobs name runs by number."""
    board = {name: old.pop(name) for name in ("rows", "cols", "generations")}
    build = {"path": "", "checksum": old.pop("build")}
    return old | {
        **{
            name: [old[name]] if old[name] else []
            for name in ("cores", "threads", "kernel", "noise")
        },
        "balance": ["off"] if old["study"] == "delay" else [],  # its halolife moved no rows
        "boards": [] if old["study"] == "sync" else [board],
        "builds": {"": build},
        "programs": [""],
        "timing": "measured" if old["launcher"] == "smpi" else "",
    }
