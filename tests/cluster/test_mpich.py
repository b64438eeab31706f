"""The program as clang builds it with MPICH. Tests marked `also_mpich` run on that build too."""

import pytest

from harness import build, execute, halolife


@pytest.mark.also_mpich
def test_the_marker_chooses_the_build_and_its_launcher(mpi):
    assert ("MPICH" in halolife("info", ranks=2).stdout) == (mpi == "mpich")


def test_another_mpis_launcher_is_refused():
    for launcher, variant in [("mpirun.mpich", "release"), ("mpirun.openmpi", "mpich")]:
        done = execute([launcher, "-np", 2, build(variant) / "halolife", 9, 9, 1], code=2)
        assert "started 2 tasks" in done.stderr
        assert done.stdout == ""
