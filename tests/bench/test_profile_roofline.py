"""The roofline's model of memory traffic, and each kernel's logic roof."""

import platform
import re

import pytest

from halolife_bench.profile import roofline, roofs
from harness import execute, require


def test_the_model_counts_a_short_last_sweep():
    assert roofline.model_intensity(halo_depth=8, generations=10) == 20


@pytest.mark.parametrize(("kernel", "cells"), [("avx512", 512), ("avx2", 256), ("neon", 128)])
def test_the_operations_of_a_vector_are_worth_its_cells(monkeypatch, kernel, cells):
    monkeypatch.setattr(roofs, "operations_per_second", lambda kernel: 1e9)
    assert roofs.ceiling(kernel, 12.5) == pytest.approx(1e9 * cells / 12.5)


@pytest.mark.parametrize(
    ("kernel", "compiler", "operation"),
    [
        ("avx512", "gcc", r"vpternlogq .*%zmm"),
        ("avx2", "gcc", r"vpxor\s+%ymm"),
        ("portable", "gcc", r"\spxor\s+%xmm"),
        ("neon", "aarch64-linux-gnu-gcc", r"eor\s+v\d+\.16b"),
    ],
)
def test_the_timed_loop_has_the_operations_that_it_counts(kernel, compiler, operation):
    require(kernel == "neon" or platform.machine() == "x86_64", "not an x86-64 machine")
    flags = roofs.compiler_flags(kernel)
    assembly = execute([compiler, *flags, "-S", "-o", "-", roofs.SOURCE]).stdout
    blocks = re.split(r"^\.L\d+:", assembly, flags=re.MULTILINE)
    assert max(len(re.findall(operation, block)) for block in blocks) == 12
