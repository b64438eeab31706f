"""The measurements that the rows are made of."""

import math
import os
import re
import resource
import time
from pathlib import Path
from typing import Any

from halolife_bench import program
from halolife_bench.launch.local import mpirun_of
from speed import yardsticks
from speed.outcome import Meter

Board = tuple[int, int, int]  # rows, columns, generations

HEADLINE: Board = (12800, 12800, 100)
SNAPSHOT: Board = (40000, 40000, 0)
RATE = "cell_updates_per_second"


def rate_of(command: program.Command, field: str = RATE) -> Meter:
    return lambda: float(program.result(command)[field])


def seconds_of(command: program.Command) -> float:
    began = time.perf_counter()
    program.output(command)
    return time.perf_counter() - began


def cpu_seconds_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _drop_from_cache(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Meters:
    def __init__(self, halolife: Path, mpi: str, scratch: Path, quick: bool) -> None:
        self.halolife, self.mpi, self.scratch, self.quick = halolife, mpi, scratch, quick
        info = program.info(halolife)
        self.kernels: list[str] = info["kernels"]
        self.devices: list[dict[str, Any]] = info["placement"][0]["devices"]

    def sized(self, board: Board) -> Board:
        rows, cols, generations = board
        return (min(rows, 256), min(cols, 256), min(generations, 10)) if self.quick else board

    def launcher(self, ranks: int) -> list[str]:
        as_root = ["--allow-run-as-root"] if "Open MPI" in self.mpi and not os.geteuid() else []
        return [mpirun_of(self.mpi), *as_root, "-np", str(ranks)]

    def command(self, board: Board, *options: str | Path) -> program.Command:
        """One rank, which computes every cell on one thread unless the options say otherwise."""
        defaults = ["--threads", "1", *program.EVERY_CELL]
        return [self.halolife, *map(str, self.sized(board)), *defaults, *options, "--json"]

    def run(self, board: Board, *options: str | Path) -> dict[str, Any]:
        return program.result(self.command(board, *options))

    def life(self, board: Board = HEADLINE, *options: str | Path, ranks: int = 1) -> Meter:
        launcher = self.launcher(ranks) if ranks > 1 else []
        return rate_of([*launcher, *self.command(board, *options)])

    def baseline(self, name: str = "baseline", threads: int = 1) -> Meter:
        return lambda: yardsticks.rate(name, *self.sized(HEADLINE), threads=threads)

    def soup_and_digest(self, board: Board) -> Meter:
        """Gives the time of both as the rate of an evolution that would take as long."""

        def meter() -> float:
            seconds = self.run(board)["seconds"]
            return math.prod(self.sized(board)) / float(seconds["start"] + seconds["digest"])

        return meter

    def plane_soup(self, rows: int, cols: int) -> Path:
        """An RLE file of a soup with no border around it."""
        path = self.scratch / f"soup-{rows}x{cols}.rle"
        if not path.exists():
            self.run((rows, cols, 0), "--output", path)
            path.write_text(re.sub(r":P\d+,\d+|#CXRLE.*\n", "", path.read_text()))
        return path

    def _snapshot(self) -> Path:
        path = self.scratch / "board.pbm"
        if not path.exists():
            self.run(SNAPSHOT, "--output", path)
        return path

    def write_snapshot(self) -> float:
        copy = self.scratch / "copy.pbm"
        copy.unlink(missing_ok=True)
        seconds = float(self.run(SNAPSHOT, "--output", copy)["seconds"]["output"])
        return copy.stat().st_size / seconds

    def write_with_dd(self) -> float:
        source, copy = self._snapshot(), self.scratch / "copy.pbm"
        copy.unlink(missing_ok=True)
        program.output(["dd", f"if={source}", "of=/dev/null", "bs=4M"])  # into the cache
        seconds = seconds_of(["dd", f"if={source}", f"of={copy}", "bs=4M", "conv=fsync"])
        return copy.stat().st_size / seconds

    def read(self, with_dd: bool, cached: bool, threads: int = 1) -> Meter:
        def meter() -> float:
            path = self._snapshot()
            dd = ["dd", f"if={path}", "of=/dev/null", "bs=4M"]
            if cached:
                program.output(dd)
            else:
                _drop_from_cache(path)
            if with_dd:
                return path.stat().st_size / seconds_of(dd)
            run = self.run(SNAPSHOT, "--input", path, "--threads", str(threads))
            return path.stat().st_size / float(run["seconds"]["start"])

        return meter

    def steps(self, steps: int) -> int:
        return min(steps, 20) if self.quick else steps

    def _sync(self, assets: int, delay: int, steps: int, *options: str) -> program.Command:
        times = ["--step=1ms", f"--max-delay={delay}ms", f"--duration={self.steps(steps)}ms"]
        return [self.halolife, "sync", f"--assets={assets}", *times, *options, "--json"]

    def sync(self, assets: int, delay: int, steps: int, *options: str) -> Meter:
        """Steps assets that do no work. `delay` is the max delay, in steps."""
        return rate_of(self._sync(assets, delay, steps, *options), "asset_steps_per_second")

    def barrier(self, kind: str, threads: int, steps: int) -> Meter:
        return lambda: yardsticks.rate("barrier", kind, threads, self.steps(steps))

    def idle_share_of_sleepers(self) -> float:
        """The share of one core that ten assets leave free when they sleep 10 ms a step."""

        def cpu_and_wall(steps: int) -> tuple[float, float]:
            before = cpu_seconds_of_children()
            wall = program.result(self._sync(10, 10, steps, "--work", "sleep:10ms"))["seconds"]
            return cpu_seconds_of_children() - before, wall

        (start_up, _), (cpu, wall) = cpu_and_wall(1), cpu_and_wall(200)
        return 1 - (cpu - start_up) / wall
