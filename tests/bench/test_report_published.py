"""Other projects' curves, which belong only beside their own workloads."""

from dataclasses import replace

import pytest
from matplotlib.figure import Figure

import report_data as data
from halolife_bench.scaling.study import PUBLISHED_LABEL
from halolife_bench.studies.sync import SyncPoint
from report_plots import drawn, line, plots

FABRIC = "halolife, simulated fast fabric, measured timing"
PUBLISHED = {"strong": {"rows": 12800, "cols": 12800}, "weak": {"rows": 1000, "cols": 24000}}


def as_published(study, seconds, platform="", **settings):
    return data.sweep(study, data.points(study, seconds, **PUBLISHED[study] | settings), platform)


def test_weak_scaling_beside_the_published_curve():
    found = plots([as_published("weak", {1: 1, 1024: 1.25}, "fabric")])
    efficiency = drawn(found["weak-efficiency"])
    assert line(efficiency, FABRIC) == {1: 1, 1024: 0.8}
    assert line(drawn(found["weak-speed-up"]), FABRIC)[1024] == pytest.approx(819.2)
    assert round(line(efficiency, PUBLISHED_LABEL)[24], 2) == 0.45
    assert "other hardware" in PUBLISHED_LABEL
    assert "Cardaropoli" in found["weak-efficiency"].note


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({}, True),
        ({"seed": 7, "asked_kernel": "avx2"}, True),
        ({"rows": 6400}, False),
        ({"cols": 6400}, False),
        ({"generations": 1000}, False),
        ({"rule": "B36/S23"}, False),
        ({"boundary": "torus"}, False),
        ({"density": 0.1}, False),
        ({"input": "a.rle", "input_sha256": "ab", "seed": None, "density": None}, False),
        ({"slow_ranks": "0:0.5"}, False),
    ],
)
@pytest.mark.parametrize("study", ["strong", "weak"])
def test_the_published_curve_is_only_on_its_workload(study, settings, shown):
    life = [as_published(study, {2: 2, 4: 1}, **settings)]
    assert ("Cardaropoli" in plots(life)[f"{study}-time"].note) == shown
    assert "Cardaropoli" not in plots(life, with_published=False)[f"{study}-time"].note


def test_the_overview_names_a_machine_once_if_only_one_side_is_published():
    plot = plots([data.scaling("strong", {1: 2, 2: 1}), as_published("weak", {1: 1, 2: 1})])[
        "scaling"
    ]
    panels = Figure().subplots(1, 2)
    plot.draw(*panels)
    labels = {label for axes in panels for label in axes.get_legend_handles_labels()[1]}
    assert labels == {"halolife, measured", PUBLISHED_LABEL, "ideal"}


def test_the_published_curve_takes_the_baseline():
    life = [as_published("strong", {1: 8, 2: 5, 4: 4})]
    speed_ups = line(drawn(plots(life, base="2")["strong-speed-up"]), PUBLISHED_LABEL)
    assert (speed_ups[2], speed_ups[24]) == (1, pytest.approx(207.321821 / 37.485268))
    assert (
        PUBLISHED_LABEL
        not in drawn(plots(life, with_published=False)["strong-time"]).get_legend_handles_labels()[
            1
        ]
    )


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ({}, True),
        ({"duration_us": 10**7}, False),
        ({"step_us": 5000}, False),
        ({"work": "sleep:1ms"}, False),
        ({"assets": 64}, False),
    ],
)
def test_hakoniwas_results_are_only_beside_its_workload(change, shown):
    point = replace(SyncPoint("max_delay", 4, 10_000, 20_000, 10**8, "busy:100us"), **change)
    sync = [data.sweep("sync", {point: [data.sync_result(point, 1, 1)]})]
    assert ("hakoniwa-spread-max-delay" in plots(sync=sync)) == shown
    assert "hakoniwa-spread-max-delay" not in plots(sync=sync, with_published=False)
