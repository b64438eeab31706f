"""The rows on skipping. Unlike all others, their rates count cells that weren't computed."""

import re
import shutil
from functools import partial

from halolife_bench import program
from speed import peers
from speed.meters import HEADLINE, Board, Meters, cpu_seconds_of_children
from speed.outcome import Case, Unit

GOSPER_GUN = (
    "x = 36, y = 9\n24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$"
    "2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!\n"
)
QUICKLIFE = "bgolly -a QuickLife -q -q -m {generations} {pattern}"
GENERATIONS = Unit("thousand generations per CPU second", 1e3)
ON = ("--skip", "on")


def _on_against_off(m: Meters, name: str, target: float, board: Board, *options: str) -> Case:
    skipping, dense = m.life(board, *options, *ON), m.life(board, *options)
    return Case(name, skipping, "--skip off", dense, target)


def _on_the_plane(m: Meters, others: dict[str, str]) -> list[Case]:
    gun, soup = m.scratch / "gun.rle", m.scratch / "plane-soup.rle"

    def meter(words: list[str], generations: int) -> float:
        """Takes the CPU time of the whole command."""
        if not soup.exists():
            gun.write_text(GOSPER_GUN)
            m.run((1024, 1024, 0), "--output", soup)
            soup.write_text(re.sub(r":P\d+,\d+|#CXRLE.*\n", "", soup.read_text()))
        before = cpu_seconds_of_children()
        program.output(words, {"OMP_NUM_THREADS": "1"})
        return generations / (cpu_seconds_of_children() - before)

    rows = []
    for name, pattern, length, target in [
        ("Gosper gun on the plane, 40,000 generations", gun, 40000, 2),
        ("1024 x 1024 soup on the plane, 20,000 generations", soup, 20000, 1.5),
    ]:
        length = m.sized((1, 1, length))[2]
        words = [str(m.halolife), "run", f"--input={pattern}", f"--generations={length}"]
        ours = partial(meter, [*words, "--threads=1"], length)
        for peer, command in others.items():
            theirs = peers.words_of(command, pattern=pattern, generations=length)
            goal = target if command == QUICKLIFE else None
            rows.append(Case(name, ours, peer, partial(meter, theirs, length), goal, GENERATIONS))
    return rows


def cases(m: Meters, plane_peers: list[str]) -> list[Case]:
    golly = {"QuickLife": QUICKLIFE} if shutil.which("bgolly") else {}
    settling = "6000 x 6000 torus, 100,000 generations, counting skipped cells"
    return [
        _on_against_off(m, settling, 10, (6000, 6000, 100000), "--boundary", "torus"),
        *_on_the_plane(m, golly | peers.named(plane_peers)),
        _on_against_off(m, "Headline with --skip on", 0.98, HEADLINE),
        _on_against_off(m, "B2/S with --skip on", 0.95, (12800, 12800, 1000), "--rule", "B2/S"),
    ]
