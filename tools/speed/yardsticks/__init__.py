"""The programs that halolife is measured against. Those in C are compiled for this processor."""

import importlib.util
import platform
from pathlib import Path

from halolife_bench import machine, program

# With gcc 12, the baseline's fastest build on Zen 4 and 5 is the one for Ice Lake.
NATIVE = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"
BEST = "-march=icelake-server" if machine.cpu_has("avx512_vbmi2") else NATIVE

# The source and the flags of each yardstick.
RECIPES = {
    "barrier": ["barrier.c", "-O2"],
    "lifetimes": ["lifetimes.c", "-O3", NATIVE],
    "baseline": ["baseline.c", "-O3", BEST],
    "baseline-portable": ["baseline.c", "-O3"],
    "baseline-avx2": ["baseline.c", "-O3", "-march=haswell"],
}
if (helics := importlib.util.find_spec("helics")) and helics.origin:
    home = Path(helics.origin).with_name("install")
    for library in home.glob("lib*/libhelics.so"):
        link = [str(library), f"-Wl,-rpath,{library.parent}"]
        RECIPES["helics"] = ["helics_ring.c", "-O2", f"-I{home / 'include'}", *link]


def rate(name: str, *arguments: object, threads: int = 1) -> float:
    """Runs a yardstick, which prints its cell updates, soups or thread steps per second."""
    source, *flags = RECIPES[name]
    built = program.compiled(Path(__file__).with_name(source), *flags)
    return float(program.output([built, *map(str, arguments)], {"OMP_NUM_THREADS": str(threads)}))
