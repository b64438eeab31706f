"""Bash completion, by pressing Tab in an interactive bash."""

import os
import sys

import pytest

from harness import ROOT, build
from terminal import press_tab


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("halolife cos", "halolife cosim "),
        ("halolife --ver", "halolife --version "),
        ("halolife run --ver", "halolife run --verify "),
        ("halolife run --json --he", "halolife run --json --help "),
        ("halolife 9 9 1 --stop", "halolife 9 9 1 --stop-when-settled "),
        ("halolife run --boundary t", "halolife run --boundary torus "),
        ("halolife run --boundary=t", "halolife run --boundary=torus "),
        ("halolife run --skip=", "halolife run --skip=o"),
        ("halolife run --input my", r"halolife run --input my\ "),
        ("halolife run --input=my\\ g", r"halolife run --input=my\ gun.rle "),
        ("halolife run --frames my", r"halolife run --frames my\ film/"),
        ("halolife run --rows my", "halolife run --rows my"),
        ("halolife sync --advance l", "halolife sync --advance look-ahead "),
        ("halolife cosim he", "halolife cosim heating.json "),
        ("halolife info --t", "halolife info --threads "),
        ("halolife-bench sw", "halolife-bench sweep "),
        ("halolife-bench sweep st", "halolife-bench sweep strong "),
        ("halolife-bench sweep size --up", "halolife-bench sweep size --updates "),
        ("halolife-bench sweep weak --warmup --q", "halolife-bench sweep weak --warmup --quick "),
        ("halolife-bench sweep sync --launcher sl", "halolife-bench sweep sync --launcher slurm "),
        ("halolife-bench compare a b --m", "halolife-bench compare a b --max-slowdown "),
    ],
)
def test_tab(tmp_path, typed, completed):
    (tmp_path / "my gun.rle").touch()
    (tmp_path / "my film").mkdir()
    (tmp_path / "heating.json").touch()
    bench = tmp_path / "halolife-bench"
    bench.write_text(f'#!/bin/sh\nexec {sys.executable} -m halolife_bench "$@"\n')
    bench.chmod(0o755)
    env = {"PATH": f"{build()}:{tmp_path}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT / "bench")}
    assert press_tab(typed, ROOT / "src/cli/completion.sh", env, tmp_path) == completed
