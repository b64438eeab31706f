"""Slurm's MPI plugin, where the user has named none: the site's default, if that works.

Which plugins an MPI can use depends on how it and Slurm were built, so only a trial tells.
"""

import itertools
from pathlib import Path

from halolife_bench import environment, program
from halolife_bench.launch import controller

TRIAL_SECONDS = 120


def added(words: list[str], halolife: str, note: Path) -> list[str]:
    """Adds the plugin to an srun command. The file `note` keeps it for the job's next runs."""
    options = list(itertools.takewhile(lambda word: word.startswith("--"), words[1:]))
    if "--ntasks=1" in options or any(option.startswith("--mpi=") for option in options):
        return words
    if note.exists():
        return ["srun", *note.read_text().split(), *words[1:]]
    for choice in [[], *([f"--mpi={name}"] for name in environment.MPI_PLUGINS)]:
        if _starts(["srun", *choice, *options, halolife, "1", "1", "0"]):
            note.parent.mkdir(exist_ok=True)
            note.write_text(" ".join(choice))
            return ["srun", *choice, *words[1:]]
    return words  # the run then fails with srun's own message


def _starts(command: list[str]) -> bool:
    try:
        controller.patiently(lambda: program.output(command, timeout=TRIAL_SECONDS))
    except program.CommandError:
        return False
    return True
