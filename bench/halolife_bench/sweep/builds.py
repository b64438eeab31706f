"""The halolife programs that a sweep runs, and their names in its rows."""

from pathlib import Path

from halolife_bench import program
from halolife_bench.errors import BenchError
from halolife_bench.machine import Machine
from halolife_bench.records import DEVICE_KERNEL
from halolife_bench.settings import Build, Settings


def identify(settings: Settings, halolife: Path, here: Machine) -> Build:
    """Refuses a build that lacks a kernel, except under Slurm, whose nodes may have others."""
    if settings.kernel and settings.launcher != "slurm":
        usable = ["auto", *program.info(halolife)["kernels"]]
        if others := [k for k in settings.kernel if k not in ("", DEVICE_KERNEL, *usable)]:
            raise BenchError(f"--kernel {others[0]}: {halolife} can run {', '.join(usable)} here")
    return Build(str(halolife), here.build, here.mpi)


def named(builds: list[Build], earlier: dict[str, Build]) -> dict[str, Build]:
    """Names the builds for the column `program`. A build that has run before keeps its name."""
    known = {build.checksum: name for name, build in earlier.items()}
    if not any(build.checksum in known for build in builds):
        earlier, known = {}, {builds[0].checksum: ""}
    first = Path(earlier.get("", builds[0]).path)
    # A rebuilt program inherits its path's name, so continuing.py refuses to mix their rows.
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
