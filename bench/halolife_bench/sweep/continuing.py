"""What a later command may add to a sweep, and what would mix unlike runs in one table."""

import shlex
from collections.abc import Iterable, Iterator

from halolife_bench.records import LifePoint
from halolife_bench.sweep.settings import Settings
from halolife_bench.sweep.tasks import Point
from halolife_bench.values import show

# These change figures, and no row tells its value. A later command must have the same.
FIXED = (
    *("label", "cpu", "pause", "updates", "step", "duration"),
    *("mpirun", "mpi", "partition", "modules", "shared", "sbatch"),
    *("platform", "timing", "calibration"),
)
ELSEWHERE = "use another --out or --label"


def conflicts(
    old: Settings, new: Settings, measured: list[Point], planned: list[Point]
) -> Iterator[str]:
    """Each ends the sentence "the table was begun with"."""
    fixed = [*FIXED]
    if new.study == "sync":
        fixed.append("cores")
    before_on, now_on = ({_on_gpus(point) for point in side} for side in (measured, planned))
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
    yield from _other_workloads(
        new.study,
        [point for point in measured if isinstance(point, LifePoint)],
        [point for point in planned if isinstance(point, LifePoint)],
    )


def _on_gpus(point: Point) -> bool:
    return isinstance(point, LifePoint) and point.on_gpus


def changed(before: str, now: str, ignored: Iterable[str] = ()) -> str:
    """The variables that differ between two values of Machine.environment, in words."""
    old, new = ({w.partition("=")[0]: w for w in shlex.split(text)} for text in (before, now))
    names = sorted({n for n in old | new if old.get(n) != new.get(n)} - {*ignored})
    was, are = (" and ".join(side.get(n, f"{n} unset") for n in names) for side in (old, new))
    return f"{was}, not {are}" if names else ""


def _other_builds(old: Settings, new: Settings) -> Iterator[str]:
    for name in new.programs:
        before, now = old.builds.get(name), new.builds[name]
        if before and before.checksum != now.checksum:
            yield (
                f"build {before.checksum}, and {now.path} is {now.checksum}: to compare them, "
                f"keep both and list them in --halolife, or else {ELSEWHERE}"
            )
        elif before and before.mpi not in ("", now.mpi):
            yield f"{before.mpi}, not {now.mpi}: load that again, or {ELSEWHERE}"


def _other_workloads(study: str, old: list[LifePoint], new: list[LifePoint]) -> Iterator[str]:
    """A workload's list can grow or shrink. One with only new values is more likely a slip."""
    if not old:
        return
    inputs = {point.input: point.input_sha256 for point in old}
    for point in new:
        if inputs.get(point.input, point.input_sha256) != point.input_sha256:
            yield f"another {point.input}, which has changed since: {ELSEWHERE}"
    before, now = ([_workload(study, point) for point in points] for points in (old, new))
    for name in before[0]:
        had, has = ({each[name][0]: each[name][1] for each in side} for side in (before, now))
        if not had.keys() & has.keys():
            was, asked = ",".join(had.values()), ",".join(has.values())
            both = "" if "none" in (was, asked) else "list both, or "
            yield f"{name} {was}, not {asked}: {both}{ELSEWHERE}"


def _workload(study: str, point: LifePoint) -> dict[str, tuple[object, str]]:
    """Each option's value, and its words."""
    values = {name: getattr(point, name) for name in ("rule", "boundary", "seed", "density")}
    if study != "size":
        rows = point.rows // point.workers if study == "weak" else point.rows
        values |= {"rows": rows, "cols": point.cols, "generations": point.generations}
    found = {name: (value, show(value)) for name, value in values.items()}
    return {"input": (point.input_sha256, point.input or "none"), **found}
