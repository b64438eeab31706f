"""The base class of the studies that run Life."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from halolife_bench import program
from halolife_bench.apps.halolife import HalolifeStudy
from halolife_bench.content import counted
from halolife_bench.errors import ELSEWHERE
from halolife_bench.figures import number
from halolife_bench.launch.request import Request
from halolife_bench.life import causes, pace, plan, variants, views, workloads
from halolife_bench.presentation import names, tables
from halolife_bench.records import Board, LifePoint, LifeResult, LifeRun
from halolife_bench.settings import Settings
from halolife_bench.values import line, show

PUBLISHED_CORES = 24  # the largest point of the published scaling study, and our default


class LifeStudy(HalolifeStudy[LifePoint, LifeResult]):
    point_type, result_type, command = LifePoint, LifeResult, "run"
    workload_settings, place_settings = variants.WORKLOAD, ("workers", "noise")
    workers_setting = "workers"

    # For each of the study's curves, the settings that change along it and so make no variant.
    along: ClassVar[dict[str, set[str]]]
    plotted: Sequence[str] = ()  # the lists of plan.VARIANTS that `curves` goes through itself
    sets_size = False  # or else an input may bring its own
    size_unit = "cells"  # follows the size of a board
    balance_in_1_0 = ""  # the --balance that the runs of version 1.0 count as

    @abstractmethod
    def curves(self, settings: Settings) -> Iterable[LifePoint]:
        """The points of the first variant."""

    def generations(self, values: dict[str, Any], rows: int, cols: int) -> list[int]:
        return list(values["generations"])

    def as_given(self, point: LifePoint) -> LifePoint:
        """The point with the board that the options name."""
        return point

    def add_options(self, add: Callable[..., object]) -> None:
        super().add_options(add)
        further = "further options for halolife run, such as -- --verify"
        add("options", nargs="*", type=line, metavar="-- OPTION", help=further)

    def defaults(self, asked: Settings, quick: bool, cores_here: int) -> dict[str, Any]:
        elsewhere = 4 if quick else PUBLISHED_CORES
        return {"cores": [cores_here if asked.launcher == "local" else elsewhere]}

    def boards(self, values: dict[str, Any], given: set[str], programs: list[Path]) -> list[Board]:
        workloads.check_options(values.get("options", []), programs, values.get("kernel"))
        return workloads.boards(values, given, programs[0], self.generations, self.sets_size)

    def points(self, settings: Settings) -> list[LifePoint]:
        return plan.with_variants(settings, self.curves(settings), self.plotted)

    def conflicts(
        self, measured: Sequence[LifePoint], planned: Sequence[LifePoint]
    ) -> Iterable[str]:
        """A workload's list may grow or shrink, but one with only new values is likely a slip."""
        inputs = {point.input: point.input_sha256 for point in measured}
        for point in planned:
            if inputs.get(point.input, point.input_sha256) != point.input_sha256:
                yield f"another {point.input}, which has changed since: {ELSEWHERE}"
        before, now = (list(map(self._workload_options, side)) for side in (measured, planned))
        for name in before[0] if before else []:
            had, has = (dict(each[name] for each in side) for side in (before, now))
            if not had.keys() & has.keys():
                was, asked = ",".join(had.values()), ",".join(has.values())
                both = "" if "none" in (was, asked) else "list both, or "
                yield f"{name} {was}, not {asked}: {both}{ELSEWHERE}"

    def _workload_options(self, point: LifePoint) -> dict[str, tuple[object, str]]:
        """The value of each option that makes the workload, and that value in words."""
        board = ["rows", "cols", "generations"] if "board" in self._variant(point) else []
        names = ["rule", "boundary", "seed", "density", *board]
        values = {name: getattr(self.as_given(point), name) for name in names}
        found = {name: (value, show(value)) for name, value in values.items()}
        return {"input": (point.input_sha256, point.input or "none"), **found}

    def estimate(
        self, settings: Settings, runs: list[LifeRun], point: LifePoint
    ) -> tuple[float, str]:
        return pace.estimate(settings, runs, point)

    def request(self, settings: Settings, point: LifePoint) -> Request:
        return Request(point.ranks, point.threads, nodes=point.asked_nodes, gpus=point.on_gpus)

    def arguments(self, settings: Settings, point: LifePoint, repeat: int) -> dict[str, object]:
        found: dict[str, object] = {"rows": point.rows, "cols": point.cols}
        start = {name: getattr(point, name) for name in ("rule", "boundary", "seed", "density")}
        if point.input:
            boards = [b for b in settings.boards if b.input_sha256 == point.input_sha256]
            if any(b.own_size and (b.rows, b.cols) == (point.rows, point.cols) for b in boards):
                found = {}
            start["input"] = boards[0].input
        else:
            start = {name: value for name, value in start.items() if value != getattr(Board, name)}
        asked_to_skip = any(word.partition("=")[0] == "--skip" for word in settings.options)
        return found | {
            "generations": point.generations,
            **start,
            "threads": point.threads,
            "kernel": point.asked_kernel,
            "halo-depth": point.asked_halo_depth,
            "max-delay": point.asked_max_delay,
            "balance": point.asked_balance,
            "skip": None if asked_to_skip else "off",
        }

    def result(self, point: LifePoint, found: dict[str, Any], simulated: bool) -> LifeResult:
        if (found["ranks"], found["threads"]) != (point.ranks, point.threads):
            raise program.CommandError(
                f"it ran as {found['ranks']} ranks x {found['threads']} threads"
            )
        for name in "rows", "cols", "rule", "boundary":
            if found[name] != getattr(point, name):
                raise program.CommandError(f"it ran with {name} {found[name]}")
        facts = "kernel", "halo_depth", "max_delay", "population", "cell_updates_per_second"
        times = "evolve", "interior", "edges", "wait", "halo_wait", "clock_wait", "setup", "total"
        # A queued job script may run the halolife 1.0 that it was written for, with fewer fields.
        devices = {rank["device"] for rank in found.get("per_rank", []) if rank.get("device")}
        return LifeResult(
            **{name: found[name] for name in facts},
            **{f"{name}_s": found["seconds"][name] for name in times},
            digest=found["digest"] or "",
            nodes=found.get("nodes"),
            peak_memory_bytes=None if simulated else found.get("peak_memory_bytes"),
            devices=found.get("devices"),
            device=", ".join(sorted(devices)),
            device_memory_bytes=found.get("device_memory_bytes"),
            computed_share=found.get("computed_share"),
            **causes.read(found),
        )

    def describe(self, point: LifePoint) -> str:
        return names.place(point)

    def _variant(self, point: LifePoint) -> dict[str, str]:
        found = variants.of(replace(self.as_given(point), asked_threads=point.asked_threads or 1))
        return {k: v for k, v in found.items() if k not in self.along.get(point.varied, ())}

    def variants(self, points: Iterable[LifePoint]) -> dict[LifePoint, str]:
        return variants.named({point: self._variant(point) for point in points})

    def figure(self, repeats: Sequence[LifeResult]) -> str:
        return f"{views.rate(repeats).median:8.1f} Gcell/s"

    def longer(self, settings: Settings, factor: int) -> str:
        lengths = sorted({board.generations * factor for board in settings.boards})
        return f"--generations {','.join(map(str, lengths))}"

    def label(self, point: LifePoint) -> str:
        return names.joined(
            names.layout(point),
            f"halo depth {point.asked_halo_depth}" if point.asked_halo_depth else "",
            f"max delay {point.asked_max_delay}" if point.asked_max_delay else "",
            f"jitter {names.short(point.jitter)}" if point.jitter else "",
            f"noise {number(100 * point.noise)}%" if point.noise and not point.jitter else "",
        )

    def workload(self, points: Iterable[LifePoint]) -> str:
        return variants.shared(map(self._variant, points), self.size_unit)

    def cells(self, point: LifePoint, repeats: list[LifeResult]) -> dict[str, str]:
        return {
            "Nodes": names.span(names.nodes_of(repeats)),
            "Board": f"{point.rows} x {point.cols}, {counted(point.generations, 'generation')}",
            "Halo depth": str(repeats[0].halo_depth),
            **tables.times(repeats),
            "Billion updates/s": number(views.rate(repeats).median),
            "Waiting": f"{sum(r.wait_s for r in repeats) / sum(r.evolve_s for r in repeats):.0%}",
        }

    def compared(self, points: Collection[LifePoint]) -> dict[LifePoint, dict[str, str]]:
        return {
            point: variants.of(self.as_given(point))
            | {"threads": str(point.threads), "noise": show(point.noise or 0)}
            | ({"input": f"{point.input} ({point.input_sha256[:8]})"} if point.input else {})
            | ({"nodes": str(point.asked_nodes)} if point.asked_nodes else {})
            for point in points
        }

    def choices(self, result: LifeResult) -> dict[str, object]:
        fields = "kernel", "halo_depth", "max_delay", "nodes"
        found = {f"{name.replace('_', ' ')} used": getattr(result, name) for name in fields}
        devices = {"device": result.device, "devices used": result.devices}
        return found | devices if result.devices else found
