"""halolife-bench compare: its figures, verdicts and exit codes."""

import dataclasses
import re

import pytest

import report_data
from comparing import by_name, compare, point, refusal, result, runs, save
from halolife_bench.compare.verdicts import Verdict
from harness import ROOT

pytestmark = pytest.mark.quick

ONE, TWO, FOUR = point(1), point(2), point(4)
GATE = "--max-slowdown", "5%"
MODELLED = {"launcher": "smpi", "platform": "fabric", "simulated": True, "timing": "modelled"}


@pytest.fixture
def sides(tmp_path):
    return lambda a, b: (save(tmp_path / "a", a), save(tmp_path / "b", b))


def test_each_point_has_its_ratio_spread_and_verdict(sides):
    both = sides(runs({ONE: 8, TWO: 4, FOUR: 2}), runs({ONE: 10, TWO: 4, FOUR: 1}))
    assert compare(*both)[0].splitlines()[3:9] == [
        "                   A (s)  B (s)    B/A  95% interval    repeats  B is",
        "strong: workers 1  8.008  10.01  1.250  1.238 to 1.263  6 and 6  slower",
        "strong: workers 2  4.004  4.004  1.000  0.990 to 1.010  6 and 6  within noise",
        "strong: workers 4  2.002  1.001  0.500  0.495 to 0.505  6 and 6  faster",
        "",
        "points: 1 slower, 1 within noise, 1 faster; the geometric mean of B/A is 0.855",
    ]


@pytest.mark.parametrize(
    ("seconds", "code", "outcome"),
    [(0.5, 0, "pass"), (1.03, 0, "pass"), (1.05, 3, "undecided"), (1.08, 1, "fail")],
)
def test_a_gate_holds_the_whole_interval_against_the_tolerance(sides, seconds, code, outcome):
    both = sides(runs({ONE: 1, TWO: 1}), runs({ONE: 1, TWO: seconds}))
    found = result(*both, *GATE, code=code)
    assert found["outcome"] == outcome
    assert list(by_name(found, "gate").values()) == ["pass", outcome]
    message = compare(*both, *GATE, code=code)[1]
    assert ("more than 5% slower at 1 of 2 points (strong: workers 2)" in message) == bool(code)


@pytest.mark.parametrize("repeats", [1, 2, 3])
def test_too_few_repeats_are_said_and_pass_no_gate(sides, repeats):
    both = sides(runs({ONE: [1, 1.1, 1.2][:repeats]}), runs({ONE: [0.5] * repeats}))
    text = compare(*both)[0]
    assert "too few repeats" in text
    assert "it takes 4 repeats on each side" in text
    assert ("(0.417 to 0.500)" in text) == (repeats == 3)
    assert "more repeats" in compare(*both, *GATE, code=3)[1]


def test_a_change_at_one_of_many_points_says_how_many_repeats_it_needs(sides):
    seconds = {point(n): 1 for n in range(1, 25)}
    both = sides(runs(seconds), runs(seconds | {TWO: 2}))
    found = result(*both, *GATE, code=3)
    assert by_name(found, "verdict")["strong: workers 2"] == "may be chance"
    assert "it takes 7 repeats to find a change at only one of 24 points" in found["notes"]


def test_a_point_that_b_lacks_passes_no_gate_but_a_new_one_does(sides):
    a, b = sides(runs({ONE: 1, TWO: 1}), runs({ONE: 1}))
    assert "only in A: strong: workers 2\n" in compare(a, b)[0]
    assert "B lacks 1 of 2 points (strong: workers 2)" in compare(a, b, *GATE, code=3)[1]
    assert "only in B: strong: workers 2\n" in compare(b, a, *GATE)[0]


@pytest.mark.parametrize("failures", [1, 6])
def test_a_failed_run_of_b_is_a_failure_and_one_of_a_a_note(sides, failures):
    broken = [None] * failures + [1] * (6 - failures)
    a, b = sides(runs({ONE: 1, TWO: 1}), runs({ONE: 1, TWO: broken}))
    for gate in ((), GATE):
        (line,) = compare(a, b, *gate, code=1)[1].splitlines()
        assert f"{failures} of B's 12 runs failed; the first: exit 1" in line
    assert f"note: {failures} of A's 12 runs failed" in compare(b, a)[0]
    message = compare(b, a, *GATE, code=3 if failures == 6 else 0)[1]
    assert ("all of A's runs failed at 1 of 2 points" in message) == (failures == 6)


def test_another_digest_is_a_failure_even_at_a_point_of_one_side(sides):
    b = runs({ONE: 0.5, TWO: 0.5})
    b[-1] = dataclasses.replace(b[-1], result=report_data.life_result(1, "f" * 16))
    message = compare(*sides(runs({ONE: 1}), b), code=1)[1]
    assert f"digest: A has 0123456789abcdef, B has 0123456789abcdef and {'f' * 16}" in message


def test_sync_compares_elapsed_times_and_a_broken_bound_is_a_failure(tmp_path):
    scatter = (1.0, 0.99, 1.01, 1.02)
    a = report_data.sync(lambda assets, ms: assets, jitter=scatter)
    b = report_data.sync(lambda assets, ms: 2 * assets, jitter=scatter)
    both = save(tmp_path / "a", a.runs), save(tmp_path / "b", b.runs)
    ratios = by_name(result(*both), "ratio")
    assert list(ratios.values()) == pytest.approx([2] * 13)
    assert "sync: assets 1, step 10ms, max delay 100ms (step curve)" in ratios
    save(both[1], report_data.changed(b, lambda p: p.cpu_limit == 1, violations=3).runs)
    assert "B exceeded the max delay 12 times" in compare(*both, code=1)[1]


def test_a_modelled_simulation_is_exact_with_one_repeat(sides):
    a = runs({ONE: [1], TWO: [1], FOUR: [1]}, series=MODELLED)
    both = sides(a, runs({ONE: [1], TWO: [1.001], FOUR: [1.05]}, series=MODELLED))
    found = result(*both, *GATE)
    assert list(by_name(found, "verdict").values()) == ["same", "slower", "slower"]
    assert set(by_name(found, "method").values()) == {"exact"}
    compare(*both, "--max-slowdown", "4.9%", code=1)


@pytest.mark.parametrize(
    ("timing", "where", "times"),
    [("measured", ONE, [1]), ("modelled", point(jitter="2%"), [1]), ("modelled", ONE, [1, 1.1])],
)
def test_no_other_simulation_is_exact(sides, timing, where, times):
    sweep = runs({where: times}, series=MODELLED | {"timing": timing})
    assert result(*sides(sweep, sweep), *GATE, code=3)["points"][0]["verdict"] == "too few repeats"


def test_real_against_simulated_is_said_and_has_the_spread_of_the_real_runs(sides):
    both = sides(runs({ONE: 1}), runs({ONE: [2] * 5}, series=MODELLED))
    assert "differs: hardware is real in A, and simulated in B\n" in compare(*both)[0]
    assert result(*both)["points"][0]["interval"] == pytest.approx([2 / 1.01, 2 / 0.99])


def test_differences_in_machine_build_and_environment_are_said(sides):
    a = {"build": "aaa", "environment": "OMP_PLACES=cores UCX_TLS='rc, sm'"}
    b = {"build": "bbb", "environment": "OMP_PLACES=cores OMP_X=1", "cpu": "New\x1b[2J"}
    both = sides(runs({ONE: 1}, machine=a), runs({ONE: 1}, machine=b))
    assert {d["what"]: (*d["a"], *d["b"]) for d in result(*both)["differences"]} == {
        "cpu": ("Test CPU", "New\x1b[2J"),
        "program checksum": ("aaa", "bbb"),
        "$UCX_TLS": ("rc, sm", "not set"),
        "$OMP_X": ("not set", "1"),
    }
    assert "\x1b" not in compare(*both)[0]
    assert result(both[0], both[0])["differences"] == []


@pytest.mark.parametrize("tolerance", ["5", "0.05", "-5%", "5,5%", "nan%", ""])
def test_a_tolerance_is_a_percentage(tolerance):
    assert "not a percentage" in refusal("a", "b", f"--max-slowdown={tolerance}")


def test_the_manual_explains_every_field_and_verdict(sides):
    found = result(*sides(runs({ONE: 1}), runs({ONE: 1})))
    explained = set(re.findall(r"`([^`\n]+)`", (ROOT / "docs/guides/compare.md").read_text()))
    assert {*found, *found["points"][0], *(verdict.value for verdict in Verdict)} <= explained
