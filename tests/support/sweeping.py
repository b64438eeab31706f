"""Running halolife-bench sweep as a user does, and reading what it wrote."""

import csv
import shlex
import sys

from harness import ROOT, build, execute

TINY = ["--rows", 96, "--cols", 200, "--generations", 20]
PACKAGE = {"PYTHONPATH": str(ROOT / "bench")}
# As the installed halolife-bench does, this imports nothing from the working directory.
START = "import sys; del sys.path[0]; from halolife_bench import cli; sys.exit(cli.main())"
NO_SLURM = {"SLURM_CONF": "/dev/null"}  # whatever cluster this machine belongs to
ONCE = ["--repeats", 1]


def command(study, out, *arguments):
    program = ["--halolife", build() / "halolife"]
    words = [sys.executable, "-m", "halolife_bench", "sweep", study, "--out", out, *program]
    return [str(word) for word in [*words, *arguments]]


def sweep(study, out, *arguments, env=None, **options):
    return execute(command(study, out, *arguments), env=PACKAGE | NO_SLURM | (env or {}), **options)


def planned(study, out, *arguments, **options):
    """The words of each command of a dry run."""
    lines = sweep(study, out, "--dry-run", *arguments, **options).stdout.splitlines()
    return [shlex.split(line) for line in lines]


def values(commands, *names):
    return [tuple(words[words.index(name) + 1] for name in names) for words in commands]


def wrapper(path, script):
    """The real halolife behind a few lines of shell."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\nreal={shlex.quote(str(build() / 'halolife'))}\n{script}\n")
    path.chmod(0o755)
    return ["--halolife", path]


def refusal(study, out, *arguments, **options):
    done = sweep(study, out, *arguments, code=2, **options)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line


def rows(table):
    with table.open(newline="") as file:
        return list(csv.DictReader(file))


def column(table, name):
    return [row[name].removeprefix("'") for row in rows(table)]
