"""The halolife programs that a sweep runs, and their names in its rows."""

from pathlib import Path

from halolife_bench import program
from halolife_bench.errors import BenchError
from halolife_bench.machine import Machine
from halolife_bench.records import DEVICE_KERNEL
from halolife_bench.sweep.settings import Build, Settings


def identify(settings: Settings, halolife: Path, here: Machine) -> Build:
    """Refuses one that can't do what is asked. A cluster's nodes may have other kernels."""
    if settings.kernel and settings.launcher != "slurm":
        usable = ["auto", *program.info(halolife)["kernels"]]
        if others := [k for k in settings.kernel if k not in ("", DEVICE_KERNEL, *usable)]:
            raise BenchError(f"--kernel {others[0]}: {halolife} can run {', '.join(usable)} here")
    return Build(str(halolife), here.build, here.mpi)


def named(builds: list[Build], earlier: dict[str, Build]) -> dict[str, Build]:
    """By the rows' `program`. A build keeps the name that it has in the sweep already."""
    known = {build.checksum: name for name, build in earlier.items()}
    if not any(build.checksum in known for build in builds):
        earlier, known = {}, {builds[0].checksum: ""}
    first = Path(earlier.get("", builds[0]).path)
    # A rebuilt program takes the name of what it replaced, and so is refused if that has rows.
    replaced = {build.path: name for name, build in earlier.items()}
    found: dict[str, Build] = {}
    for build in builds:
        name = known.get(build.checksum, replaced.get(build.path))
        if name is None or (name in found and build.checksum not in known):
            parts = [part for part in Path(build.path).parts[::-1] if part not in first.parts]
            free = [part for part in parts if part not in {*earlier, *found, "first", "bin"}]
            name = [*free, build.checksum][0]
        if name in found:
            raise BenchError(f"--halolife: {found[name].path} and {build.path} are the same build")
        known[build.checksum] = name
        found[name] = build
    return found
