"""A co-simulation's recorded signals in the report."""

import shutil
import sys

import numpy as np
import pytest

from fmus import example
from halolife_bench.errors import BenchError
from halolife_bench.report import signals, sources
from harness import ROOT, execute, halolife

CLEAN = 'time,\'=a.x,"b.y[1,2]"\n0,1.5,nan\n0.25,-2e-07,3\n'


def read(directory, text):
    (directory / "out.csv").write_bytes(text.encode())
    return signals.read(directory / "out.csv")


def test_signals_are_drawn_beside_the_lags_after_a_move(tmp_path, capsys):
    made, moved = tmp_path / "made", tmp_path / "moved"
    made.mkdir()
    options = ["--duration", "1s", "--max-delay", "20ms", "--trace", "trace", "--output", "h.csv"]
    halolife("cosim", example("heating.json"), *options, cwd=made)
    shutil.move(made, moved)
    report = [sys.executable, "-m", "halolife_bench", "report", moved]
    assert "holds:     The bound" in execute(report, env={"PYTHONPATH": str(ROOT / "bench")}).stdout
    picture = (moved / "plots/trace-trace-lag.svg").read_text()
    for words in [">tank.temperature<", ">control.saturated<", ">control<", "from 0 to 20 ms"]:
        assert words in picture

    (moved / "h.csv").unlink()
    assert sources.other_traces(moved, [], None)[0].signals is None
    assert "h.csv: not found" in capsys.readouterr().err
    (moved / "trace/halolife-cosim.json").write_text("[]")
    with pytest.raises(BenchError, match="not as halolife cosim wrote it"):
        sources.other_traces(moved, [], None)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffMy run\r\n" + CLEAN.replace("\n", ",,\r\n") + ",,\r\n",
        "Time;=a.x;b.y[1,2]\n0,25;-2E-07;3\n0;1,5;nan",
        'note,=a.x,,"b.y[1,2]",time\nseen,1.5,,nan,0\n,-2e-07,,3,0.25\n',
    ],
)
def test_spellings(tmp_path, text):
    found = read(tmp_path, text)
    assert found.names == ["=a.x", "b.y[1,2]"]
    np.testing.assert_array_equal(found.rows, [[0, 1.5, np.nan], [0.25, -2e-7, 3]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN + "1,2\n", "out.csv:4: 2 cells under 3 columns"),
        (CLEAN + '1,"1,234",0\n', "out.csv:4: numbers have points and commas"),
        ("time;a.x\n0;2.000\n0,5;1\n", "out.csv:3: numbers have points and commas"),
        (CLEAN + "nan,1,1\n", "the time is nan"),
        ("a,b\n1,2\n", "no header row"),
    ],
)
def test_mistakes(tmp_path, text, words):
    with pytest.raises(BenchError, match=words):
        read(tmp_path, text)


def test_a_long_file_keeps_its_peaks(tmp_path):
    peaks = {7: "-5", 8: "nan", 33_333: "9"}
    rows = "".join(f"{time},{peaks.get(time, 0)}\n" for time in range(50_000))
    kept = read(tmp_path, f"time,a.x\n{rows}").rows
    assert len(kept) < 2500
    assert {(0, 0), (7, -5), (33_333, 9), (49_999, 0)} <= set(map(tuple, kept))
