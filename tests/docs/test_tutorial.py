"""The tutorial's commands work as they stand, and print what it shows."""

import re

from harness import ROOT, build, mpirun
from private_slurm import slurm  # noqa: F401

END = "-- end of the command --"


def transcript():
    """Pairs of a command and the output that the tutorial shows for it."""
    page = (ROOT / "docs/tutorial.md").read_text()
    blocks = re.findall(r"^```.*\n((?s:.*?))^```", page, re.M)
    assert all(block.startswith("$ ") for block in blocks)
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.M)


def pattern(shown):
    """A line of three dots stands for any lines."""
    lines = shown.splitlines(keepends=True)
    return "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines)


def test_the_tutorial(slurm, tmp_path):  # noqa: F811
    # A checkout of links, so that the tutorial's files stay out of the real one.
    for name in ("dev", "bench", "examples", "slurm", "tests", "tools"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/release").symlink_to(build())
    (tmp_path / "build/venv").symlink_to(ROOT / "build/venv")

    steps = transcript()
    script = [f'mpirun() {{ command {" ".join(mpirun(1)[:-2])} "$@"; }}']
    script += [f"{command}\necho {END}" for command, _ in steps]
    done = slurm.execute(["bash", "-ec", "\n".join(script)], cwd=tmp_path, timeout=300)
    printed = done.stdout.split(f"{END}\n")[:-1]
    for (command, shown), output in zip(steps, printed, strict=True):
        assert re.fullmatch(pattern(shown), output), f"{command}\n{output}"
    for name in ("acorn.png", "study/report.html", "study/tables/strong_slurm.tex"):
        assert (tmp_path / "tutorial" / name).exists()
