"""The report reads timelines, and its picture shows what a pause does at each max delay."""

import argparse
import json

import numpy as np
import pytest
from matplotlib.figure import Figure

from halolife_bench import storage
from halolife_bench.report import command, sources, timeline_plots, timelines
from halolife_bench.report.timelines import NUMBERS
from harness import halolife
from simulating import simulate
from sweeping import TINY, planned, wrapper


def document(*slices):
    """Each slice is a state, its beginning and its length in us, and perhaps that it is summed."""
    ids = {"pid": 0, "tid": 1}
    events = [{"name": "thread_name", "ph": "M", **ids, "args": {"name": "<b>$a$"}}]
    for name, ts, dur, *summed in slices:
        kind = "summed" if summed else "exact"
        events.append({"name": name, "cat": kind, "ph": "X", **ids, "ts": ts, "dur": dur})
    return {"otherData": {"program": "halolife", "simulated": False}, "traceEvents": events}


def read(path, text, encoding="utf-8"):
    path.write_text(text, encoding=encoding)
    groups = sources.timeline_groups(path.parent, [])
    return groups[0].runs[path.name] if groups else None


def test_a_pause_spreads_in_lockstep_and_is_absorbed_at_a_large_max_delay(tmp_path, simgrid):
    board = ["--rows", 6400, "--generations", 400, "--cores", 16, "--max-delay", "8,512"]
    options = ["--platform", "fabric", "--repeats", 1, "--jitter", "0.004:5"]
    found = [row for row in simulate("delay", tmp_path, *board, *options) if row["trace"]]
    (group,) = sources.timeline_groups(tmp_path, storage.load(tmp_path))
    assert list(group.runs) == ["max delay 8 (lockstep)", "max delay 512"]
    runs = list(group.runs.values())
    moments, waited = timeline_plots.moments(runs), []
    assert moments[0].paused == moments[1].paused != ""

    for row, timeline, moment in zip(found, runs, moments, strict=True):
        assert (timeline.simulated, timeline.ranks) == (True, 16)
        halos = [
            lane.lengths[lane.states == NUMBERS["waiting for halos"]] for lane in timeline.lanes
        ]
        assert sum(map(sum, halos)) / 16 == pytest.approx(float(row["halo_wait_s"]), abs=5e-6)
        shares = timeline_plots.shares(timeline, moment.at, moment.at + moment.width / 2, 16)
        waits = [NUMBERS["waiting for halos"], NUMBERS["waiting for the clock"]]
        waited.append(shares.mean(axis=1)[:, waits].sum(axis=1))
    distance = np.abs(np.arange(16) - int(moments[0].paused.split()[1]))
    assert waited[0][distance > 0].min() > 0.4
    assert waited[1][distance == 1].min() > 0.3 and waited[1][distance > 4].max() < 0.05

    left, right = Figure().subplots(1, 2)
    timeline_plots.section([group])[0].plots[0].draw(left, right)
    assert right.get_title() == "Close-up of a pause (simulated)"
    for panel in right.child_axes:
        dark = (panel.images[0].get_array() == timeline_plots.PALETTE[timeline_plots.PAUSE]).all(2)
        lanes = np.flatnonzero(dark[:, timeline_plots.COLUMNS // 7]) * 16 // len(dark)
        assert set(lanes) == {distance.argmin()}


def test_an_earlier_halolife_is_traced_without_a_timeline(tmp_path):
    earlier = wrapper(tmp_path / "old", '$real "$@" | grep -v -e --timeline')
    for program, wanted in (earlier, False), ([], True):
        commands = planned("delay", tmp_path / "out", *TINY, *program)
        assert {"--timeline" in words for words in commands if "--trace" in words} == {wanted}


def test_a_report_of_a_timeline_alone(tmp_path):
    halolife(
        "sync", "--work", "sleep:1ms", "--duration", "50ms", "--timeline", tmp_path / "<i>.json"
    )
    command.run(
        argparse.Namespace(
            directory=tmp_path, scaling=None, baseline=None, no_published=True, max_delay=None
        )
    )
    page = (tmp_path / "report.html").read_text()
    assert "<td>&lt;i&gt;.json</td>" in page and "<i>" not in page
    assert (tmp_path / "plots/timeline-i.png").exists()


def test_a_sum_is_drawn_over_all_of_its_time(tmp_path):
    slices = [("computing", 0, 30, True), ("waiting for halos", 30, 10, True), ("writing", 60, 20)]
    timeline = read(tmp_path / "t.json", json.dumps(document(*slices)))
    first, gap, last = np.split(timeline_plots.shares(timeline, 0, 80e-6, 1)[0], [420, 630])
    assert first[:, :2] == pytest.approx(np.tile([0.75, 0.25], (420, 1)))
    assert gap == pytest.approx(0, abs=1e-9)
    assert last[:, NUMBERS["writing"]] == pytest.approx(1)


def test_only_a_step_that_is_long_for_its_stage_is_a_pause(tmp_path):
    lengths = np.repeat([100, 10], 200)
    lengths[300] = 50
    slices = zip(["computing"] * 400, np.cumsum(lengths) - lengths, lengths, strict=True)
    (lane,) = read(tmp_path / "t.json", json.dumps(document(*slices), default=int)).lanes
    assert np.flatnonzero(lane.pauses).tolist() == [300]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_was_saved_again(tmp_path, capsys, encoding):
    text = json.dumps(document(("computing", 1, 3), ("new", 0, 1)), indent=2, sort_keys=True)
    timeline = read(tmp_path / "T.JSON", text.replace("\n", "\r\n"), encoding)
    assert timeline.shares[[0, -1]] == pytest.approx([0.75, 0.25])
    assert "counted as other work: 'new'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(document(("computing", 0, 1)))[:-9], "cut off"),
        ('{"traceEvents": []}', "not from halolife"),
        (json.dumps(document()), "no slices"),
        (json.dumps(document(("computing", 0, float("nan")))), "a time that is not from 0"),
        (json.dumps(document(("computing", 0, 1))).replace('"ts"', '"t"'), "not as halolife wrote"),
        (json.dumps(document(("computing", 0, 1))) + " " * 1000, "larger than 1 kB"),
    ],
    ids=range(6),
)
def test_it_says_why_a_file_is_left_out(tmp_path, capsys, monkeypatch, text, cause):
    monkeypatch.setattr(timelines, "MOST_BYTES", 1000)
    assert read(tmp_path / "t.json", text) is None
    assert cause in capsys.readouterr().err
