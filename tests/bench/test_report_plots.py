"""What the plots show, read back from their axes."""

import re
from dataclasses import replace

import matplotlib.style
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import report_data as data
from halolife_bench import canvas
from halolife_bench.report import sources
from halolife_bench.studies.sync import SyncPoint
from report_plots import drawn, hollow, line, plots, top_axis, words

REAL = "measured"


def test_strong_scaling():
    found = plots([data.scaling("strong", {1: 8, 2: 5, 3: None, 8: 4})])
    time, speed_up, efficiency = (
        drawn(found[f"strong-{n}"]) for n in ("time", "speed-up", "efficiency")
    )
    assert line(time, REAL) == {1: 8, 2: 5, 8: 4}
    assert line(speed_up, REAL) == {1: 1, 2: 1.6, 8: 2}
    assert line(efficiency, REAL) == {1: 1, 2: 0.8, 8: 0.25}
    assert line(speed_up, "ideal")[8] == 8
    assert time.collections[0].get_segments()[1].tolist() == [[2, 5 * 0.99], [2, 5 * 1.02]]
    assert hollow(time) == hollow(speed_up) == hollow(efficiency) == [8]


def test_weak_times_start_from_zero_unless_they_are_far_apart():
    close, far = (
        drawn(plots([data.scaling("weak", {1: 1, 2: last})])["weak-time"]) for last in (1.05, 50)
    )
    assert (close.get_yscale(), far.get_yscale()) == ("linear", "log")
    assert close.get_ylim()[0] <= 0


def test_a_sweep_by_nodes_has_nodes_on_its_axis():
    plot = plots([data.on_nodes("strong", {24: 9, 48: 4, 96: 2.5})], base="2nodes")[
        "strong-nodes-speed-up"
    ]
    axes = drawn(plot)
    assert axes.get_xlabel() == "nodes"
    assert line(axes, "measured on 1 to 4 nodes in Slurm jobs") == {1: 4 / 9, 2: 1, 4: 1.6}
    assert line(axes, "ideal") == {1: 0.5, 2: 1, 4: 2}
    assert top_axis(axes) == ("cores", {1: "24", 2: "48", 4: "96"})
    assert "Baseline: 48 cores on 2 nodes" in plot.note


@pytest.mark.parametrize(
    ("command", "where"),
    [
        ("mpirun -np 2", ""),
        ("srun -n 2", " in a Slurm allocation"),
        ("env A=b srun -n 2", " in a Slurm allocation"),
    ],
)
def test_a_sweep_by_workers_says_its_nodes(command, where):
    sweep = data.sweep("weak", data.points("weak", {1: 1, 2: 1, 4: 1}, 2), command=command)
    found = plots([sweep])
    axes = drawn(found["weak-time"])
    assert list(line(axes, f"measured on 1 to 2 nodes{where}")) == [1, 2, 4]
    assert top_axis(axes) == ("nodes", {2: "1", 4: "2"})
    assert f"Measured on 1 to 2 nodes{where}." in found["weak-local-split"].note


def test_variants_are_curves_with_baselines_of_their_own():
    results = data.points("strong", {1: 8, 2: 5, 4: 4, 8: 4})
    results |= data.points("strong", {2: 30, 4: 20, 8: 30}, asked_kernel="neon")
    found = plots([data.sweep("strong", results)])
    assert words(drawn(found["strong-local-variants"])) == ["4 s\n5.00 times as fast", "20 s"]
    plot = found["strong-efficiency"]
    assert line(drawn(plot), "kernel auto") == {1: 1, 2: 0.8, 4: 0.5, 8: 0.25}
    assert line(drawn(plot), "kernel neon") == {2: 1, 4: 0.75, 8: 0.25}
    assert "Baseline: 1 core (kernel neon: 2 cores)" in plot.note


def test_two_sweeps_of_one_description_keep_apart():
    first, copy = data.scaling("weak", {1: 1, 2: 2}), data.scaling("weak", {1: 1, 2: 3})
    axes = drawn(plots([first, replace(copy, path=first.path.with_stem("weak-old"))])["weak-time"])
    assert (line(axes, "measured [weak-local]")[2], line(axes, "measured [weak-old]")[2]) == (2, 3)


def test_variants_of_a_single_point_are_bars():
    ((name, plot),) = plots([data.slow_rank(on=0.004, off=0.007)]).items()
    axes = drawn(plot)
    assert name == "strong-smpi-fabric-variants"
    assert [tick.get_text() for tick in axes.get_yticklabels()] == ["balance on", "balance off"]
    assert [bar.get_x() + bar.get_width() for bar in axes.containers[-1]] == pytest.approx(
        [0.004, 0.007]
    )
    assert words(axes) == ["4 ms\n1.75 times as fast", "7 ms"]
    assert "rank 5 at 50% speed" in plot.note


@pytest.mark.parametrize(
    ("seconds", "gain"),
    [
        ({8: 0.0068, 64: 0.003, 512: 0.0036}, "1.89 times as fast as lockstep"),
        ({16: 0.004, 512: 0.005}, "0.80 times as fast as max delay 16"),
    ],
)
def test_the_gain_of_a_large_max_delay(seconds, gain):
    plot = plots([data.simulated_delay(seconds)])["delay-smpi-fabric-time"]
    axes = drawn(plot)
    assert line(axes, "jitter: 2% of the sweeps take 5 times as long") == seconds
    assert set(line(axes, "quiet").values()) == {0.0032}
    (label,) = (text for text in axes.texts if text.get_text() == gain)
    assert label.xy[1] >= max(seconds.values())
    assert label.get_va() == "bottom"
    assert "compute time modelled" in plot.note


def test_rate_against_size_with_the_caches():
    found = data.sizes({400: 0.001, 4000: 0.2}, workers=2)
    machine = replace(data.MACHINE, caches="L1=48000 L2=1000000")
    axes = drawn(plots([data.sweep("size", found, machine=machine)])["size-local-rate"])
    assert dict(axes.lines[0].get_xydata().tolist()) == pytest.approx({10_000: 16, 1_000_000: 8})
    assert [mark.get_xdata()[0] for mark in axes.lines[1:]] == [48_000, 1_000_000]
    assert words(axes) == ["L1\n48 kB", "L2\n1 MB"]
    modelled = data.sweep("size", found, "fabric", timing="modelled", machine=machine)
    for sweep in data.sweep("size", found), modelled:
        (plot,) = plots([sweep]).values()
        assert not words(drawn(plot))
        assert "caches" in plot.note


@pytest.mark.parametrize(("repeat", "said"), [(1, True), (0, False)])
def test_only_a_timed_run_can_be_too_short(repeat, said):
    sweep = data.delay({8: 3, 64: 2})
    sweep.runs[0] = replace(
        sweep.runs[0], too_short=True, repeat=repeat, trace="" if repeat else "t"
    )
    assert ("too short" in plots([sweep])["delay-local-time"].note) == said


def test_no_figure_has_an_exponent():
    life = [data.sweep("strong", data.points("strong", {1: 3e-9, 2: 2e-9}, density=1e-5))]
    life += [data.delay({8: 4e7, 2_000_000: 3e7})]
    point = SyncPoint("max_delay", 2, 10**10, 10**11, 10**12, "none")
    sync = [data.sweep("sync", {point: [data.sync_result(point, 1e-7, 1e12)]})]
    for name, plot in plots(life, sync).items():
        with matplotlib.style.context(canvas.STYLE):
            axes = drawn(plot)
            axes.figure.draw_without_rendering()
        texts = [text.get_text() for text in axes.figure.findobj(Text)]
        shown = " ".join([plot.note, *texts, *axes.get_legend_handles_labels()[1]])
        assert not re.search(r"\de[-+\N{MINUS SIGN}]?\d", shown), name


def test_the_overview_says_that_it_leaves_out_oversubscribed_points():
    plot = plots([data.scaling(study, {1: 2, 2: 2, 8: 4}) for study in ("strong", "weak")])[
        "scaling"
    ]
    speed_up, efficiency = Figure().subplots(1, 2)
    plot.draw(speed_up, efficiency)
    assert line(speed_up, REAL) == line(efficiency, REAL) == {1: 1, 2: 1}
    assert "Oversubscribed points are left out" in plot.note


def test_a_curve_without_one_worker_says_what_its_base_is():
    plot = plots([data.scaling("strong", {1: None, 2: 4, 4: 2.5})])["strong-speed-up"]
    assert line(drawn(plot), REAL) == {2: 1, 4: 1.6}
    assert "Baseline: 2 cores" in plot.note


def test_the_split_adds_up():
    axes = drawn(plots([data.scaling("strong", {1: 8, 8: 4})])["strong-local-split"])
    assert {bars.get_label(): bars[1].get_height() for bars in axes.containers} == pytest.approx(
        {
            "computing: interior": 0.6,
            "computing: edges": 0.1,
            "waiting: halos": 0.2,
            "waiting: clock": 0.05,
            "the rest": 0.05,
        }
    )
    assert hollow(axes) == [1]


def test_hybrid_and_delay():
    found = plots([data.hybrid(), data.delay({8: 3, 64: 2})])
    layouts = drawn(found["hybrid-local-ranks-threads"])
    assert [tick.get_text() for tick in layouts.get_xticklabels()] == ["1x4", "2x2", "4x1"]
    assert list(layouts.lines[0].get_ydata()) == [1, 2, 3]
    assert drawn(found["hybrid-local-halo-depth"]).lines[0].get_xydata().tolist() == [
        [1, 4],
        [8, 5],
    ]
    delays = drawn(found["delay-local-time"])
    assert line(delays, "quiet") == {8: 1, 64: 1}
    assert line(delays, "a worker held up 30% of the time") == {8: 3, 64: 2}


@pytest.mark.parametrize(
    ("name", "label", "expected"),
    [
        ("mean-lag-max-delay", "2 assets", {10: 0, 40: 18, 100: 54}),
        ("spread-max-delay", "2 assets", {10: 0, 40: 9, 100: 27}),
        ("elapsed-time-max-delay", "2 assets", {10: 4, 40: 2.5, 100: 2.2}),
        ("mean-lag-assets", "max delay 40 ms", {1: 18, 2: 18, 8: 18}),
        ("spread-assets", "max delay 40 ms", {1: 9, 2: 9, 8: 9}),
        ("elapsed-time-assets", "max delay 40 ms", {1: 1.25, 2: 2.5, 8: 10}),
        ("spread-elapsed-time", "2 assets", {4: 0, 2.5: 9, 2.2: 27}),
        ("largest-lag-step", "1 asset", {1: 100, 10: 100}),
        ("elapsed-time-cores", "max delay 100 ms", {1: 8.8, 2: 8.8}),
    ],
)
def test_sync(name, label, expected):
    plot = plots(sync=[data.sync()])[f"sync-local-{name}-busy-1ms"]
    assert line(drawn(plot), label) == pytest.approx(expected)


def test_every_plot_of_simulated_runs_says_so():
    cluster = {"platform": "ethernet"}
    life = [data.scaling("strong", {1: 2, 2: 1}, **cluster), data.hybrid(**cluster)]
    found = plots([*life, data.delay({8: 3}, **cluster)], [data.sync(**cluster)])
    assert len(found) > 20
    for plot in found.values():
        assert "(simulated)" in drawn(plot).get_title(), plot.name
        assert "compute time measured" in plot.note
        assert "Measured" not in plot.note


def test_studies_that_were_cut_short_after_one_run():
    life = [data.scaling("strong", {1: 1}), data.scaling("weak", {1: 1})]
    life += [data.hybrid(), data.delay({8: 1})]
    sync = [data.sync()]
    for sweep in life + sync:
        del sweep.runs[1:]
    for plot in plots(life, sync).values():
        panels = Figure().subplots(1, plot.panels, squeeze=False)[0]
        plot.draw(*panels)
        assert all(axes.has_data() for axes in panels), plot.name


def trace_axes(directory, max_delay):
    found = plots(traces=sources.other_traces(directory, [], sources.clock(max_delay)))
    return map(drawn, found.values())


def test_trace_plots_in_generations(tmp_path):
    lag, phase = trace_axes(data.save_trace(tmp_path, [0, 8, 24], [0, 0, 0], step=8), "16")
    assert list(line(lag, "outside the bound")) == [300e-6]
    assert "the bound: lag from 0 to 16 generations" in lag.get_legend_handles_labels()[1]
    assert phase.get_xlabel() == "asset time, generations"
    assert phase.lines[1].get_xydata().tolist() == [[8, 8], [16, 24], [24, 48]]


def test_the_map_of_many_assets_shows_one_bad_row(tmp_path):
    lags = [[10_000] * 3] * 600
    lags[300] = [10_000, 20_001, 10_000]
    lag, _ = trace_axes(data.save_trace(tmp_path, *lags), "20ms")
    assert list(line(lag, "outside the bound").values()) == [pytest.approx(300, abs=2)]
    assert lag.images[0].get_array().max() == 20.001
