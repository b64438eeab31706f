"""The time that a simulation charges. Its times are computed, and say nothing of this machine."""

import json
import statistics

import pytest

from harness import result
from simulating import SMPI, STEP, fixed_costs, simulate
from sweeping import TINY, column, refusal, rows, sweep

pytestmark = pytest.mark.usefixtures("simgrid")
FABRIC = ["--platform", "fabric"]


def seconds(row):
    return float(row["evolve_s"])


def test_the_same_sweep_gives_the_same_times(tmp_path):
    def times(name, *options, cache="cache"):
        env = {"XDG_CACHE_HOME": str(tmp_path / cache)}
        perturbations = ["--workers", "1,6", "--jitter", "0.3:3", "--repeats", 2, *options]
        done = sweep("strong", tmp_path / name, *SMPI, *TINY, *perturbations, env=env)
        table = rows(tmp_path / name / "strong-smpi-ethernet.csv")
        found = [[cell for key, cell in row.items() if key.endswith("_s")] for row in table]
        return found, "calibrating" in done.stderr

    first, calibrated = times("first")
    assert calibrated
    assert first[1] != first[3], "each repeat has its own jitter"
    assert times("second") == (first, False)
    kept = tmp_path / "first/strong-smpi-ethernet/calibration.json"
    assert times("elsewhere", "--calibration", kept, cache="empty") == (first, False)
    added, calibrated = times("first", "--workers", "1,2,6", cache="empty")
    assert (added[:4], len(added), calibrated) == (first, 6, False)


def test_a_rank_is_charged_for_the_bytes_that_it_steps(tmp_path):
    board = ["--rows", 1000, "--generations", 32, "--halo-depth", 8, "--workers", "1,2"]
    one, two = simulate("weak", tmp_path / "steps", *FABRIC, *board, cols=1024)
    assert seconds(one) == pytest.approx(1000 * 128 * 32 * STEP, rel=1e-3)
    # Each of 4 sweeps redoes 7 + 6 + ... + 1 rows of the neighbour's.
    computing = float(two["interior_s"]) + float(two["edges_s"])
    assert computing == pytest.approx((1000 * 32 + 4 * 28) * 128 * STEP, rel=5e-4)

    costs = {"pass": 10 * STEP, "edge": 1000 * STEP}
    more = simulate("weak", tmp_path / "all", *FABRIC, *board, cols=1024, **costs)
    # An edge is copied out, and a halo in.
    passes, edges = 4 * 1000 * 128 * costs["pass"], 4 * 2 * 8 * 128 * costs["edge"]
    assert seconds(more[0]) - seconds(one) == pytest.approx(passes, rel=1e-3)
    assert seconds(more[1]) - seconds(two) == pytest.approx(passes + edges, rel=1e-2)


def test_a_halo_of_several_panels_is_charged_for_its_copy(tmp_path):
    board = [*FABRIC, "--rows", 100, "--generations", 32, "--halo-depth", 8, "--workers", 2]
    (free,) = simulate("weak", tmp_path / "free", *board, cols=20000)
    (dear,) = simulate("weak", tmp_path / "dear", *board, cols=20000, edge=1000 * STEP)
    copied = 4 * 2 * 8 * 20000 / 8  # and up to a tenth more in margins and padding
    assert 1 < (seconds(dear) - seconds(free)) / (copied * 1000 * STEP) < 1.1


def test_balance_wins_back_what_a_slow_rank_loses(tmp_path):
    board = ["--rows", 3200, "--generations", 3000, "--workers", 8, "--balance", "on,off"]
    perturbations = ["--slow-ranks", "none", "--slow-ranks", "5:.50"]
    found = simulate("strong", tmp_path, *FABRIC, *board, *perturbations, cols=1024)
    times = {(r["slow_ranks"].lstrip("'"), r["asked_balance"]): seconds(r) for r in found}
    assert times["5:0.5", "off"] / times["", "off"] == pytest.approx(2, rel=0.01)
    assert 1.7 < times["5:0.5", "off"] / times["5:0.5", "on"] < 2 * 7.5 / 8
    assert {row["digest"] for row in found} == {result(3200, 1024, 3000)["digest"]}


def test_a_run_too_short_for_a_move_holds_no_meeting(tmp_path):
    options = ["--rows", 2400, "--generations", 100, "--workers", 24, "--balance", "on,off"]
    on, off = simulate("strong", tmp_path, *options)
    assert seconds(on) == pytest.approx(seconds(off), abs=1e-6)  # a message takes 100 times that


def test_a_large_max_delay_absorbs_jitter(tmp_path):
    board = ["--rows", 6400, "--generations", 400, "--cores", 16, "--max-delay", "8,512"]
    found = simulate("delay", tmp_path, *FABRIC, *board, "--repeats", 3)

    def median(delay, jitter):
        return statistics.median(
            seconds(row)
            for row in found
            if (row["max_delay"], row["jitter"].lstrip("'")) == (delay, jitter) and not row["trace"]
        )

    assert median("8", "0.02:5") > 1.3 * median("512", "0.02:5") > 1.3 * median("512", "")
    assert median("8", "") < 1.1 * median("512", "")
    traces = [tmp_path / row["trace"] for row in found if row["trace"]]
    assert [len(list(trace.glob("asset-*.csv"))) for trace in traces] == [16, 16]


def test_measured_timing_is_still_there(tmp_path):
    options = [*SMPI, *TINY, "--workers", 2, "--repeats", 2]
    done = sweep("strong", tmp_path, *options, "--timing", "measured", "--slow-ranks", "1:0.5")
    table = tmp_path / "strong-smpi-ethernet.csv"
    assert column(table, "timing") == ["measured"] * 2
    assert column(table, "digest") == [result(96, 200, 20)["digest"]] * 2
    assert len(set(column(table, "evolve_s"))) == 2
    assert "calibrating" not in done.stderr
    other = refusal("strong", tmp_path, *options, *fixed_costs(tmp_path))
    assert "timing 'measured', not 'modelled'" in other


def test_costs_that_do_not_suit_are_refused(tmp_path):
    options = [*SMPI, *TINY, "--workers", 1, *fixed_costs(tmp_path)]
    assert "but only for portable, B3/S23" in refusal("strong", tmp_path, *options, "--cols", 99)
    sweep("strong", tmp_path, *options)
    fixed_costs(tmp_path, step=2 * STEP)
    assert "has other costs than" in refusal("strong", tmp_path, *options)
    for costs in {"step": 0}, {"edge": -1}, {"get": "much"}, {"set": None}, {"cols": float("inf")}:
        fixed_costs(tmp_path, **costs)
        assert "costs.json is not a calibration" in refusal("strong", tmp_path, *options)
    (tmp_path / "costs.json").write_text(json.dumps([{"kernel": "portable"}]))
    assert "it lacks 'costs'" in refusal("strong", tmp_path, *options)
