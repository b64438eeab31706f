"""Other Life engines beside the headline: bgolly if it is installed, and any given as a command."""

import math
import shlex
import shutil

from halolife_bench import program
from halolife_bench.errors import BenchError
from halolife_bench.speed.cases import Case
from halolife_bench.speed.meters import HEADLINE, Board, Meter, Meters, seconds_of

GOLLY_BOARD = (
    3200,
    3200,
    100,
)  # a sixteenth of the headline's cells, which takes it about a second


def _bgolly(m: Meters) -> float:
    """QuickLife on a bounded plane, less the time that it takes to read the soup."""
    rows, cols, generations = m.sized(GOLLY_BOARD)
    soup = m.scratch / "soup.rle"
    if not soup.exists():
        m.run((rows, cols, 0), "--output", soup)
    reading, whole = (
        seconds_of(["bgolly", "-q", "-q", "-m", str(last), soup]) for last in (0, generations)
    )
    return rows * cols * generations / max(whole - reading, 1e-3)


def _command(m: Meters, text: str, board: Board) -> Meter:
    for name, value in zip(("rows", "cols", "generations"), m.sized(board), strict=True):
        text = text.replace(f"{{{name}}}", str(value))
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise BenchError(f"the peer {text}: {error}") from None
    if not words or not shutil.which(words[0]):
        raise BenchError(f"the peer {text}: no such program")

    def meter() -> float:
        last = ["", *program.output(words, {"OMP_NUM_THREADS": "1"}).split()][-1]
        try:
            if 0 < float(last) < math.inf:
                return float(last)
        except ValueError:
            pass
        raise program.CommandError(f"its output ends in {last[:40]!r}, not in a rate")

    return meter


def commands(m: Meters, peers: list[str], board: Board) -> dict[str, Meter]:
    meters = {}
    for peer in peers:
        name, equals, command = peer.partition("=")
        if not equals:
            raise BenchError(f"the peer {peer}: give it as NAME=COMMAND")
        meters[name] = _command(m, command, board)
    return meters


def cases(m: Meters, peers: list[str]) -> list[Case]:
    meters: dict[str, Meter] = {"bgolly": lambda: _bgolly(m)} if shutil.which("bgolly") else {}
    return [
        Case(f"Headline beside {name}", m.life(), name, meter, None)
        for name, meter in (meters | commands(m, peers, HEADLINE)).items()
    ]
