"""The rows on unequal workers: what share of two cores' worth a run gets."""

import contextlib
import functools
import time
from collections.abc import Iterator
from typing import Any

from halolife_bench import machine, program
from halolife_bench.speed.cases import Case
from halolife_bench.speed.meters import Board, Meter, Meters

BOARD: Board = (12800, 12800, 3000)
LONG: Board = (12800, 12800, 12000)  # so that each half has several legs
RATE = "cell_updates_per_second"


@contextlib.contextmanager
def busy_loop(cpu: int) -> Iterator[None]:
    with program.started(["taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"]):
        yield


class TwoCores:
    def __init__(self, meters: Meters) -> None:
        self.meters = meters
        self.cpus = machine.cores()[:2]

    def _program(self, cpus: list[int], board: Board, options: list[str]) -> list[str]:
        """One rank, with a thread on each of these CPUs."""
        size = map(str, self.meters.sized(board))
        pinned = ["taskset", "-c", ",".join(map(str, cpus)), str(self.meters.halolife)]
        return [
            *pinned,
            *size,
            "--threads",
            str(len(cpus)),
            *program.EVERY_CELL,
            *options,
            "--json",
        ]

    def threads(self, *options: str, board: Board = BOARD) -> list[str]:
        return self._program(self.cpus, board, list(options))

    def ranks(self, *options: str, second: tuple[str, ...] = ()) -> list[str]:
        """`second` is options of the second rank alone."""
        return [
            *self.meters.launcher(1),
            *self._program(self.cpus[:1], BOARD, list(options)),
            *(":", "-np", "1"),
            *self._program(self.cpus[1:], BOARD, [*options, *second]),
        ]

    def one_core(self, *options: str, board: Board = BOARD) -> float:
        return float(program.result(self._program(self.cpus[:1], board, list(options)))[RATE])

    def cores_worth(self, cores: float) -> Meter:
        return lambda: cores * self.one_core()

    def both_kernels_alone(self) -> float:
        rows, cols, generations = BOARD
        return self.one_core() + self.one_core(
            "--kernel", "portable", board=(rows, cols, generations // 6)
        )

    def beside_busy_loop(self, command: list[str]) -> Meter:
        def meter() -> float:
            with busy_loop(self.cpus[1]):
                return float(program.result(command)[RATE])

        return meter

    @functools.cached_property
    def _half_time(self) -> float:
        return float(program.result(self.threads(board=LONG))["seconds"]["total"]) / 2

    def changing(self, busy_first: bool) -> Meter:
        """The rate for each core that the run could have had, while a loop takes half of one."""

        def meter() -> float:
            half_time = self._half_time
            with contextlib.ExitStack() as loop, program.started(self.threads(board=LONG)) as run:
                if busy_first:
                    loop.enter_context(busy_loop(self.cpus[1]))
                time.sleep(half_time)
                if busy_first:
                    loop.close()
                else:
                    loop.enter_context(busy_loop(self.cpus[1]))
                result = program.parse_result(program.finish(run))
            return rate_per_core(result, half_time, busy_first)

        return meter


def rate_per_core(result: dict[str, Any], change: float, busy_first: bool) -> float:
    """`change` is the seconds from the program's start until the busy loop began or ended."""
    evolve = result["seconds"]["evolve"]
    before = min(max(change - result["seconds"]["setup"], 0), evolve)
    busy = before if busy_first else evolve - before
    return float(result[RATE] * evolve / (2 * evolve - busy / 2))


def _rate(command: list[str]) -> Meter:
    return lambda: float(program.result(command)[RATE])


def cases(meters: Meters) -> list[Case]:
    if len(machine.cores()) < 2:
        return []
    two = TwoCores(meters)
    rows = []
    for workers, command in (("ranks", two.ranks), ("threads", two.threads)):
        busy, equal = two.beside_busy_loop(command()), _rate(command())
        rows += [
            Case(
                f"A busy loop beside one of 2 {workers}",
                busy,
                "1.5 cores",
                two.cores_worth(1.5),
                0.85,
            ),
            Case(f"2 equal {workers}", equal, "2 cores", two.cores_worth(2), 0.92),
            Case(
                f"2 equal {workers}",
                equal,
                "--balance off",
                _rate(command("--balance", "off")),
                0.98,
            ),
        ]
    mixed = _rate(two.ranks(second=("--kernel", "portable")))
    return [
        *rows,
        Case(
            "The fastest kernel beside portable", mixed, "both alone", two.both_kernels_alone, 0.85
        ),
        Case(
            "A thread that slows down halfway, per core",
            two.changing(False),
            "1 core",
            two.one_core,
            0.85,
        ),
        Case(
            "A thread that recovers halfway, per core",
            two.changing(True),
            "1 core",
            two.one_core,
            0.85,
        ),
    ]
