"""Each yardstick's source and flags, and the rate that it measures."""

import functools
import importlib.util
import platform
import tempfile
from pathlib import Path

from halolife_bench import program
from halolife_bench.yardsticks import compiler


def _has(flag: str) -> bool:
    return flag in Path("/proc/cpuinfo").read_text().split()


def _recipes() -> dict[str, tuple[str, list[str]]]:
    # With gcc 12, the baseline's fastest build on Zen 4 and 5 is the one for Ice Lake.
    native = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"
    best = "-march=icelake-server" if _has("avx512_vbmi2") else native
    recipes = {
        "barrier": ("barrier.c", ["-O2"]),
        "baseline": ("baseline.c", ["-O3", best]),
        "baseline-portable": ("baseline.c", ["-O3"]),
    }
    if _has("avx2"):
        recipes["baseline-avx2"] = ("baseline.c", ["-O3", "-march=haswell"])
    if _has("avx512f"):
        recipes["ceiling"] = ("ceiling.c", ["-O2", "-mavx512f"])
    if (helics := importlib.util.find_spec("helics")) and helics.origin:
        home = Path(helics.origin).with_name("install")
        for library in home.glob("lib*/libhelics.so"):
            link = [str(library), f"-Wl,-rpath,{library.parent}"]
            recipes["helics"] = ("helics_ring.c", ["-O2", f"-I{home / 'include'}", *link])
    return recipes


def available(name: str) -> bool:
    return name in _recipes()


@functools.cache
def _directory() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="halolife-yardsticks-")


@functools.cache
def build(name: str) -> Path:
    source, flags = _recipes()[name]
    target = Path(_directory().name, name)
    compiler.build(Path(__file__).with_name(source), flags, target, f"the {name} yardstick")
    return target


def rate(name: str, *arguments: object, threads: int = 1) -> float:
    """What the yardstick prints: cell updates or thread steps per second."""
    command = [str(word) for word in (build(name), *arguments)]
    return float(program.output(command, {"OMP_NUM_THREADS": str(threads)}))


def ceiling() -> float | None:
    """Cell updates per second that one core's logic units allow, or None without AVX-512."""
    return rate("ceiling") if available("ceiling") else None
