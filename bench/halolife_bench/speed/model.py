"""The rows that check the simulation's model against real runs on one and two cores."""

from halolife_bench import machine, program
from halolife_bench.errors import BenchError
from halolife_bench.launch import calibration, platforms, smpi
from halolife_bench.launch.request import Request
from halolife_bench.speed.cases import Case
from halolife_bench.speed.meters import Board, Meter, Meters

STRONG: Board = (12800, 12800, 320)

# A name, a board, the ranks and further options. The calibration sees none of these boards' sizes.
RUNS: list[tuple[str, Board, int, list[str]]] = [
    ("12800 x 12800", STRONG, 1, []),
    ("12800 x 12800", STRONG, 2, []),
    ("1,000 x 24,000 each", (1000, 24000, 2000), 1, []),
    ("1,000 x 24,000 each", (2000, 24000, 2000), 2, []),
    ("400 x 12,800 each", (800, 12800, 10000), 2, []),
    ("400 x 12,800 each, in lockstep", (800, 12800, 10000), 2, ["--halo-depth=8", "--max-delay=8"]),
    ("12800 x 12800, halo depth 1", STRONG, 2, ["--halo-depth=1"]),
    ("40000 x 40000", (40000, 40000, 64), 1, []),
    ("512 x 512", (512, 512, 50000), 2, []),
]


def _simulated(m: Meters, board: Board, ranks: int, options: list[str]) -> Meter:
    """It calibrates each time, so that a pair meets the same machine."""
    module = smpi.find_module(m.halolife)
    size = m.sized(board)
    work = calibration.Work(m.kernels[0], "B3/S23", "dead", size[1])

    def meter() -> float:
        costs = calibration.measure(module.with_name(smpi.CALIBRATOR), work)
        model, request = smpi.Model(work.kernel, costs), Request(ranks, 1)
        launcher = smpi.Smpirun(module, platforms.load("fabric"), m.scratch, model)
        launcher.write_files(request)
        words = ["run", *map(str, size), "--threads=1", *options, "--json"]
        return float(program.result(launcher.command(request, words))["cell_updates_per_second"])

    return meter


def cases(m: Meters) -> list[Case]:
    try:
        smpi.find_module(m.halolife)
    except BenchError:
        return []
    return [
        Case(
            f"Simulated {'1 rank' if ranks == 1 else f'{ranks} ranks'}: {name}",
            _simulated(m, board, ranks, options),
            "real",
            m.life(board, *options, ranks=ranks),
            None,
        )
        for name, board, ranks, options in (RUNS[:2] if m.quick else RUNS)
        if ranks <= len(machine.cores())
    ]
