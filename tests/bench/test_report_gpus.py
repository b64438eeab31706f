"""What the report makes of points that ran on GPUs."""

import csv
from dataclasses import replace

import pytest

import report_data as data
from halolife_bench.catalog import STUDIES
from halolife_bench.errors import BenchError
from halolife_bench.scaling import efficiency, exports, proposal, sections
from report_plots import drawn


def on_gpus(seconds, most=64, **settings):
    """By ranks, on nodes of 4 GPUs, of which there are `most`."""
    found = data.points("strong", seconds, 4, asked_kernel="opencl", **settings)
    return {
        point: [
            replace(r, devices=min(point.ranks, most), device="H100", device_memory_bytes=10**9)
            for r in repeats
        ]
        for point, repeats in found.items()
    }


def curves(points, base=None, launcher="slurm"):
    sweep = data.sweep("strong", points, launcher=launcher)
    return efficiency.curves_of([sweep], base and efficiency.parse_baseline(base))


def saved(directory, stem):
    with (directory / f"tables/{stem}.csv").open() as file:
        return list(csv.DictReader(file))


def test_only_the_gpus_curve_has_gpu_hours_in_every_format(tmp_path):
    cpus, gpus = curves(data.points("strong", {24: 7200}, 24) | on_gpus({2: 3600, 8: 1000}))
    table = proposal.table(gpus)
    assert dict(zip(table.header, table.rows[1], strict=True)) == {
        **{"Nodes": "2", "GPUs": "8", "Time (s)": "1,000", "Speed-up": "3.60"},
        **{"Efficiency": "90.0%", "GPU-hours": "2.22", "Peak memory": "120 MB"},
        "GPU memory": "1 GB",
    }
    assert "The baseline is 2 GPUs on 1 node." in table.caption
    assert "ran on H100" in table.caption
    assert proposal.table(cpus).header == proposal.HEADER

    exports.save(tmp_path, map(proposal.export, [cpus, gpus]))
    assert list(saved(tmp_path, gpus.stem)[1].items())[-5:] == [
        ("workload", "1000 x 500 cells, 100 generations, kernel opencl"),
        *(("gpus", "8"), ("gpu_hours", "2.22222")),
        *(("device_memory_bytes", "1000000000"), ("device", "H100")),
    ]
    (row,) = saved(tmp_path, cpus.stem)
    assert (row["core_hours"], row["gpus"], row["gpu_hours"], row["device"]) == ("48", "", "", "")
    tex = (tmp_path / f"tables/{gpus.stem}.tex").read_text()
    assert "& GPU-hours &" in tex
    assert "\n2 & 8 & 1,000 & 3.60 & 90.0\\% & 2.22 & 120 MB & 1 GB \\\\\n" in tex


def test_a_shared_gpu_counts_once():
    (curve,) = curves(on_gpus({1: 3600, 8: 1800}, most=2), launcher="local")
    assert [(row[1], row[5]) for row in proposal.table(curve).rows] == [
        ("1", "1.00"),
        ("8 on 2", "1.00"),
    ]


def test_a_baseline_of_gpus_is_not_one_of_cores():
    both = data.points("strong", {1: 8, 2: 4}, 24) | on_gpus({1: 2, 2: 1})
    assert [curve.base.x for curve in curves(both, "2gpus")] == [1, 2]
    assert [curve.base.x for curve in curves(both, "2")] == [2, 1]
    with pytest.raises(BenchError, match=r"have GPUs 1, 2 \(as in 2gpus\)"):
        curves(on_gpus({1: 2, 2: 1}), "2")


def test_the_axis_says_what_it_counts():
    def axis(points):
        return drawn(
            sections.sections([STUDIES["strong"]], curves(points), True)[0].plots[0]
        ).get_xlabel()

    assert axis(on_gpus({1: 2, 2: 1})) == "GPUs"
    assert axis(data.points("strong", {1: 8, 2: 4}, 24) | on_gpus({1: 2, 2: 1})) == "cores or GPUs"


def test_what_is_known_of_cpus_is_not_drawn_beside_gpus():
    theirs = STUDIES["strong"].published_point()
    assert STUDIES["strong"].is_published(theirs)
    assert not STUDIES["strong"].is_published(replace(theirs, asked_kernel="opencl"))
    points = data.sizes({256: 1, 4096: 2}, asked_kernel="opencl")
    sweep = data.sweep("size", points, machine=replace(data.MACHINE, caches="L1=48000"))
    assert not drawn(sweep.study.plots(sweep)[0]).texts
