"""The text of --command: splitting it into words, and then filling in its placeholders.

No shell sees it, and a value is filled in after the split, so it can never become two words.
"""

import itertools
import re
import shlex
from argparse import ArgumentTypeError
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from halolife_bench.records import SIZE
from halolife_bench.values import nearest

NAMES = ("ranks", "threads", "workers", "nodes", SIZE)
LAUNCHERS = r"(mpirun|mpiexec|srun|aprun|jsrun|orterun|prterun)(\..*)?"
WRAPPERS = {"env", "nice", "nohup", "time", "timeout"}  # which people put before a launcher

# Only a name alone in braces is a placeholder. Doubled braces make it text, and so does a dollar.
_BRACES = re.compile(r"\{(?P<text>\{[A-Za-z_]\w*\})\}|(?<!\$)\{(?P<name>[A-Za-z_]\w*)\}")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)


class Words(NamedTuple):
    variables: list[str]  # NAME=VALUE, from before the program
    command: list[str]  # the program and its arguments


def parse(text: str) -> str:
    """Checks --command, and returns it without its line continuations."""
    text = _QUOTED.sub(lambda found: "" if found[0] == "\\\n" else found[0], text).strip()
    if not re.sub("[\n\t]", "", text).isprintable():
        raise ArgumentTypeError(f"{text!r} is not printable text")
    try:
        words = split(text).command
    except ValueError as error:
        raise ArgumentTypeError(f"{text!r}: {str(error).lower()}") from None
    if not words:
        raise ArgumentTypeError(f"{text!r} names no program")
    if operator := re.search(r"[|&;<>]+", _QUOTED.sub("", text)):
        raise ArgumentTypeError(
            f"no shell runs the command, so {operator[0]} would be an argument: quote it, or have "
            "each rank start a shell, as in \"sh -c './solver < input'\""
        )
    for word in words if Path(words[0]).name in WRAPPERS else words[:1]:
        if re.fullmatch(LAUNCHERS, Path(word).name):
            raise ArgumentTypeError(f"leave out {word} and its options: the sweep adds them")
    for name in sorted(placeholders(text) - {*NAMES}):
        best = nearest(name.lower(), NAMES)
        raise ArgumentTypeError(
            f"{{{name}}} is none of {', '.join(f'{{{each}}}' for each in NAMES)}; the nearest is "
            f"{{{best}}}, and {{{{{name}}}}} passes it on as text"
        )
    return text


def split(text: str) -> Words:
    words = shlex.split(text)
    variables = list(itertools.takewhile(re.compile(r"[A-Za-z_]\w*=").match, words))
    return Words(variables, words[len(variables) :])


def program(text: str) -> str:
    """The program's name. It is empty if the text has none, as in a table that was edited."""
    try:
        return Path(split(text).command[0]).name
    except (ValueError, IndexError):
        return ""


def placeholders(text: str) -> set[str]:
    found = (match["name"] for word in shlex.split(text) for match in _BRACES.finditer(word))
    return set(filter(None, found))


def fill(words: list[str], values: Mapping[str, object]) -> list[str]:
    return [_BRACES.sub(lambda m: m["text"] or str(values[m["name"]]), word) for word in words]
