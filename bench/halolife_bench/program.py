"""Finding the halolife program, running it and other commands, and compiling small ones."""

import argparse
import contextlib
import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from halolife_bench import environment
from halolife_bench.errors import BenchError
from halolife_bench.figures import printable

Command = Sequence[str | Path]
Environment = Mapping[str, str] | None

GRACE_SECONDS = 5
EVERY_CELL = ["--skip", "off"]  # for halolife run

_scratch = functools.cache(tempfile.TemporaryDirectory)  # Python removes it at exit


class CommandError(BenchError):
    """A command failed, or didn't print its result."""


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--halolife", metavar="PROGRAM", help="default: the one on PATH")


def find(given: str | None) -> Path:
    """The program that --halolife names, or the one on PATH."""
    found = shutil.which(given or "halolife")
    if found:
        return Path(found).absolute()
    if given:
        raise BenchError(f"--halolife {given}: no such program")
    raise BenchError("halolife is not on PATH: install it, or name it with --halolife")


@contextlib.contextmanager
def started(
    command: Command, env: Environment = None, **options: Any
) -> Iterator["subprocess.Popen[str]"]:
    """A running command, with `env` added to its environment. It doesn't outlive the block."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    with subprocess.Popen(
        command,
        env={**environment.of(command[0]), **(env or {})},
        stdin=subprocess.DEVNULL,
        text=True,
        errors="replace",
        **options,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()  # unlike SIGKILL, mpirun can pass this on to its ranks
            try:
                process.wait(GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


def finish(process: "subprocess.Popen[str]", timeout: float | None = None) -> str:
    """Waits for a started command, and returns its standard output."""
    try:
        output, messages = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        raise CommandError(f"no result after {timeout:g} s") from None
    if process.returncode != 0:
        raise CommandError(f"exit {process.returncode}: {cause(messages or output)}")
    return output


def output(command: Command, env: Environment = None, timeout: float | None = None) -> str:
    with started(command, env) as process:
        return finish(process, timeout)


def parse_result(text: str) -> dict[str, Any]:
    """The JSON object in a command's output, which a launcher may surround with its own lines."""
    try:
        found: dict[str, Any] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except ValueError:
        raise CommandError(f"no JSON result: {cause(text)}") from None
    return found


def result(command: Command, env: Environment = None) -> dict[str, Any]:
    """The result of a command that has --json among its words."""
    return parse_result(output(command, env))


@functools.cache
def info(halolife: str | Path) -> dict[str, Any]:
    return result([halolife, "info", "--json"])


@functools.cache
def run_options(halolife: Path) -> dict[str, bool]:
    """Each option of this build's `halolife run`, and whether it takes a value."""
    listed = re.findall(
        r"^ {2,6}(?:-., )?(--[a-z-]+)(=?)", output([halolife, "run", "--help"]), re.M
    )
    return {name: bool(value) for name, value in listed}


def cause(messages: str) -> str:
    """halolife's last error message if there is one, or else the start of the launcher's."""
    lines = [line.strip() for line in messages.splitlines() if line.strip("-= \t")]
    own = [line for line in lines if line.startswith("halolife: ") and "warning" not in line]
    return printable(own[-1] if own else " ".join(lines)[:300]) or "no message"


@functools.cache
def compiled(source: Path, *flags: str) -> Path:
    """Compiles a C file with OpenMP, using $CC or else cc, and returns the program."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    target = Path(tempfile.mkdtemp(dir=_scratch(prefix="halolife-").name), source.stem)
    try:
        output([*compiler, source, *flags, "-fopenmp", "-o", target])
    except (CommandError, FileNotFoundError) as error:
        raise BenchError(f"can't compile {source.name} with {compiler[0]}: {error}") from None
    return target
