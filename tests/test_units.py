"""Runs each Criterion program, as built for release and under ASan and UBSan."""

import re

import pytest

from harness import ROOT, build, execute

PROGRAMS = sorted(path.stem for path in (ROOT / "tests/unit").glob("test_*.c"))


@pytest.mark.parametrize("variant", ["release", "asan"])
@pytest.mark.parametrize(  # one after the other, the second finds OpenCL's kernels compiled
    "program", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in PROGRAMS]
)
def test_criterion(program, variant):
    env = {"SANITIZED": "1"} if variant == "asan" else {}
    done = execute([build(variant) / "tests/unit" / program, "--jobs=1"], env=env, timeout=600)
    assert re.search(r"Tested: ([1-9]\d*) \| Passing: \1 ", done.stderr), done.stderr
