"""Sweeps of a user's own program."""

from harness import ROOT, execute

PATTERN = ["--time-pattern", r"solve took (\S+) s"]


def compile_solver(path, mpi="openmpi"):
    execute([f"mpicc.{mpi}", ROOT / "tests/support/solver.c", "-o", path])


def outputs(directory):
    """What each run of the sweep with this directory printed."""
    return [path.read_text(errors="replace") for path in sorted((directory / "output").iterdir())]
