"""The base class of the studies that run a user's --command, which tells only its time."""

import collections
import re
import shlex
import statistics
import sys
from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from halolife_bench import capture, machine, program, values
from halolife_bench.apps import binaries, layouts, template, times
from halolife_bench.capture import Finished
from halolife_bench.content import counted
from halolife_bench.errors import ELSEWHERE, BenchError
from halolife_bench.figures import printable
from halolife_bench.launch import srun
from halolife_bench.launch.request import Request, place
from halolife_bench.machine import Machine
from halolife_bench.presentation import names, tables
from halolife_bench.records import SIZE, CommandPoint, CommandResult, Run
from halolife_bench.settings import Build, Settings
from halolife_bench.study import Option, Reading, Study, flag

GUESSED_SECONDS = 60
# What launchers say when a rank fails: Open MPI's boxes, MPICH's last words, and tagged lines.
LAUNCHERS_OWN = re.compile(
    r"^-{74}\n(?s:.*?)^-{74}$|^={83}\n(?s:.*)|^(srun: |slurmstepd: |\*\*\* |\[\S+:\d+\] ).*",
    re.MULTILINE,
)

COMMAND = Option(
    "command", template.parse, "COMMAND",
    "to start in place of halolife, with {ranks}, {threads}, {workers}, {nodes} and {size} (see "
    "--sizes) filled in; may repeat, for another variant", repeats=True,
)  # fmt: skip
TIMING = [
    Option(
        "time_pattern", times.pattern, "REGEX",
        "whose group is the time in its output, as in 'took (\\S+) s' (default: the wall time)",
    ),
    Option(
        "time_matches", values.one_of(*times.MATCHES), "HOW",
        "what counts if the pattern matches several times: max, first, last or sum", "max",
    ),
    Option(
        "time_unit", values.one_of(*times.UNITS), "UNIT",
        "of a number without one: ns, us, ms, s, min or h", "s",
    ),
]  # fmt: skip


class CommandStudy(Study[CommandPoint, CommandResult]):
    point_type, result_type, command = CommandPoint, CommandResult, "run"
    runs_command = True
    fixed = ("time_pattern", "time_matches", "time_unit", "dimensions", "directory")
    workload_settings, place_settings, workers_setting = (SIZE,), ("workers",), "workers"
    size_unit = ""  # follows a size as it was given

    @abstractmethod
    def size(self, settings: Settings, asked: str, workers: int) -> str:
        """What {size} becomes on these workers."""

    def refusal(self, given: dict[str, Any]) -> str:
        if given["launcher"] == "smpi":
            return "--launcher smpi simulates halolife alone: run --command with local or slurm"
        for name in sorted({"time_matches", "time_unit"} & given.keys()):
            if "time_pattern" not in given:
                return f"{flag(name)} is for --time-pattern"
        for text in given["command"]:
            if (sized := SIZE in template.placeholders(text)) != ("sizes" in given):
                return "{size} needs --sizes" if sized else "--sizes needs {size} in --command"
        return ""

    def builds(self, settings: Settings, values: dict[str, Any]) -> list[Build]:
        found = []
        for text in {shlex.join(shlex.split(text)): text for text in settings.command}.values():
            files, first = binaries.of(text), template.split(text).command[0]
            checksum, mpi = binaries.checksum(files), binaries.mpi(files)
            found.append(Build([*files, first][0], checksum, mpi, text, files))
        return found

    def machine(self, build: Build) -> Machine:
        return machine.here(binaries.checksum(build.files), binaries.mpi(build.files))

    def mpirun(self, build: Build) -> str:
        return binaries.mpirun(build.files)

    def trial(self, build: Build) -> srun.Trial | None:
        if not (library := binaries.mpi_library(build.files)):
            return None
        probe = Path(__file__).with_name("mpi_probe.py")
        failure = f"no MPI plugin of srun makes one job of the ranks with {library}: give --mpi"
        return srun.Trial(
            [sys.executable, "-I", str(probe), str(library)], failure, also_alone=True
        )

    def points(self, settings: Settings) -> list[CommandPoint]:
        found: list[CommandPoint] = []
        for asked, layout in layouts.on_cores(settings, settings.size or [""]):
            values.check_count(len(found))
            size = asked and self.size(settings, asked, layout.ranks * layout.threads)
            for name in settings.programs:
                text = settings.builds[name].command
                found.append(CommandPoint("workers", *layout, asked, size, text, name))
        return found

    def cautions(self, settings: Settings, points: Sequence[CommandPoint]) -> Iterable[str]:
        for name in settings.programs:
            build = settings.builds[name]
            linked = " ".join(each for file in build.files for each in binaries.libraries(file))
            if "omp.so" in linked and "mpi" not in linked and any(p.ranks > 1 for p in points):
                yield (
                    f"{build.path} is linked with OpenMP and no MPI, so its ranks may be copies "
                    f"that each do all the work; --threads {max(p.workers for p in points)} "
                    "scales over threads alone"
                )
        for point in points:
            variables = dict(word.split("=", 1) for word in self._filled(settings, point).variables)
            if (own := variables.get("OMP_NUM_THREADS", "1")) not in ("1", str(point.threads)):
                yield (
                    f"the command sets OMP_NUM_THREADS={own}, but a rank gets and is counted as "
                    f"{counted(point.threads, 'core')}: give --threads in its place"
                )
                break

    def conflicts(
        self, measured: Sequence[CommandPoint], planned: Sequence[CommandPoint]
    ) -> Iterable[str]:
        """The list of sizes may grow or shrink, but one with only new values is likely a slip."""
        had, has = ({point.asked_size for point in side} for side in (measured, planned))
        if had and not had & has:
            was, asked = (",".join(sorted(side)) or "none" for side in (had, has))
            yield f"sizes {was}, not {asked}: list both, or {ELSEWHERE}"

    def estimate(
        self, settings: Settings, runs: list[Run[CommandPoint, CommandResult]], point: CommandPoint
    ) -> tuple[float, str]:
        alike = [
            (abs(run.point.workers - point.workers), run.result.total_s)
            for run in runs
            if run.result and run.point.workload == point.workload
        ]
        if alike:
            nearest = [seconds for distance, seconds in alike if distance == min(alike)[0]]
            return statistics.median(nearest), "the table's runs with the nearest workers"
        if settings.timeout:
            return settings.timeout / 1e6, "--timeout for each run, since none has run yet"
        return GUESSED_SECONDS, f"a guess of {GUESSED_SECONDS} s a run, since none has run yet"

    def request(self, settings: Settings, point: CommandPoint) -> Request:
        """The variables are set for each rank, since mpirun doesn't send them to other nodes."""
        variables = self._filled(settings, point).variables
        wrapper = "env", f"OMP_NUM_THREADS={point.threads}", *variables
        return Request(point.ranks, point.threads, wrapper=wrapper, nodes=point.asked_nodes)

    def words(
        self, settings: Settings, point: CommandPoint, repeat: int, trace: Path | None
    ) -> list[str]:
        first, *arguments = self._filled(settings, point).command
        if ":" in arguments:
            raise BenchError("--command: mpirun and srun take a lone : to start a second program")
        return [binaries.locate(first, settings.directory), *arguments]

    def _filled(self, settings: Settings, point: CommandPoint) -> template.Words:
        found = {"ranks": point.ranks, "threads": point.threads, "workers": point.workers}
        if "nodes" in template.placeholders(point.template):
            found["nodes"] = _nodes(settings, point)
        parts = template.split(point.template)
        return template.Words(*(template.fill(p, {**found, SIZE: point.size}) for p in parts))

    def read(
        self, settings: Settings, point: CommandPoint, run: Finished, nodes: int | None
    ) -> Reading[CommandResult]:
        seconds, count = run.seconds, 0
        if pattern := settings.time_pattern:
            streams = run.output, run.messages
            seconds, count = times.find(pattern, streams, settings.time_matches, settings.time_unit)
        return Reading(CommandResult(seconds, run.seconds, pattern, count, nodes))

    def cause(self, run: Finished) -> str:
        """The program's last message. Without one, the launcher's and the last line of output."""
        output, messages = capture.text(run.output), capture.text(run.messages)
        if own := _last_line(messages):
            return own
        last = _last_line(output)
        messages = re.sub(r"Primary job +terminated normally(?s:.*?)aborted\.", "", messages)
        said = program.cause(messages or output)[:160] if messages or not last else ""
        return "; ".join(filter(None, [said, last and f"it last printed: {last}"]))

    def describe(self, point: CommandPoint) -> str:
        return names.place(point)

    def label(self, point: CommandPoint) -> str:
        return names.layout(point)

    def variants(self, points: Iterable[CommandPoint]) -> dict[CommandPoint, str]:
        """Commands are named by the words in which they differ."""
        settings = {point: point.settings for point in points}
        pairs = {pair for each in settings.values() for pair in each.items()}
        counts = collections.Counter(name for name, _ in pairs)
        texts = {point.template for point in settings}
        common = set.intersection(*(set(text.split()) for text in texts)) if texts else set()
        brief = {text: " ".join(w for w in text.split() if w not in common) for text in texts}
        if "" in brief.values() or len({*brief.values()}) < len(texts):
            brief = {text: text for text in texts}
        return {
            point: ", ".join(
                brief[value] if name == "command" else f"{name} {value}"
                for name, value in each.items()
                if counts[name] > 1
            )
            for point, each in settings.items()
        }

    def figure(self, repeats: Sequence[CommandResult]) -> str:
        matches = max(result.matches or 0 for result in repeats)
        unlikely = f"{tables.OUTLASTS}: see --time-pattern" * any(r.outlasts_run for r in repeats)
        return names.joined(f"{matches:,} matches" * (matches > 1), unlikely)

    def longer(self, settings: Settings, factor: int) -> str:
        return f"{factor} times the work"

    def subject(self, points: Iterable[CommandPoint]) -> str:
        programs = {template.program(text) for text in {point.template for point in points}}
        return programs.pop() if len(programs) == 1 else ""

    def workload(self, points: Iterable[CommandPoint]) -> str:
        first, *others = (point.settings for point in points)
        shared = {k: v for k, v in first.items() if all(other.get(k) == v for other in others)}
        return names.joined(
            *(
                f"{name} {names.short(value, 120)}" + self.size_unit * (name == SIZE)
                for name, value in shared.items()
                if (name, value) != ("threads", "1")
            )
        )

    def cells(self, point: CommandPoint, repeats: list[CommandResult]) -> dict[str, str]:
        return {
            "Nodes": names.span(names.nodes_of(repeats)),
            **({"Size": point.size} if point.size else {}),
            **tables.times(repeats),
        }

    def compared(self, points: Collection[CommandPoint]) -> dict[CommandPoint, dict[str, str]]:
        return {
            point: {"build": point.program or "first", "workers": str(point.workers)}
            | point.settings
            | ({"worker": point.unit} if point.unit != "core" else {})
            | ({"nodes": str(point.asked_nodes)} if point.asked_nodes else {})
            for point in points
        }

    def choices(self, result: CommandResult) -> dict[str, object]:
        clock = result.time_pattern or ("none" if result.matches == 0 else "")
        return {"nodes used": result.nodes, "time pattern": clock}


def _last_line(text: str) -> str:
    """The last with a word in it, since a message may stand in a box of stars."""
    lines = LAUNCHERS_OWN.sub("", text[-100_000:]).splitlines()
    lines = [line for line in lines if any(map(str.isalnum, line))]
    return printable(lines[-1].strip()[:200]) if lines else ""


def _nodes(settings: Settings, point: CommandPoint) -> int:
    if point.asked_nodes or point.ranks == 1:
        return point.asked_nodes or 1
    if not settings.cores_per_node:
        raise BenchError("{nodes}: the size of a node is unknown: give --cores-per-node")
    return place(Request(point.ranks, point.threads), settings.cores_per_node).nodes
