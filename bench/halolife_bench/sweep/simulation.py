"""A sweep on a simulated cluster: its options, and the model that each of its runs gets."""

import argparse
import dataclasses
from pathlib import Path
from typing import Any

from halolife_bench import program
from halolife_bench.errors import ELSEWHERE, BenchError
from halolife_bench.launch import perturbations, platforms, smpi
from halolife_bench.launch.calibration import Calibration, Work
from halolife_bench.launch.request import Request
from halolife_bench.machine import Machine
from halolife_bench.records import LifePoint
from halolife_bench.settings import Settings
from halolife_bench.study import AnyStudy
from halolife_bench.sweep.store import Store, Task
from halolife_bench.values import line, several


def add_arguments(parser: argparse.ArgumentParser, study: AnyStudy) -> None:
    add = parser.add_argument_group("--launcher smpi").add_argument
    add(
        "--platform", type=line, metavar="CLUSTER",
        help=f"ethernet (the default), fabric, a SimGrid file, or such as {platforms.EXAMPLE}",
    )  # fmt: skip
    add(
        "--timing", choices=["modelled", "measured"],
        help="of the computing (default: modelled, which repeats exactly, and so runs once)",
    )  # fmt: skip
    add("--calibration", type=Path, metavar="FILE", help="take the costs of another sweep")
    jitter = study.jitter or "none"
    add(
        "--jitter", type=several(perturbations.jitter), metavar="LIST",
        help=f"SHARE:FACTOR of the sweeps that take longer, or none (default: {jitter})",
    )  # fmt: skip
    add(
        "--slow-ranks", type=perturbations.slow_ranks, action="append", metavar="RANK:SPEED,...",
        help="such as 5:0.5, or none; may repeat, for another variant",
    )  # fmt: skip


def chosen(study: AnyStudy, given: dict[str, Any]) -> dict[str, Any]:
    """The settings of a simulation. They override both the defaults and the given values."""
    timing = given.get("timing", "modelled")
    if timing == "measured" and "calibration" in given:
        raise BenchError("--calibration is for --timing modelled")
    jitter = given.get("jitter", [study.jitter] if study.jitter else [])
    cluster = given.get("platform", "ethernet")
    found = {
        "cluster": cluster,
        "platform": platforms.load(cluster).name,
        "timing": timing,
        "calibration": str(given.get("calibration", "")),
        "jitter": jitter,
        "noise": [],
        "pause": 0,
    }
    if timing == "modelled" and not any(jitter) and "repeats" not in given:
        found["repeats"] = 1
    return found


def cores_per_node(settings: Settings) -> int:
    platform = platforms.load(settings.cluster)
    if settings.cores_per_node > platform.node_cores:
        raise BenchError(f"the nodes of {platform.name} have {platform.node_cores} cores")
    return settings.cores_per_node or platform.node_cores


class Simulator:
    """Gives each task its launcher. The constructor checks the sweep, and calibrates for it."""

    def __init__(self, store: Store) -> None:
        self.settings = settings = store.settings
        points = {task.point for task in store.tasks if isinstance(task.point, LifePoint)}
        if max(settings.threads, default=1) > 1:
            raise BenchError(smpi.NO_THREADS)
        self.platform = platforms.load(settings.cluster)
        self._check(points)
        store.resume()
        begun = bool(store.runs)
        if begun and self.platform.from_file:
            self._check_same_file(store)

        borrowed = Path(settings.calibration) if settings.calibration else None
        modelled = settings.timing == "modelled"
        self.calibration = Calibration(store.directory, begun and modelled, borrowed)
        self.launchers = {name: self._launcher(name, store) for name in settings.programs}
        for task in store.tasks:
            self(task)

    def _check(self, points: set[LifePoint]) -> None:
        platform, each = self.platform, self.settings.cores_per_node
        ranks, cells = max(p.ranks for p in points), max(p.rows * p.cols for p in points)
        smpi.check_fit(platform, ranks, cells / 8)
        if ranks > each * platform.nodes:
            raise BenchError(f"{ranks} ranks don't fit {platform.nodes} nodes at {each} a node")
        slow = [rank for text in self.settings.slow_ranks for rank in perturbations.speeds(text)]
        if max(slow, default=0) >= ranks:
            raise BenchError(f"--slow-ranks names rank {max(slow)}, and the last is {ranks - 1}")

    def _check_same_file(self, store: Store) -> None:
        kept = store.directory / smpi.PLATFORM_FILE
        if kept.exists() and kept.read_bytes() != self.platform.xml:
            raise BenchError(f"{store.table} was begun with the platform in {kept}: {ELSEWHERE}")

    def _launcher(self, name: str, store: Store) -> smpi.Smpirun:
        settings = self.settings
        halolife = Path(settings.builds[name].path)
        module = smpi.find_module(halolife)
        plain = settings.timing == "measured" and not any([*settings.jitter, *settings.slow_ranks])
        if not plain and not module.with_name(smpi.CALIBRATOR).exists():
            raise BenchError(f"{halolife} has no model: it takes only a plain --timing measured")
        return smpi.Smpirun(module, self.platform, store.directory)

    def __call__(self, task: Task) -> smpi.Smpirun:
        point = task.point
        assert isinstance(point, LifePoint)
        launcher = self.launchers[point.program]
        jitter = perturbations.seeded(
            point.jitter, max(task.repeat, 1)
        )  # a trace is of the first repeat
        model = smpi.Model(jitter=jitter, slow=perturbations.speeds(point.slow_ranks))
        if self.settings.timing == "modelled":
            fastest = program.info(self.settings.builds[point.program].path)["kernels"][0]
            kernel = fastest if point.asked_kernel in ("", "auto") else point.asked_kernel
            work = Work(kernel, point.rule, point.boundary, point.cols)
            costs = self.calibration.costs(launcher.module.with_name(smpi.CALIBRATOR), work)
            model = dataclasses.replace(model, kernel=kernel, costs=costs)
        return dataclasses.replace(launcher, model=model)

    def prepare(self, requests: set[Request], here: dict[str, Machine]) -> dict[str, Machine]:
        """Writes SimGrid's files, so call it under the lock. Returns the rows' machines."""
        for request in requests:
            self.launchers[self.settings.programs[0]].write_files(request)
        if self.calibration.entries:
            self.calibration.save()
        return {name: dataclasses.replace(each, mpi=smpi.version()) for name, each in here.items()}
