"""Starts a sweep's runs in a simulation, each with the model that its point asks for."""

import dataclasses
from pathlib import Path

from halolife_bench import program
from halolife_bench.errors import BenchError
from halolife_bench.launch import platforms, smpi, upsets
from halolife_bench.launch.calibration import Calibration, Work
from halolife_bench.launch.request import Request
from halolife_bench.machine import Machine
from halolife_bench.records import LifePoint
from halolife_bench.sweep.continuing import ELSEWHERE
from halolife_bench.sweep.store import Store
from halolife_bench.sweep.tasks import Task


class Simulator:
    """For all of the sweep's builds. Making it checks the sweep, and calibrates for it."""

    def __init__(self, store: Store) -> None:
        self.settings = settings = store.settings
        points = {task.point for task in store.tasks if isinstance(task.point, LifePoint)}
        if not points or max(settings.threads, default=1) > 1:
            raise BenchError("SimGrid can't run threads: use --launcher local or slurm")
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
        slow = [rank for text in self.settings.slow_ranks for rank in upsets.speeds(text)]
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
        jitter = upsets.seeded(point.jitter, max(task.repeat, 1))  # a trace is of the first repeat
        model = smpi.Model(jitter=jitter, slow=upsets.speeds(point.slow_ranks))
        if self.settings.timing == "modelled":
            fastest = program.info(self.settings.builds[point.program].path)["kernels"][0]
            kernel = fastest if point.asked_kernel in ("", "auto") else point.asked_kernel
            work = Work(kernel, point.rule, point.boundary, point.cols)
            costs = self.calibration.costs(launcher.module.with_name(smpi.CALIBRATOR), work)
            model = dataclasses.replace(model, kernel=kernel, costs=costs)
        return dataclasses.replace(launcher, model=model)

    def prepare(self, requests: set[Request], here: dict[str, Machine]) -> dict[str, Machine]:
        """Before the first run, once the directory is ours. Returns what the rows record."""
        for request in requests:
            self.launchers[self.settings.programs[0]].write_files(request)
        if self.calibration.entries:
            self.calibration.save()
        return {name: dataclasses.replace(each, mpi=smpi.version()) for name, each in here.items()}
