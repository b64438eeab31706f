"""Running halolife-bench sweep as a user does, and reading what it wrote."""

import csv
import sys

from harness import ROOT, build, execute

TINY = ["--rows", 96, "--cols", 200, "--generations", 20]
PACKAGE = {"PYTHONPATH": str(ROOT / "bench")}


def command(study, out, *arguments):
    program = ["--halolife", build() / "halolife"]
    words = [sys.executable, "-m", "halolife_bench", "sweep", study, "--out", out, *program]
    return [str(word) for word in [*words, *arguments]]


def sweep(study, out, *arguments, env=None, **options):
    return execute(command(study, out, *arguments), env=PACKAGE | (env or {}), **options)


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
