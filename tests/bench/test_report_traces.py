"""Reading traces: ours, Hakoniwa's, large ones, and those that a spreadsheet saved."""

import statistics
import tracemalloc

import pytest

import report_data as data
from halolife_bench.errors import BenchError
from halolife_bench.report import sources, traces

LAGS = [0, 20_000, 10_000, 30_000]
CLEAN = data.trace_text(LAGS)


def read(directory, text):
    (directory / "asset-0-measure.csv").write_bytes(text.encode())
    return traces.read(directory, 20_000)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(CLEAN, id="as written"),
        pytest.param(CLEAN.rstrip(), id="no last line end"),
        pytest.param(CLEAN + "\n\n", id="blank lines"),
        pytest.param(CLEAN.replace("\n", "\n\n", 3), id="blank lines within"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param("\ufeff" + CLEAN.replace(", ", ";"), id="semicolons"),
        pytest.param("My run\n" + CLEAN.title(), id="a title"),
    ],
)
def test_spellings(tmp_path, text):
    (asset,) = read(tmp_path, text)
    assert (asset.name, asset.steps, asset.outside) == ("asset-0", 4, 1)
    assert traces.lags(asset.outline).tolist() == LAGS
    assert asset.spread == pytest.approx(statistics.pstdev(LAGS))


@pytest.mark.parametrize("cut", [2, 6, 10, 20])
def test_a_cut_off_row_is_not_taken_for_a_lag(tmp_path, capsys, cut):
    (asset,) = read(tmp_path, CLEAN[:-cut])
    assert traces.lags(asset.outline).tolist() == LAGS[:-1]
    assert "left out the last row" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["", data.trace_text([])])
def test_an_asset_that_took_no_step(tmp_path, capsys, text):
    assert read(tmp_path, text) == []
    assert "has no rows" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("40000, 20000", "40000, x"), "csv:3: asset-time is 'x'"),
        (CLEAN.replace("40000, 20000", "40000"), "csv:3: 2 cells"),
        (CLEAN.replace("40000, 20000", "40000, " + "9" * 19), "csv:3: asset-time .* no time"),
        (CLEAN.replace("1700000000000150", "1.7E+15"), "csv:2: real-time .* has rounded"),
        (CLEAN.replace("core-time", "clock"), "lacks core-time"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(BenchError, match=cause):
        read(tmp_path, text)


def test_a_large_trace_keeps_its_extremes_in_little_memory(tmp_path):
    lags = [10_000 + i % 7 for i in range(400_000)]
    lags[123_456], lags[234_567] = 19_999, 3
    data.save_trace(tmp_path, lags)
    tracemalloc.start()
    (asset,) = traces.read(tmp_path, 20_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < (tmp_path / "asset-0-measure.csv").stat().st_size
    assert (asset.steps, asset.outside, asset.lag_sum) == (len(lags), 0, sum(lags))
    assert len(asset.outline) <= 2 * traces.OUTLINE_SLICES
    assert {19_999, 3} <= set(traces.lags(asset.outline).tolist())


def test_hakoniwas_tree_gives_each_run_its_max_delay(tmp_path):
    data.save_trace(tmp_path / "0" / "result-m12-d100", *[[30_000]] * 12)
    data.save_trace(tmp_path / "0" / "result-m1-d20", [30_000])
    (tmp_path / "0" / "result-m1-d20" / "._asset-0-measure.csv").write_bytes(b"\0\5\26\7")
    tight, loose = sources.other_traces(tmp_path, [], None)
    assert (tight.name, tight.clock.max_delay, tight.outside) == ("0/result-m1-d20", 20_000, 1)
    assert (loose.clock.max_delay, loose.outside) == (100_000, 0)
    assert [asset.name for asset in loose.assets] == [f"asset-{i}" for i in range(12)]


def test_a_sweep_with_the_label_measure_is_no_trace(tmp_path):
    (tmp_path / "strong-local-measure").mkdir()
    (tmp_path / "strong-local-measure/settings.json").touch()
    (tmp_path / "strong-local-measure.csv").touch()
    assert traces.directories(tmp_path) == []


def test_a_wall_time_in_the_15_digits_of_a_spreadsheet_loads(tmp_path):
    text = CLEAN.replace("1700000000000150", "1.70000000000015E+015")
    (tmp_path / "asset-0-measure.csv").write_text(text)
    (asset,) = traces.read(tmp_path, None)
    assert asset.head[0].tolist() == [1700000000000150, 10000, 10000]
