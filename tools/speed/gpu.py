"""The rows of the first OpenCL device. Their targets are for an NVIDIA H100 or H200."""

from pathlib import Path

from halolife_bench import machine
from speed import peers
from speed.meters import Board, Meters, rate_of
from speed.outcome import Case, Meter, Unit

LARGE: Board = (65536, 65536, 1024)
SMALL: Board = (12800, 12800, 1024)
LONG: Board = (65536, 65536, 16384)
ON_DEVICE = ("--kernel", "opencl", "--device", "0")
CELLS = Unit("Tcell/s", 1e12)


def _beside_cpus(m: Meters, ranks: int) -> Meter:
    job = m.command(LONG)
    return rate_of([*m.launcher(1), *job, *ON_DEVICE, ":", "-np", str(ranks), *job])


def cases(m: Meters, peer_commands: list[str], asked: bool) -> list[Case]:
    """A device that is no GPU gets these rows only if they are asked for."""
    if not m.devices or not (asked or m.devices[0]["kind"] == "gpu"):
        return []

    def life(board: Board, *options: str | Path, ranks: int = 1) -> Meter:
        return m.life(board, *ON_DEVICE, *options, ranks=ranks)

    def beside_large(name: str, meter: Meter, target: float | None = None) -> Case:
        return Case(f"GPU, {name}", meter, "65536 x 65536", life(LARGE), target, CELLS)

    rows = [Case("GPU, 65536 x 65536", life(LARGE), "the target", lambda: 40e12, 1, CELLS)]
    for board, target in [(LARGE, 2), (SMALL, 1)]:
        rows += [
            Case(f"GPU, {board[0]} x {board[1]}", life(board), name, peer, target, CELLS)
            for name, peer in peers.commands(m, peer_commands, board).items()
        ]
    if not peer_commands:
        rows.append(beside_large("12800 x 12800", life(SMALL)))
    if cpus := len(machine.cores()) - 1:
        mixed = f"GPU beside CPU ranks on {cpus} more core{'s' * (cpus > 1)}"
        rows += [
            beside_large("two ranks that share it", life(LARGE, ranks=2), 0.9),
            Case(mixed, _beside_cpus(m, cpus), "GPU alone", life(LONG), None, CELLS),
        ]
    return [
        *rows,
        beside_large("torus", life(LARGE, "--boundary", "torus")),
        beside_large("HighLife", life(LARGE, "--rule", "B36/S23")),
        beside_large("any other rule: B35678/S5678", life(LARGE, "--rule", "B35678/S5678")),
        beside_large("stats of every generation", life(LARGE, "--stats", m.scratch / "gpu.csv")),
    ]
