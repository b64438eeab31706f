"""The rows on unequal workers: how much of two cores' capacity a run gets."""

import contextlib
import functools
import time
from typing import Any

from halolife_bench import machine, program
from speed.meters import RATE, Board, Meters, rate_of
from speed.outcome import Case, Meter

BOARD: Board = (12800, 12800, 3000)
PORTABLE_BOARD: Board = (12800, 12800, 500)
LONG: Board = (12800, 12800, 12000)  # so that each half has several epochs
PORTABLE = ("--kernel", "portable")


class TwoCores:
    def __init__(self, meters: Meters) -> None:
        self.meters = meters
        self.cpus = machine.cores()[:2]
        self.busy_loop = ["taskset", "-c", str(self.cpus[1]), "sh", "-c", "while :; do :; done"]

    def _rank(self, cpus: list[int], board: Board, *options: str) -> program.Command:
        """One rank, with a thread on each of these CPUs."""
        command = self.meters.command(board, "--threads", str(len(cpus)), *options)
        return ["taskset", "-c", ",".join(map(str, cpus)), *command]

    def threads(self, *options: str, board: Board = BOARD) -> program.Command:
        return self._rank(self.cpus, board, *options)

    def ranks(self, *options: str, second: tuple[str, ...] = ()) -> program.Command:
        """Only the second rank gets the options in `second`."""
        first = [*self.meters.launcher(1), *self._rank(self.cpus[:1], BOARD, *options)]
        return [*first, ":", "-np", "1", *self._rank(self.cpus[1:], BOARD, *options, *second)]

    def one_core(self, *options: str, board: Board = BOARD) -> float:
        return rate_of(self._rank(self.cpus[:1], board, *options))()

    def cores(self, count: float) -> Meter:
        return lambda: count * self.one_core()

    def both_kernels_alone(self) -> float:
        return self.one_core() + self.one_core(*PORTABLE, board=PORTABLE_BOARD)

    def beside_busy_loop(self, command: program.Command) -> Meter:
        def meter() -> float:
            with program.started(self.busy_loop):
                return rate_of(command)()

        return meter

    @functools.cached_property
    def _half_time(self) -> float:
        return float(program.result(self.threads(board=LONG))["seconds"]["total"]) / 2

    def changing(self, busy_first: bool) -> Meter:
        """The rate per available core, with a busy loop during the run's first or second half."""

        def meter() -> float:
            half_time = self._half_time
            with contextlib.ExitStack() as loop, program.started(self.threads(board=LONG)) as run:
                if busy_first:
                    loop.enter_context(program.started(self.busy_loop))
                time.sleep(half_time)
                if busy_first:
                    loop.close()
                else:
                    loop.enter_context(program.started(self.busy_loop))
                result = program.parse_result(program.finish(run))
            return rate_per_core(result, half_time, busy_first)

        return meter


def rate_per_core(result: dict[str, Any], change: float, busy_first: bool) -> float:
    """The busy loop, which takes half a core, began or ended `change` seconds into the program."""
    evolve = result["seconds"]["evolve"]
    before = min(max(change - result["seconds"]["setup"], 0), evolve)
    busy = before if busy_first else evolve - before
    return float(result[RATE] * evolve / (2 * evolve - busy / 2))


def cases(meters: Meters) -> list[Case]:
    if len(machine.cores()) < 2:
        return []
    two = TwoCores(meters)
    rows = []
    for workers, command in (("ranks", two.ranks), ("threads", two.threads)):
        busy, equal = two.beside_busy_loop(command()), rate_of(command())
        unbalanced = rate_of(command("--balance", "off"))
        rows += [
            Case(f"A busy loop beside one of 2 {workers}", busy, "1.5 cores", two.cores(1.5), 0.85),
            Case(f"2 equal {workers}", equal, "2 cores", two.cores(2), 0.92),
            Case(f"2 equal {workers}", equal, "--balance off", unbalanced, 0.98),
        ]
    mixed, alone = rate_of(two.ranks(second=PORTABLE)), two.both_kernels_alone
    rows.append(Case("The fastest kernel beside portable", mixed, "both alone", alone, 0.85))
    for change, busy_first in ("slows down", False), ("recovers", True):
        name = f"A thread that {change} halfway, per core"
        rows.append(Case(name, two.changing(busy_first), "1 core", two.one_core, 0.85))
    return rows
