"""The time-sync library from C: its life cycle, random configurations and the example."""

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


def tank_in_one_thread():
    """The example's equations, stepped in order of time."""
    temperature, heating, integral = [20.0], [0.0], 0.0
    for ms in range(1, 10001):
        seen = max(ms - 20, 0)
        if ms % 2 == 0:
            loss = 0.5 * (temperature[-1] - 20)
            temperature.append(temperature[-1] + (heating[seen // 5] - loss) * 0.002)
        if ms % 5 == 0:
            shortfall = 60 - temperature[seen // 2]
            integral += shortfall * 0.005
            heating.append(2 * shortfall + 1.5 * integral)
    return temperature[::500]


@pytest.mark.parametrize("variant", ["release", "tsan"])
def test_example_gives_the_result_of_a_serial_simulation(variant):
    *rows, last = execute([build(variant) / "examples/plant_controller"]).stdout.splitlines()
    temperatures = [float(row.split()[2]) for row in rows]
    assert temperatures == pytest.approx(tank_in_one_thread(), abs=1e-6)
    assert temperatures[-1] == pytest.approx(60, abs=0.1)
    assert last == "7000 steps, 0 violations"
