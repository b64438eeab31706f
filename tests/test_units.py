"""Runs each Criterion program, as built for release and under ASan and UBSan."""

import re

import pytest

from harness import ROOT, build, execute

PROGRAMS = sorted(path.stem for path in (ROOT / "tests/unit").glob("test_*.c"))


@pytest.mark.parametrize("variant", ["release", "asan"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_criterion(program, variant):
    done = execute([build(variant) / "tests/unit" / program, "--jobs=1"], timeout=300)
    assert re.search(r"Tested: ([1-9]\d*) \| Passing: \1 ", done.stderr), done.stderr
