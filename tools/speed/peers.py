"""Other Life engines beside the headline: bgolly if it is installed, and any given as a command."""

import contextlib
import math
import shlex
import shutil

from halolife_bench import program
from halolife_bench.errors import BenchError
from speed import golly
from speed.meters import HEADLINE, Board, Meters
from speed.outcome import Case, Meter


def named(peers: list[str]) -> dict[str, str]:
    """Splits each NAME=COMMAND."""
    for peer in peers:
        if "=" not in peer:
            raise BenchError(f"the peer {peer}: give it as NAME=COMMAND")
    return {name: command for name, _, command in (peer.partition("=") for peer in peers)}


def words_of(command: str, **values: object) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise BenchError(f"the peer {command}: {error}") from None
    for name, value in values.items():
        words = [word.replace(f"{{{name}}}", str(value)) for word in words]
    if not words or not shutil.which(words[0]):
        raise BenchError(f"the peer {command}: no such program")
    return words


def _command(m: Meters, command: str, board: Board) -> Meter:
    rows, cols, generations = m.sized(board)
    words = words_of(command, rows=rows, cols=cols, generations=generations)

    def meter() -> float:
        last = ["", *program.output(words, {"OMP_NUM_THREADS": "1"}).split()][-1]
        with contextlib.suppress(ValueError):
            if 0 < float(last) < math.inf:
                return float(last)
        raise program.CommandError(f"its output ends in {last[:40]!r}, not in a rate")

    return meter


def commands(m: Meters, peers: list[str], board: Board) -> dict[str, Meter]:
    return {name: _command(m, command, board) for name, command in named(peers).items()}


def cases(m: Meters, peers: list[str]) -> list[Case]:
    meters = {"bgolly": golly.quicklife(m)} if shutil.which("bgolly") else {}
    return [
        Case(f"Headline beside {name}", m.life(), name, meter)
        for name, meter in (meters | commands(m, peers, HEADLINE)).items()
    ]
