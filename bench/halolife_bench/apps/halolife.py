"""The base class of the studies that run halolife, which describes itself and its run in JSON."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

from halolife_bench import capture, machine, program
from halolife_bench.capture import Finished
from halolife_bench.errors import BenchError
from halolife_bench.launch import srun
from halolife_bench.machine import Machine
from halolife_bench.records import DEVICE_KERNEL, P, R
from halolife_bench.settings import Build, Settings
from halolife_bench.study import Reading, Study


class HalolifeStudy(Study[P, R]):
    @abstractmethod
    def arguments(self, settings: Settings, point: P, repeat: int) -> dict[str, object]:
        """The options for halolife. Those that are None or empty are left out."""

    def traced_arguments(self, settings: Settings, point: P, trace: Path) -> dict[str, object]:
        """The further options of a traced run, which keeps its files in that directory."""
        return {"trace": trace}

    @abstractmethod
    def result(self, point: P, found: dict[str, Any], simulated: bool) -> R:
        """Reads halolife's JSON."""

    def builds(self, settings: Settings, values: dict[str, Any]) -> list[Build]:
        paths = dict.fromkeys(map(program.find, values.get("halolife", [[None]])[-1]))
        return [_build(settings, path) for path in paths]

    def machine(self, build: Build) -> Machine:
        return machine.describe(Path(build.path))

    def trial(self, build: Build) -> srun.Trial | None:
        return srun.halolife_trial(build.path)

    def words(self, settings: Settings, point: P, repeat: int, trace: Path | None) -> list[str]:
        words = [settings.builds[point.program].path, self.command]
        traced = self.traced_arguments(settings, point, trace) if trace else {}
        for name, value in (self.arguments(settings, point, repeat) | traced).items():
            words += [f"--{name}", str(value)] if value not in (None, "") else []
        return [*words, *settings.options, "--json"]

    def read(self, settings: Settings, point: P, run: Finished, nodes: int | None) -> Reading[R]:
        found = program.parse_result(run.output[:].decode(errors="replace"))
        try:
            result = self.result(point, found, settings.series.simulated)
        except KeyError as error:
            raise program.CommandError(f"the result lacks {error}") from None
        shared = found.get("oversubscribed", False) or 0 < found.get("devices", 0) < point.workers
        return Reading(result, shared)

    def cause(self, run: Finished) -> str:
        return program.cause(capture.text(run.messages or run.output))


def _build(settings: Settings, halolife: Path) -> Build:
    """Refuses a build that lacks a kernel, except under Slurm, whose nodes may have others."""
    here = machine.describe(halolife)
    if settings.kernel and settings.launcher != "slurm":
        usable = ["auto", *program.info(halolife)["kernels"]]
        if others := [k for k in settings.kernel if k not in ("", DEVICE_KERNEL, *usable)]:
            raise BenchError(f"--kernel {others[0]}: {halolife} can run {', '.join(usable)} here")
    return Build(str(halolife), here.build, here.mpi)
