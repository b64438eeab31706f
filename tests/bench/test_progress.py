"""A sweep's progress, on a terminal and in a log."""

import shlex

from harness import execute
from sweeping import NO_SLURM, ONCE, PACKAGE, TINY, command

TWO_RUNS = [*TINY, *ONCE, "--workers", 1, "--seed", "1,2"]


def test_a_log_gets_whole_lines(tmp_path):
    line = shlex.join(command("strong", tmp_path, *TWO_RUNS))
    execute(["sh", "-c", f"{line} 2>log"], env=PACKAGE | NO_SLURM, cwd=tmp_path)
    log = (tmp_path / "log").read_bytes().decode()
    assert log.startswith("halolife-bench: strong-local: 0 of 2 runs")
    assert all(line.isprintable() for line in log.split("\n"))


def test_a_terminal_gets_a_bar_that_names_each_run(tmp_path):
    line = "stty cols 150 rows 24; " + shlex.join(command("strong", tmp_path, *TWO_RUNS))
    execute(
        ["script", "--quiet", "--return", "-c", line, "log"], env=PACKAGE | NO_SLURM, cwd=tmp_path
    )
    drawn = (tmp_path / "log").read_bytes().decode().split("\r")
    (second,) = [bar for bar in drawn if "| 1 of 2 runs" in bar]
    assert second.rstrip().endswith("left, ranks 1, threads 1, seed 2, repeat 1")
