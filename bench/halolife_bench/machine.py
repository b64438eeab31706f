"""What a measurement was taken on."""

import hashlib
import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from halolife_bench import __version__, environment, program
from halolife_bench.errors import BenchError


@dataclass(frozen=True)
class Machine:
    host: str
    cpu: str
    system: str
    versions: str  # of halolife and halolife-bench
    compiler: str
    mpi: str
    build: str = ""  # a checksum of the program
    environment: str = ""  # the MPI and OpenMP variables that were set, as NAME=VALUE for a shell
    caches: str = ""  # the data caches of one core in bytes, as L1=49152 L2=1048576 L3=33554432


def describe(halolife: Path) -> Machine:
    try:
        info = program.info(halolife)
    except program.CommandError as error:
        raise BenchError(f"{halolife} info failed: {error}") from None
    versions = f"halolife {info['version']}, "
    return here(sha256(halolife)[:12], info["mpi"], info["build"], versions)


def here(build: str, mpi: str, compiler: str = "", versions: str = "") -> Machine:
    """This machine, with what is known of the program that runs on it."""
    return Machine(
        host=platform.node(),
        cpu=cpu_name(),
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        versions=f"{versions}halolife-bench {__version__}",
        compiler=compiler,
        mpi=mpi,
        build=build,
        environment=environment.tuning(),
        caches=caches(cores()[0]),
    )


def devices(halolife: Path) -> list[str]:
    """The names of the best OpenCL device here, and of all that are like it."""
    (here,) = program.info(halolife)["placement"]
    names = [device["name"] for device in here["devices"]]  # the best comes first
    return [name for name in names if name == names[0]]


def sha256(path: Path) -> str:
    found = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            found.update(block)
    return found.hexdigest()


def caches(cpu: int) -> str:
    """The data caches of one core. A shared cache counts with its whole size."""
    found = []
    for cache in Path(f"/sys/devices/system/cpu/cpu{cpu}/cache").glob("index*/size"):
        if cache.with_name("type").read_text().strip() != "Instruction":
            size = int(cache.read_text().strip().removesuffix("K")) * 1024
            found.append(f"L{cache.with_name('level').read_text().strip()}={size}")
    return " ".join(sorted(found))


def cpu_name() -> str:
    return _model(Path("/proc/cpuinfo").read_text())


def core_kinds() -> dict[int, str]:
    """For each of cores(), a text that is the same for cores that should be equally fast.

    A hybrid x86 CPU gives all its cores one name, but each kind has caches of its own size. The
    highest clock rate is no part of a kind, since a node with a wrong one is a slow node.
    """
    entries = re.split(r"^processor\s*: (\d+)$", Path("/proc/cpuinfo").read_text(), flags=re.M)
    entry = dict(zip(map(int, entries[1::2]), entries[2::2], strict=True))
    return {cpu: f"{_model(entry.get(cpu, ''))} {caches(cpu)}".strip() for cpu in cores()}


def _model(cpuinfo: str) -> str:
    """The model's name and numbers, since virtual machines give several models one name."""
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", cpuinfo, re.MULTILINE))
    if {"model name", "cpu family", "model"} <= fields.keys():
        return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"
    return f"{platform.machine()} {fields.get('CPU part', '')}".strip()


def cpu_has(flag: str) -> bool:
    return flag in Path("/proc/cpuinfo").read_text().split()


def cores() -> list[int]:
    """One CPU number for each physical core that this process may use."""
    return _first_of_each_core(os.sched_getaffinity(0))


def node_cores() -> int:
    """The physical cores of the whole machine."""
    return len(_first_of_each_core(range(os.cpu_count() or 1)))


def _first_of_each_core(cpus: Iterable[int]) -> list[int]:
    first: dict[str, int] = {}
    for cpu in sorted(cpus):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        first.setdefault(siblings.read_text() if siblings.exists() else str(cpu), cpu)
    return list(first.values())
