"""Checks ports.pml with SPIN, in every reachable state."""

import pytest

from spin import first_finding


def search(directory, steps, delays, core, max_delay, pause, end, **switches):
    defines = {f"STEP{i}": step for i, step in enumerate([*steps, 1][:3])}
    defines |= {f"DELAY{i}": delay for i, delay in enumerate([*delays, 0][:3])}
    defines |= {"ASSETS": len(steps), "CORE_STEP": core, "MAX_DELAY": max_delay}
    defines |= dict.fromkeys(["FAR", "FINISH", "STOPS", "CLASSIC", "SHORT", "UNFLUSHED"], 0)
    return first_finding(directory, "ports.pml", defines | {"PAUSE": pause, "END": end} | switches)


@pytest.mark.parametrize(
    ("settings", "switches"),
    [
        (([2, 3, 1], [0, 0, 0], 1, 3, 5, 12), {"STOPS": 1}),
        (([1, 3, 2], [2, 4, 3], 2, 4, 8, 14), {"FINISH": 9}),
        (([2, 1], [0, 0], 1, 2, 3, 8), {"FAR": 1, "STOPS": 1}),
        (([1, 2], [5, 2], 1, 3, 5, 9), {"FAR": 1, "FINISH": 7}),
        (([2, 7], [3, 1], 2, 1, 13, 22), {"CLASSIC": 1, "FAR": 1}),
    ],
    ids=str,
)
def test_loops_finish_and_every_read_finds_its_sample(tmp_path, settings, switches):
    assert search(tmp_path, *settings, **switches) is None


@pytest.mark.parametrize("switches", [{"SHORT": 1}, {"UNFLUSHED": 1, "FAR": 1}], ids=str)
def test_finds_a_slot_that_is_overwritten_too_soon(tmp_path, switches):
    found = search(tmp_path, [1, 1], [4, 4], 1, 2, 0, 9, **switches)
    assert found.startswith("assertion violated")
    assert ".slot[" in found


def test_finds_the_deadlock_of_a_max_delay_that_is_refused(tmp_path):
    assert search(tmp_path, [3, 1], [0, 0], 2, 3, 0, 9).startswith("invalid end state")
