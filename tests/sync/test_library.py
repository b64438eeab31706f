"""The time-sync library from C: its life cycle, and random configurations."""

import json

import pytest

from harness import build, execute, mpirun


def program(name, *arguments, ranks, variant):
    return execute([*mpirun(ranks), build(variant) / "tests/sync" / name, *arguments]).stdout


@pytest.mark.parametrize(("ranks", "variant"), [(None, "tsan"), (2, "asan"), (3, "tsan")])
def test_life_cycle(ranks, variant):
    assert program("sync_library", ranks=ranks, variant=variant) == "9 cases passed\n"


def check_random(kind, ranks, variant, first_seed, count):
    found = json.loads(
        program("sync_random", kind, first_seed, count, ranks=ranks, variant=variant)
    )
    assert found["overshoots"] == 0
    assert found["at_the_bound"] > 0, "no asset ever used all of its room"


@pytest.mark.parametrize("variant", ["release", "tsan"])
@pytest.mark.parametrize("ranks", [None, 2, 3, 4])
@pytest.mark.parametrize(("kind", "count"), [("library", 20), ("strips", 8)])
def test_random_configurations_keep_the_bound(kind, count, ranks, variant):
    check_random(kind, ranks, variant, 1000 * (ranks or 1) + 500 * (variant == "tsan"), count)


@pytest.mark.slow
@pytest.mark.parametrize("ranks", [None, 2, 3, 4])
@pytest.mark.parametrize("kind", ["library", "strips"])
def test_many_random_configurations(kind, ranks):
    check_random(kind, ranks, "release", 10000 * (ranks or 1), 250)


def test_the_same_check_catches_the_classic_rules():
    found = json.loads(program("sync_random", "classic", 1, 10, ranks=2, variant="asan"))
    assert found["overshoots"] > 0
