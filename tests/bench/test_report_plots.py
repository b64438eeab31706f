"""What the plots show, read back from their axes."""

import pytest
from matplotlib.figure import Figure

import report_data as data
from halolife_bench.report import outline, published, sources

REAL = "halolife, measured locally"
FABRIC = "halolife, simulated fast fabric"


def plots(life=(), sync=(), traces=()):
    return {p.name: p for section in outline.sections(life, sync, traces) for p in section.plots}


def drawn(plot):
    axes = Figure().add_subplot()
    plot.draw(axes)
    return axes


def line(axes, label):
    (found,) = [line for line in axes.lines if line.get_label() == label]
    return dict(found.get_xydata().tolist())


def hollow(axes):
    marked = [line for line in axes.lines if line.get_markerfacecolor() == "white"]
    return [x for line in marked for x in line.get_xdata()]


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
    assert line(time, published.LIFE_LABEL)[24] == pytest.approx(37.485268)


def test_weak_scaling_beside_the_published_curve():
    found = plots([data.scaling("weak", {1: 1, 1024: 1.25}, platform="fabric")])
    efficiency = drawn(found["weak-efficiency"])
    assert line(efficiency, FABRIC) == {1: 1, 1024: 0.8}
    assert line(drawn(found["weak-speed-up"]), FABRIC)[1024] == pytest.approx(819.2)
    assert round(line(efficiency, published.LIFE_LABEL)[24], 2) == 0.45
    assert "other hardware" in published.LIFE_LABEL
    assert "Cardaropoli" in found["weak-efficiency"].note
    assert "published: 1000 x 24000 per worker" in found["weak-efficiency"].note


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
    assert line(drawn(plot), REAL) == {2: 2, 4: 3.2}
    assert "2 workers count as 100% efficient" in plot.note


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
    ours = [plot for name, plot in found.items() if not name.startswith("hakoniwa")]
    assert len(ours) > 20
    for plot in ours:
        axes = drawn(plot)
        words = [axes.get_title(), *axes.get_legend_handles_labels()[1]]
        assert "simulated" in " ".join(words), plot.name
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
