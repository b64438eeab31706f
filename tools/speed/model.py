"""The rows that check the simulation's model against real runs on one and two cores."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from halolife_bench import machine
from halolife_bench.errors import BenchError
from halolife_bench.launch import calibration, platforms, smpi
from halolife_bench.launch.request import Request
from speed.meters import Board, Meters, rate_of
from speed.outcome import Case, Meter

STRONG: Board = (12800, 12800, 320)
THIN: Board = (800, 12800, 10000)
LOCKSTEP = ("--halo-depth=8", "--max-delay=8")


class Check(NamedTuple):
    name: str
    board: Board
    ranks: int
    options: tuple[str, ...] = ()
    busy: int = 1  # the cores that calibrate at once; in a sweep it is one


CHECKS = [
    Check("12800 x 12800", STRONG, 1),
    Check("12800 x 12800", STRONG, 2),
    Check("1000 x 24000", (1000, 24000, 2000), 1),
    Check("2000 x 24000", (2000, 24000, 2000), 2),
    Check("40000 x 40000", (40000, 40000, 64), 1),
    Check("512 x 512", (512, 512, 50000), 2),
    Check("800 x 12800 in lockstep", THIN, 2, LOCKSTEP),
    Check("12800 x 12800 at halo depth 1", STRONG, 1, ("--halo-depth=1",)),
    Check("12800 x 12800, calibrated on 2 busy cores", STRONG, 2, busy=2),
    Check("800 x 12800 in lockstep, calibrated on 2 busy cores", THIN, 2, LOCKSTEP, busy=2),
]


def _simulated(m: Meters, check: Check) -> Meter:
    """Calibrates before each run, so that both runs of a pair see the machine in one state."""
    module = smpi.find_module(m.halolife)
    size, request = m.sized(check.board), Request(check.ranks, 1)
    work = calibration.Work(m.kernels[0], "B3/S23", "dead", size[1])
    calibrators = [module.with_name(smpi.CALIBRATOR)] * check.busy

    def meter() -> float:
        with ThreadPoolExecutor(check.busy) as pool:
            costs, *_ = pool.map(calibration.measure, calibrators, [work] * check.busy)
        model = smpi.Model(work.kernel, costs)
        launcher = smpi.Smpirun(module, platforms.load("fabric"), m.scratch, model)
        launcher.write_files(request)
        words = ["run", *map(str, size), "--threads=1", *check.options, "--json"]
        return rate_of(launcher.command(request, words))()

    return meter


def cases(m: Meters) -> list[Case]:
    try:
        smpi.find_module(m.halolife)
    except BenchError:
        return []
    return [
        Case(
            f"{'Two simulated ranks' if check.ranks > 1 else 'One simulated rank'}, {check.name}",
            _simulated(m, check),
            "real",
            m.life(check.board, *check.options, ranks=check.ranks),
        )
        for check in (CHECKS[:2] if m.quick else CHECKS)
        if check.ranks <= len(machine.cores())
    ]
