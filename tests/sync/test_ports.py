"""Ports from C: random graphs against a sequential master, refusals, and the example."""

import pytest

from harness import build, execute, mpirun


def program(name, *arguments, ranks, variant):
    return execute([*mpirun(ranks), build(variant) / name, *arguments]).stdout


@pytest.mark.parametrize(("ranks", "variant"), [(None, "tsan"), (2, "asan"), (3, "tsan")])
def test_refusals_and_what_ends_a_wait(ranks, variant):
    assert program("tests/sync/ports_cases", ranks=ranks, variant=variant) == "7 cases passed\n"


def check_random(ranks, variant, first_seed, count):
    steps = program("tests/sync/ports_random", first_seed, count, ranks=ranks, variant=variant)
    assert int(steps) > 100 * count


@pytest.mark.parametrize(
    ("ranks", "variant"), [(None, "tsan"), (2, "tsan"), (3, "asan"), (4, "tsan"), (3, "release")]
)
def test_random_graphs_match_a_sequential_master(ranks, variant):
    check_random(ranks, variant, 1000 * (ranks or 1) + 500 * (variant == "release"), 15)


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 500, 100))  # each part ends well within the timeout
@pytest.mark.parametrize("ranks", [None, 2, 3, 4])
def test_many_random_graphs(ranks, first):
    check_random(ranks, "release", 10000 * (ranks or 1) + first, 100)


def tank_in_one_thread():
    """The example's equations, with the steps in the order of their starts."""
    temperature, heating, integral = [20.0], [0.0], 0.0
    for ms in range(10000):
        if ms % 2 == 0:
            loss = 0.5 * (temperature[-1] - 20)
            temperature.append(temperature[-1] + (heating[ms // 5] - loss) * 0.002)
        if ms % 5 == 0:
            shortfall = 60 - temperature[max(ms - 10, 0) // 2]
            integral += shortfall * 0.005
            heating.append(2 * shortfall + 1.5 * integral)
    return temperature[500::500]


def test_example_is_the_same_at_any_max_delay_and_on_any_ranks():
    (text,) = {
        program("examples/plant_controller", delay, ranks=ranks, variant="release")
        for delay, ranks in [(5, None), (100, None), (5, 2), (2000, 3)]
    }
    temperatures = [float(row.split()[2]) for row in text.splitlines()]
    assert temperatures == pytest.approx(tank_in_one_thread(), abs=1e-9)
    assert temperatures[-1] == pytest.approx(60, abs=0.1)
