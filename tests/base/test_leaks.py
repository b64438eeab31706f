"""The ASan build reports our leaks, and none of MPI's. tests/support/leak_check.c sees to that."""

import pytest

from harness import build, execute, mpirun, only_build, require


def leak(way, ranks):
    require(not only_build(), "this needs the ASan build")
    execute([*mpirun(ranks), build("asan") / "tests/base/leak", way], code=None)


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_program_that_frees_everything_passes(ranks):
    execute([*mpirun(ranks), build("asan") / "tests/base/leak", "nothing"])


@pytest.mark.parametrize(
    ("way", "ranks", "frame"),
    [
        ("board", 2, "halolife_board_create"),
        ("openmp", None, "leak.c"),
        ("libc", None, "vasprintf"),
    ],
)
def test_a_leak_fails_its_test_whatever_the_exit_code(way, ranks, frame):
    with pytest.raises(AssertionError, match=f"(?s)detected memory leaks.*{frame}"):
        leak(way, ranks)
