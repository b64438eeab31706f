"""The multi-rank tests again, on the program as clang builds it with MPICH."""

import re
import sys

import pytest

from harness import ROOT, build, execute

# Each file with pytest's -k, which leaves out long tests that make no further use of MPI.
SELECTED = {
    "life/test_engine.py": "not memory_bound and not deep_halo and not spare_rows",
    "io/test_snapshots.py": "",
    "cli/test_sync.py": "",
    "cli/test_watchdog.py": "",
    "base/test_limits.py": "openmp_spins or stacksize or start_early",  # for LLVM's OpenMP
    "life/balance/test_unequal.py": "not balance_off and not summary and not memory_allows",
}


@pytest.mark.xdist_group("mpich")
@pytest.mark.parametrize("tests", SELECTED)
def test_with_mpich(tests):
    assert "MPICH" in execute([build("mpich") / "halolife", "info"]).stdout
    command = [sys.executable, "-m", "pytest", "-q", ROOT / "tests" / tests, "-k", SELECTED[tests]]
    done = execute(command, env={"HALOLIFE_BUILD": "mpich"}, timeout=600)
    assert re.fullmatch(r"[1-9]\d* passed, 0 failed", done.stdout.splitlines()[-1])


def test_another_mpis_launcher_is_refused():
    for launcher, variant in [("mpirun.mpich", "release"), ("mpirun.openmpi", "mpich")]:
        done = execute([launcher, "-np", 2, build(variant) / "halolife", 9, 9, 1], code=2)
        assert "started 2 tasks" in done.stderr
        assert done.stdout == ""
