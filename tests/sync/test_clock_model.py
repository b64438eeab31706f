"""Checks clock.pml with SPIN, in every reachable state."""

import pytest

from spin import first_finding


def search(directory, steps, core, delay, end, *, endless=False, **switches):
    defines = {f"STEP{i}": step for i, step in enumerate([*steps, 0, 0][:3])}
    defines |= {"ASSETS": len(steps), "CORE_STEP": core, "MAX_DELAY": delay, "END": end}
    defines |= {"FAR_STEP": 0, "SUPERVISED": 0, "CLASSIC": 0, "CARELESS": 0, **switches}
    return first_finding(directory, "clock.pml", defines, endless)


@pytest.mark.parametrize(
    ("steps", "core", "delay", "end", "switches"),
    [
        ([3, 1], 2, 4, 9, {}),
        ([1, 1, 1], 1, 1, 2, {}),
        ([3], 2, 4, 6, {"FAR_STEP": 1, "SUPERVISED": 1}),
        ([1, 1], 1, 1, 1, {"FAR_STEP": 1, "SUPERVISED": 1}),
        ([3, 2], 2, 4, 6, {"FAR_STEP": 3}),
        ([1, 1], 1, 1, 2, {"FAR_STEP": 1, "endless": True}),
        ([2, 2], 2, 4, 8, {"CLASSIC": 1}),
    ],
    ids=str,
)
def test_bound_holds_and_all_finish(tmp_path, steps, core, delay, end, switches):
    assert search(tmp_path, steps, core, delay, end, **switches) is None


@pytest.mark.parametrize(("steps", "delay"), [([3, 1], 4), ([2, 2], 5)], ids=str)
def test_finds_the_overshoot_of_the_classic_rules(tmp_path, steps, delay):
    assert search(tmp_path, steps, 2, delay, 9, CLASSIC=1).startswith("assertion violated")


def test_finds_the_deadlock_just_below_the_smallest_delay(tmp_path):
    assert search(tmp_path, [3, 1], 2, 3, 9).startswith("invalid end state")
    assert search(tmp_path, [3], 2, 3, 9, FAR_STEP=1, endless=True).startswith("non-progress")


def test_finds_a_lost_wake_up(tmp_path):
    assert search(tmp_path, [3, 1], 2, 4, 9, CARELESS=1).startswith("invalid end state")
