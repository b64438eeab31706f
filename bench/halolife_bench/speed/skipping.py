"""The rows on skipping. Unlike all others, their rates count cells that weren't computed."""

import functools
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from halolife_bench import program
from halolife_bench.speed import peers
from halolife_bench.speed.cases import Case, Unit
from halolife_bench.speed.meters import HEADLINE, Board, Meter, Meters, cpu_seconds_of_children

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


def _whole_command(words: list[str], generations: int, prepare: Callable[[], object]) -> Meter:
    def meter() -> float:
        prepare()
        before = cpu_seconds_of_children()
        program.output(words, {"OMP_NUM_THREADS": "1"})
        return generations / (cpu_seconds_of_children() - before)

    return meter


def _on_the_plane(m: Meters, others: dict[str, str]) -> list[Case]:
    gun, soup = m.scratch / "gun.rle", m.scratch / "plane-soup.rle"

    @functools.cache
    def write_patterns() -> None:
        gun.write_text(GOSPER_GUN)
        m.run((1024, 1024, 0), "--output", soup)
        soup.write_text(re.sub(r":P\d+,\d+|#CXRLE.*\n", "", soup.read_text()))

    def beside_peers(name: str, pattern: Path, generations: int, target: float) -> list[Case]:
        generations = m.sized((1, 1, generations))[2]
        ours = [str(m.halolife), "run", f"--input={pattern}", f"--generations={generations}"]
        return [
            Case(
                name,
                _whole_command([*ours, "--threads=1"], generations, write_patterns),
                peer,
                _whole_command(
                    peers.words_of(command, pattern=pattern, generations=generations),
                    generations,
                    write_patterns,
                ),
                target if command == QUICKLIFE else None,
                GENERATIONS,
            )
            for peer, command in others.items()
        ]

    return [
        *beside_peers("Gosper gun on the plane, 40,000 generations", gun, 40000, 2),
        *beside_peers("1024 x 1024 soup on the plane, 20,000 generations", soup, 20000, 1.5),
    ]


def cases(m: Meters, plane_peers: list[str]) -> list[Case]:
    golly = {"QuickLife": QUICKLIFE} if shutil.which("bgolly") else {}
    settling = "6000 x 6000 torus, 100,000 generations, counting skipped cells"
    return [
        _on_against_off(m, settling, 10, (6000, 6000, 100000), "--boundary", "torus"),
        *_on_the_plane(m, golly | peers.named(plane_peers)),
        _on_against_off(m, "Headline with --skip on", 0.98, HEADLINE),
        _on_against_off(m, "B2/S with --skip on", 0.95, (12800, 12800, 1000), "--rule", "B2/S"),
    ]
