"""The rows on the infinite plane. Each side takes the CPU time of its whole command."""

import shlex
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from halolife_bench import program
from speed import golly, peers
from speed.meters import Meters, cpu_seconds_of_children
from speed.outcome import Case, Meter, Unit

GOSPER_GUN = (
    "x = 36, y = 9\n24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$"
    "2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!\n"
)
QUICKLIFE = shlex.join(golly.QUICKLIFE) + " -q -m {generations} {pattern}"
GENERATIONS = Unit("thousand generations per CPU second", 1e3)


def _gun(m: Meters) -> Path:
    path = m.scratch / "gun.rle"
    path.write_text(GOSPER_GUN)
    return path


def _meter(command: str, pattern: Callable[[], Path], generations: int) -> Meter:
    peers.words_of(command)  # so that a wrong command is refused before any row runs

    def meter() -> float:
        words = peers.words_of(command, pattern=pattern(), generations=generations)
        before = cpu_seconds_of_children()
        program.output(words, {"OMP_NUM_THREADS": "1"})
        return generations / (cpu_seconds_of_children() - before)

    return meter


def cases(m: Meters, kernel: str, plane_peers: list[str]) -> list[Case]:
    ours = shlex.join([str(m.halolife), "run", "--threads=1", f"--kernel={kernel}"])
    ours += " --input={pattern} --generations={generations}"
    others = ({"QuickLife": QUICKLIFE} if shutil.which("bgolly") else {}) | peers.named(plane_peers)
    rows = []
    for name, pattern, length in [
        ("Gosper gun", partial(_gun, m), 40000),
        ("1024 x 1024 soup", partial(m.plane_soup, 1024, 1024), 20000),
    ]:
        title = f"{kernel}, {name} on the plane, {length:,} generations"
        meter = partial(_meter, pattern=pattern, generations=m.sized((1, 1, length))[2])
        for peer, command in others.items():
            target = 2 if command == QUICKLIFE else None
            rows.append(Case(title, meter(ours), peer, meter(command), target, GENERATIONS))
    return rows
