"""The rows on skipping. Their rates count cells that weren't computed."""

from speed.meters import HEADLINE, Board, Meters
from speed.outcome import Case

ON = ("--skip", "on")


def _on_against_off(m: Meters, name: str, target: float, board: Board, *options: str) -> Case:
    skipping, dense = m.life(board, *options, *ON), m.life(board, *options)
    return Case(name, skipping, "--skip off", dense, target)


def cases(m: Meters) -> list[Case]:
    settling = "6000 x 6000 torus, 100,000 generations, counting skipped cells"
    return [
        _on_against_off(m, settling, 10, (6000, 6000, 100000), "--boundary", "torus"),
        _on_against_off(m, "Headline with --skip on", 0.98, HEADLINE),
        _on_against_off(m, "B2/S with --skip on", 0.95, (12800, 12800, 1000), "--rule", "B2/S"),
    ]
