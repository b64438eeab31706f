"""The table of a proposal: its figures, its baseline and its files."""

import csv
from dataclasses import replace

import pytest

import report_data as data
from halolife_bench import storage
from halolife_bench.errors import BenchError
from halolife_bench.life import views
from halolife_bench.report import traces
from halolife_bench.scaling import efficiency, exports, latex, proposal

pytestmark = pytest.mark.quick


def curves(*sweeps, base=None):
    return efficiency.curves_of(sweeps, base and efficiency.parse_baseline(base))


def column(curve, name):
    table = proposal.table(curve)
    return [row[table.header.index(name)] for row in table.rows]


def saved(directory, sweep):
    """The rows of the CSV file, and the LaTeX."""
    exports.save(directory, map(proposal.export, curves(sweep)))
    (path,) = directory.glob("tables/*.csv")
    return list(csv.DictReader(path.read_text().splitlines())), path.with_suffix(".tex").read_text()


def test_strong_scaling_by_nodes(tmp_path):
    sweep = data.on_nodes("strong", {24: 3600, 48: 2000, 1536: 100})
    assert proposal.table(*curves(sweep)).rows == [
        ["1", "24", "3,600", "1.00", "100.0%", "24.0", "40 MB"],
        ["2", "48", "2,000", "1.80", "90.0%", "26.7", "20 MB"],
        ["64", "1,536", "100", "36.00", "56.2%", "42.7", "625 kB"],
    ]
    rows, tex = saved(tmp_path, sweep)
    assert list(rows[1].values())[:7] == ["2", "48", "2000", "1.8", "0.9", "26.6667", "20000000"]
    assert [row["baseline"] for row in rows] == ["yes", "no", "no"]
    assert "\n2 & 48 & 2,000 & 1.80 & 90.0\\% & 26.7 & 20 MB \\\\\n" in tex
    assert "The baseline is 24 cores on 1 node." in tex


def test_weak_scaling_has_the_scaled_speed_up():
    (curve,) = curves(data.on_nodes("weak", {24: 8, 96: 10}))
    assert column(curve, "Speed-up") == ["1.00", "3.20"]
    assert column(curve, "Efficiency") == ["100.0%", "80.0%"]


@pytest.mark.parametrize(
    ("base", "speed_ups"),
    [
        (None, ["1.00", "2.00", "4.00", "5.00"]),
        ("2", ["0.50", "1.00", "2.00", "2.50"]),
        ("8 Cores", ["0.20", "0.40", "0.80", "1.00"]),
        ("1node", ["0.25", "0.50", "1.00", "1.25"]),
        ("2 nodes", ["0.20", "0.40", "0.80", "1.00"]),
    ],
)
def test_the_baseline(base, speed_ups):
    found = data.points("strong", {1: 20, 2: 10, 4: 5, 8: 4}, node_cores=4)
    (curve,) = curves(data.sweep("strong", found, launcher="slurm"), base=base)
    assert column(curve, "Speed-up") == speed_ups


def test_a_baseline_that_did_not_run(capsys):
    small, large = data.scaling("strong", {1: 2, 2: 1}), data.on_nodes("weak", {24: 1, 48: 1})
    with pytest.raises(BenchError, match=r"has 2 cores; .* cores 24, 48, and nodes 1, 2"):
        curves(large, base="2")
    with pytest.raises(BenchError, match="don't give their nodes"):
        curves(small, base="1node")
    assert [curve.base.x for curve in curves(small, large, base="2nodes")] == [1, 48]
    assert "strong-local.csv: no good run on 2 nodes" in capsys.readouterr().err


@pytest.mark.parametrize("study", ["strong", "weak"])
def test_ratios_come_from_the_median_time_with_an_even_number_of_repeats(study):
    sweep = data.sweep(study, data.points(study, {1: 1, 2: 1}, jitter=(0.5, 1.5)))
    (curve,) = curves(sweep)
    assert [s.median for s in curve.efficiencies()] == [1, 0.5 if study == "strong" else 1]
    assert curve.speed_ups()[0].median == 1
    assert views.rate(sweep.timed()[curve.points[0]]).median == 1


def test_what_a_table_does_not_tell_is_unknown(tmp_path):
    sweep = data.scaling("strong", {1: 2, 2: 1})
    sweep.runs[0] = replace(
        sweep.runs[0], result=replace(sweep.runs[0].result, nodes=1, peak_memory_bytes=5)
    )
    rows, tex = saved(tmp_path, sweep)
    assert {(row["nodes"], row["peak_memory_bytes"]) for row in rows} == {("unknown", "unknown")}
    assert tex.count("\nunknown & ") == tex.count(" & unknown \\\\") == 2


def test_repeats_on_different_nodes_give_a_range_and_the_highest_peak():
    sweep = data.on_nodes("strong", {48: 1})
    sweep.runs[1] = replace(
        sweep.runs[1], result=replace(sweep.runs[1].result, nodes=3, peak_memory_bytes=10**9)
    )
    (curve,) = curves(sweep)
    assert (column(curve, "Nodes"), column(curve, "Peak memory")) == (["2 to 3"], ["1 GB"])
    assert not curve.by_nodes


def test_oversubscribed_points_count_the_cores_that_there_were(tmp_path):
    rows, tex = saved(tmp_path, data.scaling("strong", {1: 3600, 8: 1800}))
    found = [(row["cores"], row["core_hours"], row["remarks"]) for row in rows]
    assert found == [("1", "1", ""), ("4", "2", "oversubscribed")]
    assert "were oversubscribed" in tex
    assert "& 8 on 4 &" in tex
    (curve,) = curves(data.scaling("strong", {2: 1}, oversubscribed=True))
    assert column(curve, "Cores") == ["2 on fewer"]


@pytest.mark.parametrize(
    ("timing", "remarks"),
    [
        ("modelled", "simulated, modelled timing"),
        ("", "simulated, measured timing, too short to time well"),
    ],
)
def test_a_simulation_says_so_in_every_file(tmp_path, timing, remarks):
    sweep = data.scaling("weak", {1: 0.00002}, platform="fabric", timing=timing, too_short=True)
    (row,), tex = saved(tmp_path, sweep)
    assert row["remarks"] == remarks
    assert (row["time_s"], row["core_hours"]) == ("0.00002", "0.00000000555556")
    assert "simulated fast fabric" in tex
    assert f"compute time {timing or 'measured'}" in tex
    assert ("too short" in tex) == (not timing)
    assert "& 0.0000200 & 1.00 & 100.0\\% & 0.00000000556 &" in tex


def test_the_same_workers_by_cores_and_by_nodes_are_two_curves():
    found = data.points("strong", {12: 4, 24: 2}, 24) | data.points(
        "strong", {24: 3, 48: 2}, 24, by_nodes=True
    )
    times = {c.variant: [t.median for t in c.times] for c in curves(data.sweep("strong", found))}
    assert times == {"by cores": [4, 2], "by nodes": [3, 2]}


def test_each_variant_has_files_that_are_neither_sweeps_nor_traces(tmp_path):
    found = {}
    for program in "a/measure", "a-measure", "A measure":
        found |= data.points("strong", {1: 1}, program=program)
    exports.save(tmp_path, map(proposal.export, curves(data.sweep("strong", found))))
    assert len({path.name.lower() for path in tmp_path.glob("tables/*")}) == 6
    assert storage.load(tmp_path / "tables") == []
    assert traces.directories(tmp_path) == []


@pytest.mark.parametrize("name", ["strong_local.csv", "strong_local.tex"])
def test_only_its_own_files_are_replaced(tmp_path, name):
    saved(tmp_path, data.scaling("strong", {1: 2}))
    rows, _ = saved(tmp_path, data.scaling("strong", {1: 2, 2: 1}))
    assert len(rows) == 2
    (tmp_path / "tables" / name).write_text("my notes")
    before = {path: path.read_bytes() for path in tmp_path.glob("tables/*")}
    with pytest.raises(BenchError, match=f"{name}: not as the report wrote it"):
        saved(tmp_path, data.scaling("strong", {1: 3}))
    assert {path: path.read_bytes() for path in tmp_path.glob("tables/*")} == before


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\input{a_b}", r"\textbackslash{}input\{a\_b\}"),
        ("50% & $5 #1", r"50\% \& \$5 \#1"),
        ("^^M~", r"\textasciicircum{}\textasciicircum{}M\textasciitilde{}"),
        ("--skip-it\n\n<b>", r"-{}-skip-it  \textless{}b\textgreater{}"),
        ("Jülich 日", r"Jülich \ifdefined\Umathchar 日\else[U+65E5]\fi{}"),
    ],
)
def test_text_stays_text_in_latex(tmp_path, text, expected):
    assert latex.escape(text) == expected
    assert f"({expected})" in saved(tmp_path, data.scaling("weak", {1: 1}, label=text))[1]
