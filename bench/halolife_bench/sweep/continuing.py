"""What a later command may add to a sweep, and what would mix unlike runs in one table."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from halolife_bench import catalog
from halolife_bench.errors import ELSEWHERE, BenchError
from halolife_bench.records import Point
from halolife_bench.settings import Build, Settings

# These settings change the figures and are in no column, so a later command must repeat them.
FIXED = (
    *("label", "cpu", "mpirun", "mpi", "partition", "modules", "shared", "sbatch"),
    *("platform", "timing", "calibration"),
)


def conflicts(
    old: Settings, new: Settings, measured: list[Point], planned: list[Point]
) -> Iterator[str]:
    """Why the new command can't add to the table. Each follows "the table was begun with"."""
    study = catalog.of(new)
    fixed = [*FIXED, *study.fixed]
    before_on, now_on = ({point.on_gpus for point in side} for side in (measured, planned))
    if old.nodes and new.nodes and False in before_on & now_on:
        fixed.append("cores_per_node")
    if True in before_on & now_on:
        fixed.append("gpu_sbatch")
        fixed += ["device"] if old.device and new.device else []
        fixed += ["gpus_per_node"] if old.nodes and new.nodes else []
    for name in fixed:
        if (before := getattr(old, name)) != (now := getattr(new, name)):
            yield f"{name.replace('_', ' ')} {before!r}, not {now!r}: {ELSEWHERE}"
    if bool(old.nodes) != bool(new.nodes):
        yield f"{'--nodes, not without' if old.nodes else 'workers, not --nodes'}: {ELSEWHERE}"
    yield from _other_builds(old, new)
    if old.environment is not None and (change := changed(old.environment, new.environment or "")):
        yield f"{change}: set it as it was, or {ELSEWHERE}"
    yield from study.conflicts(measured, planned)


def changed(before: str, now: str, ignored: Iterable[str] = ()) -> str:
    """The variables that differ between two values of Machine.environment, in words."""
    old, new = ({w.partition("=")[0]: w for w in shlex.split(text)} for text in (before, now))
    names = sorted({n for n in old | new if old.get(n) != new.get(n)} - {*ignored})
    was, are = (" and ".join(side.get(n, f"{n} unset") for n in names) for side in (old, new))
    return f"{was}, not {are}" if names else ""


def _other_builds(old: Settings, new: Settings) -> Iterator[str]:
    for name in new.programs:
        before, now = old.builds.get(name), new.builds[name]
        if before and before.command != now.command:
            was, asked = shlex.quote(before.command), shlex.quote(now.command)
            yield f"--command {was}, not {asked}: to compare them, give both, or {ELSEWHERE}"
        elif before and before.checksum != now.checksum:
            both = "give --command for each" if now.command else "list them in --halolife"
            yield (
                f"build {before.checksum}, and {now.name} is {now.checksum}: to compare them, "
                f"keep both and {both}, or else {ELSEWHERE}"
            )
        elif before and before.mpi not in ("", now.mpi):
            yield f"{before.mpi}, not {now.mpi}: load that again, or {ELSEWHERE}"


def name_builds(builds: list[Build], earlier: dict[str, Build]) -> dict[str, Build]:
    """Names the builds for the column `program`. A build that has run before keeps its name."""
    if builds[0].command:
        return _name_commands(builds, earlier)
    known = {build.checksum: name for name, build in earlier.items()}
    if not any(build.checksum in known for build in builds):
        earlier, known = {}, {builds[0].checksum: ""}
    first = Path(earlier.get("", builds[0]).path)
    # A rebuilt program inherits its path's name, so `conflicts` refuses to mix their rows.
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


def _name_commands(builds: list[Build], earlier: dict[str, Build]) -> dict[str, Build]:
    """Commands are numbered. One that differs only in its quotes or spaces has run before."""
    known = {tuple(shlex.split(build.command)): name for name, build in earlier.items()}
    names = [known.get(tuple(shlex.split(build.command))) for build in builds]
    found: dict[str, Build] = {}
    for name, build in zip(names, builds, strict=True):
        if name is not None:
            found[name] = replace(build, command=earlier[name].command)
        elif not found and set(names) == {None}:
            found[""] = build  # so that `conflicts` refuses it, if the first command has results
        else:
            found[str(len(earlier | found) + 1)] = build
    return found
