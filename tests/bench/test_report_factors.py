"""POP's table, the sentence on the largest loss, and what a busy machine does to a verdict."""

import dataclasses
import random
import sys

import pytest

import report_data as data
from halolife_bench import storage
from halolife_bench.catalog import OF_COMMANDS
from halolife_bench.content import Outcome
from halolife_bench.presentation import busy
from halolife_bench.records import CommandPoint, CommandResult
from halolife_bench.report import command
from halolife_bench.scaling import diagnosis, efficiency, exports, factor_table, factors, proposal
from harness import beside_a_busy_loop, execute
from report_plots import drawn, plots
from simulating import STEP, simulate
from sweeping import NO_SLURM, PACKAGE, column, rows

FABRIC = ["--platform", "fabric"]
SLOW_NETWORK = ["--platform", "nodes=16,cores=1,bandwidth=100Gbps,latency=200us"]
SHALLOW = ["--halo-depth", 4]
# Each cause, its options, its factor with that factor's right value, and words of the advice.
PLANTED = {
    "slow rank": ([*FABRIC, *SHALLOW, "--slow-ranks", "5:0.5"], "load_balance", 17 / 32, "rank 5"),
    "slow network": ([*SLOW_NETWORK, *SHALLOW], "communication", 0.5, "waited for halos"),
    "deep halos": ([*FABRIC, "--halo-depth", 64], "useful_work", 3200 / 4145, "smaller --halo"),
    "slower cores": ([*FABRIC, *SHALLOW, "--slow-ranks", "1-15:0.6"], "core_speed", 0.615, "share"),
}


def of_a_program(seconds):
    results = {
        CommandPoint("workers", workers, 1): [CommandResult(time, time, matches=0)]
        for workers, time in seconds.items()
    }
    return dataclasses.replace(data.sweep("strong", results), study=OF_COMMANDS["strong"])


def curve_of(*sweeps, baseline=None):
    (curve,) = efficiency.curves_of(sweeps, baseline and efficiency.parse_baseline(baseline))
    return curve


@pytest.mark.usefixtures("simgrid")
@pytest.mark.parametrize("cause", PLANTED)
def test_a_planted_cause_shows_in_its_own_factor(cause, tmp_path):
    options, factor, expected, advice = PLANTED[cause]
    board = ["--rows", 3200, "--generations", 1920, "--workers", "1,16", "--balance", "off,on"]
    options = [*options, "--generations", 4000] if cause == "slow rank" else options
    moving = dict.fromkeys(["get", "set", "adopt"], STEP)
    _, _, _, balanced = simulate("strong", tmp_path, *board, *options, cols=1024, **moving)
    off, on = efficiency.curves_of(storage.load(tmp_path))
    # One worker of 16 at half speed also slows the mean core, by 1/17 or with fewer rows 1/32.
    for curve, mean_core in (off, 16 / 17), (on, 31 / 32):
        found = factors.of_curve(curve)[1]
        assert found.product == pytest.approx(curve.efficiencies()[1].median)
        others = found._asdict()
        own = others.pop(factor)
        if cause == "slow rank":
            assert others.pop("core_speed") == pytest.approx(mean_core, abs=0.005)
        if cause == "slow rank" and curve is on:
            assert float(balanced["balance_s"]) > 0
            assert 0.85 < own < 0.97, "the rows moved, but not at once"
        else:
            assert own == pytest.approx(expected, abs=0.03)
        assert min(others.values()) > 0.97
        sentence = diagnosis.sentence(curve)
        assert f"largest loss is {factor.replace('_', ' ')}" in sentence
        assert advice in sentence


def random_result(draw, **fields):
    shares = {name: draw.uniform(0.2, 1) for name in ("load_balance", "communication")}
    shares |= {"useful_work": draw.uniform(0.2, 1), "computed_share": draw.choice([1, 0.3])}
    return dataclasses.replace(data.life_result(draw.uniform(1, 3)), **shares, **fields)


@pytest.mark.quick
@pytest.mark.parametrize("study", ["strong", "weak"])
def test_the_product_is_the_efficiency_for_any_repeats_and_baseline(study):
    draw = random.Random(study)
    for _ in range(50):
        points = data.points(study, dict.fromkeys([1, 2, 3, 4], 1))
        runs = {p: [random_result(draw) for _ in range(draw.randint(1, 6))] for p in points}
        curve = curve_of(data.sweep(study, runs), baseline=str(draw.randint(1, 4)))
        products = [found.product for found in factors.of_curve(curve)]
        assert products == pytest.approx([sample.median for sample in curve.efficiencies()])


@pytest.mark.parametrize("baseline", ["1", "2"])
def test_the_serial_fraction_is_amdahls_from_any_baseline(baseline):
    times = {n: 100 * (0.05 + 0.95 / n) for n in (1, 2, 3, 4)}
    curve = curve_of(of_a_program(times), baseline=baseline)
    assert factors.serial_fractions(curve)[2:] == pytest.approx([0.05, 0.05])
    assert "the serial fraction, 5.0%, doesn't grow" in diagnosis.sentence(curve)


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ({1: 100, 2: 51, 4: 40}, "the serial fraction grows from 2.0% to 20.0%"),
        ({1: 100, 4: 200}, "which no serial part can explain"),
        ({1: 100, 4: 40}, "as if 20.0% of the work were serial"),
        ({1: 100, 4: 20}, "125%, so there is next to nothing to gain"),
        ({1: 100, 4: 40, 8: 20}, "On 4 cores, the largest point that can be judged, the"),
        ({1: 100, 8: 20}, "No cause can be named"),  # it is oversubscribed
    ],
)
def test_times_alone_give_a_cause(times, words):
    assert words in diagnosis.sentence(curve_of(of_a_program(times)))


def measured(seconds, **by_workers):
    """A strong sweep with these factors and other fields, each by workers."""
    fields = dict.fromkeys(["load_balance", "communication", "useful_work", "computed_share"], 1)
    found = data.changed(data.scaling("strong", seconds), bool, **fields)
    for name, values in by_workers.items():
        for workers, value in values.items():
            found = data.changed(found, lambda p, n=workers: p.workers == n, **{name: value})
    return found


def test_the_table_and_its_files(tmp_path):
    found = measured({1: 8, 4: 5}, communication={4: 0.5}, halo_depth={4: 2}, cpu_share={4: 1})
    export = factor_table.export(curve_of(found))
    assert dict(zip(export.table.header, export.table.rows[1], strict=True)) == {
        **{"Cores": "4", "Load balance": "100.0%", "Communication": "50.0%"},
        **{"Useful work": "100.0%", "Core speed": "80.0%", "Efficiency": "40.0%"},
        **{"Serial fraction": "50.00%", "Halo depth": "2"},
    }
    assert "Halo depth" not in factor_table.export(curve_of(measured({1: 8, 4: 5}))).table.header
    for _ in range(2):  # it replaces its own files
        exports.save(tmp_path, [export])
    saved = rows(tmp_path / "tables/factors/strong_local.csv")[1]
    assert (saved["core_speed"], saved["product"], saved["efficiency"]) == ("0.8", "0.4", "0.4")
    assert r"4 & 100.0\% & 50.0\%" in (tmp_path / "tables/factors/strong_local.tex").read_text()


def test_work_done_twice_has_its_own_part_of_a_split_plot():
    axes = drawn(plots([measured({1: 8, 4: 4}, useful_work={4: 0.5})])["strong-local-split"])
    heights = {bars.get_label(): bars[1].get_height() for bars in axes.containers}
    assert heights["computing: halos and margins"] == pytest.approx(0.35)
    assert sum(heights.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"balance_s": {4: 2}}, "moving rows"),
        ({"clock_wait_s": {4: 2}}, "--max-delay above 16"),
        ({}, "--halo-depth above 8"),
        ({"halo_depth": {4: 250}}, "so try a larger board"),  # a strip has no more rows
        ({"communication": {4: None}}, "the cause is unknown"),
    ],
)
def test_the_advice_on_communication_follows_the_longest_wait(fields, advice):
    found = measured({1: 8, 4: 4}, **{"communication": {4: 0.5}} | fields)
    assert advice in diagnosis.sentence(curve_of(found))


def outcomes(*sweeps):
    judged = command.judge(sweeps, efficiency.curves_of(sweeps), [])
    return {verdict.claim: verdict.outcome for verdict in judged}


@pytest.mark.parametrize(
    ("seconds", "shares", "outcome"),
    [
        ({1: 8, 2: 8}, {2: 0.95}, Outcome.FAILS),
        ({1: 8, 2: 8}, {2: 0.5}, Outcome.UNDECIDED),
        ({1: 8, 2: 4}, {1: 0.5}, Outcome.UNDECIDED),  # a slow baseline flatters
        ({1: 8, 2: 4, 4: 8}, {4: 0.5}, Outcome.UNDECIDED),
        ({1: 8, 2: 8, 4: 8}, {4: 0.5}, Outcome.FAILS),  # on the two quiet points
        ({1: 8, 2: 4, 8: 8}, {8: 0.5}, Outcome.HOLDS),  # 8 workers took the cores themselves
    ],
)
def test_a_busy_machine_leaves_scaling_undecided(seconds, shares, outcome):
    found = outcomes(measured(seconds, cpu_share=shares))
    assert found["Strong scaling stays at least 70% efficient"] == outcome


@pytest.mark.parametrize("share", [0.5, 0.95])
def test_a_plot_and_a_proposals_table_say_that_the_machine_was_busy(share):
    found = measured({1: 8, 2: 8}, cpu_share={2: share})
    for text in plots([found])["strong-efficiency"].note, proposal.table(curve_of(found)).caption:
        assert (busy.BUSY in text) == (share < 0.9)


def test_a_point_is_busy_if_most_of_the_repeats_in_its_time_were():
    quiet = dataclasses.replace(data.life_result(0.09), cpu_share=1.0)
    taken = dataclasses.replace(data.life_result(0.2), cpu_share=0.4)
    (point,) = data.points("strong", {1: 1})
    alike = dataclasses.replace(point, asked_threads=2)

    def found(results):
        of = data.sweep("strong", results)
        runs = [dataclasses.replace(run, too_short=run.result is quiet) for run in of.runs]
        return busy.of(dataclasses.replace(of, runs=runs))

    assert not found({point: [quiet, quiet, taken]})
    assert not found({point: [quiet] * 3, alike: [quiet, taken, taken]})
    assert found({point: [taken] * 3, alike: [quiet, quiet, taken]}) == {point, alike}


def test_a_busy_machine_leaves_trends_undecided_but_the_studys_own_noise_does_not():
    claim = "With a noisy worker, a larger max delay shortens Life's run"
    flat = data.changed(data.delay({8: 2, 64: 2}), lambda point: point.noise, cpu_share=0.7)
    assert outcomes(flat)[claim] == Outcome.FAILS
    assert outcomes(data.changed(flat, bool, cpu_share=0.7))[claim] == Outcome.UNDECIDED
    found = outcomes(data.changed(data.sync(), bool, cpu_share=0.5))
    assert [claim for claim in found if found[claim] == Outcome.UNDECIDED][-2:] == [
        "A larger max delay gives a larger spread",
        "A larger max delay gives a shorter run",
    ]
    assert found["The bound holds at every step size"] == Outcome.HOLDS


def test_a_sweep_of_any_program_notices_that_its_core_was_taken(tmp_path):
    words = [sys.executable, "-m", "halolife_bench", "sweep", "strong", "--out", tmp_path]
    words += ["--command", "sleep 0.2", "--workers", 1, "--repeats", 1]
    done = execute([*beside_a_busy_loop(), *words], env=PACKAGE | NO_SLURM)
    assert float(column(tmp_path / "strong-local.csv", "cpu_share")[0]) < 0.9
    assert "other programs took the cores" in done.stdout
