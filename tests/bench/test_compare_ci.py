"""The manual's CI job, on real sweeps."""

import re
import shlex
import sys

import pytest

from comparing import by_name, result
from harness import ROOT, build, execute
from sweeping import PACKAGE

MANUAL = (ROOT / "docs/guides/compare.md").read_text()

# The real program, with its times replaced, so that the verdict doesn't depend on this machine.
WRAPPER = """#!/bin/sh
{program} "$@" | sed -E 's/"evolve": ?[0-9.e+-]+/"evolve": {seconds}/'
"""


@pytest.mark.parametrize(("seconds", "code"), [(1.02, 0), (1.2, 1)])
def test_the_job_fails_on_a_slowdown_only(tmp_path, seconds, code):
    for name, time in (("old", 1.0), ("new", seconds)):
        path = tmp_path / name / "halolife"
        path.parent.mkdir()
        path.write_text(
            WRAPPER.format(program=shlex.quote(str(build() / "halolife")), seconds=time)
        )
        path.chmod(0o755)
    job = re.search(r"## In a CI job.*?```sh\n(.*?)```", MANUAL, re.S)[1]
    job = job.replace("halolife-bench", f"{shlex.quote(sys.executable)} -m halolife_bench")
    job, shortened = re.subn(r"--workers .*", "--workers 1 --rows 96 --cols 200 --repeats 6", job)
    assert shortened == 1
    execute(["sh", "-ec", job], cwd=tmp_path, env=PACKAGE, code=code)
    found = result(tmp_path / "gate")
    assert by_name(found, "method") == {"strong: workers 1": "paired"}
    assert found["mean_ratio"] == pytest.approx(seconds)
    assert "program checksum" in [difference["what"] for difference in found["differences"]]
