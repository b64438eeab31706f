"""Variants in a report: points that ran alike, factors within the noise, labels and ticks."""

import dataclasses
import itertools
import random

import pytest

import report_data as data
from halolife_bench import canvas
from halolife_bench.presentation import tables
from halolife_bench.records import LifePoint
from halolife_bench.scaling import efficiency
from report_plots import drawn, plots, words


def by_threads():
    """As from --workers 1,2,4 --threads 1,2,4 on two cores. Later variants had more luck."""
    results = {}
    for workers, asked in itertools.product([1, 2], [1, 2, 4]):
        threads = min(workers, asked)
        point = LifePoint("workers", 1000, 500, 100, workers // threads, threads)
        point = dataclasses.replace(point, asked_threads=asked if asked > 1 else None)
        results[point] = data.repeated((8 - asked / 8) / workers)
    return data.sweep("strong", results)


def test_points_that_ran_alike_are_one():
    sweep = by_threads()
    assert [(row[0], row[4]) for row in tables.numbers(sweep).rows] == [
        ("1 rank x 1 thread", "9"),
        ("2 ranks x 1 thread", "3"),
        ("1 rank x 2 threads", "6"),
    ]
    assert len({curve.base.median for curve in efficiency.curves_of([sweep])}) == 1
    axes = drawn(plots([sweep])["strong-local-variants"])
    labels = [tick.get_text() for tick in axes.get_yticklabels()]
    assert labels == ["2 ranks x 1 thread", "1 rank x 2 threads"]
    assert words(axes)[1].endswith("no clear difference")


def test_points_that_ran_alike_share_a_run_that_was_too_short():
    sweep = by_threads()
    sweep.runs[-1] = dataclasses.replace(sweep.runs[-1], too_short=True)
    assert [row[-1] for row in tables.numbers(sweep).rows] == ["", "", "too short to time well"]


def test_a_choice_that_halolife_also_made_itself_is_no_other_point():
    results = {}
    for kernel, seconds in ("", 4), ("avx2", 5), ("portable", 9):
        (point,) = data.points("strong", {2: 1}, asked_kernel=kernel)
        results[point] = data.repeated(seconds, kernel=kernel or "avx2")
    axes = drawn(plots([data.sweep("strong", results)])["strong-local-variants"])
    labels = [tick.get_text().replace("\n", " ") for tick in axes.get_yticklabels()]
    assert labels == ["kernel auto or kernel avx2", "kernel portable"]


@pytest.mark.parametrize(
    ("jitter", "said"),
    [
        (data.JITTER, "1.25 times as fast"),
        ((1, 0.8, 1.3), "no clear difference"),
        ((1, 1.01), "too few repeats to compare"),
    ],
)
def test_a_factor_within_the_noise_is_not_stated(jitter, said):
    results = data.points("strong", {2: 4}, jitter=jitter)
    results |= data.points("strong", {2: 5}, jitter=jitter, asked_balance="off")
    axes = drawn(plots([data.sweep("strong", results)])["strong-local-variants"])
    assert words(axes)[0].endswith(said)


@pytest.mark.parametrize("balance", ["", "off"])
def test_no_factor_is_stated_against_a_busy_machine(balance):
    results = data.points("strong", {2: 4}) | data.points("strong", {2: 8}, asked_balance="off")
    sweep = data.sweep("strong", results)
    sweep = data.changed(
        sweep, lambda p: (p.asked_balance == "off") == bool(balance), cpu_share=0.5
    )
    said = " ".join(words(drawn(plots([sweep])["strong-local-variants"])))
    assert said.count("on a busy machine") == 1 and "as fast" not in said


def test_one_repeat_denies_no_gain_over_lockstep():
    sweep = data.delay({8: 20, 64: 2})
    sweep = dataclasses.replace(sweep, runs=[run for run in sweep.runs if run.repeat == 1])
    said = words(drawn(plots([sweep])["delay-local-time"]))
    assert said == ["too few repeats to compare with lockstep"]


def test_every_split_plot_has_a_title_of_its_own():
    found = plots([by_threads(), data.scaling("strong", {1: 2, 2: 1}, platform="fabric")])
    found |= plots([data.hybrid()])
    titles = [drawn(found[name]).get_title() for name in found if "split" in name]
    assert len(set(titles)) == len(titles) == 6


def test_a_tick_is_where_a_point_ran_and_never_beside_a_rounder_one():
    published = {"rows": 12800, "cols": 12800}
    for workers in [1, 2, 4, 8, 12, 16, 256], [*range(1, 25), 256]:
        results = data.points("strong", {n: 1 / n for n in workers}, **published)
        axes = drawn(plots([data.sweep("strong", results, platform="fabric")])["strong-speed-up"])
        assert {1, 8, 256} <= set(axes.get_xticks()) <= {1, 2, 3, 4, 6, 8, 12, 16, 24, 256}


@pytest.mark.parametrize(("view", "curves"), [("speed-up", 2), ("efficiency", 9)])
def test_end_labels_stay_inside_the_axes_and_apart(view, curves, tmp_path):
    draw, results = random.Random(1), {}
    for seed in range(curves):
        last = 0.25 if seed == 0 else draw.uniform(0.26, 0.3) * (40 if curves > 2 else 1)
        results |= data.points("strong", {1: 1000, 4096: last}, seed=seed)
    plot = plots([data.sweep("strong", results, platform="fabric")])[f"strong-{view}"]
    with canvas.plot(tmp_path / "plot") as (axes,):
        plot.draw(axes)
    frame, boxes = axes.get_window_extent(), [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == curves
    assert all(frame.contains(*box.min) and frame.contains(*box.max) for box in boxes)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
