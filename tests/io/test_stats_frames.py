"""--stats and --frames, and how they go on across a resume."""

import pytest

from disturb import CHAOS, ENDLESS, contents, small_disk
from harness import halolife, refusal, result

pytestmark = pytest.mark.quick

BOARD = ["run", "--rows", 90, "--cols", 70, *CHAOS]
RESUMING = [*BOARD, "--checkpoint", "saved.pbm", "--resume"]
STATS = ["--stats", "s.csv", "--stats-every", 4]


@pytest.fixture
def stats(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "s.csv"


def rows(path):
    header, *lines = path.read_text().splitlines()
    assert header == "generation,population"
    return [tuple(map(int, line.split(","))) for line in lines]


@pytest.mark.parametrize(("every", "ranks"), [(1, None), (3, 3), (10**18, None)])
def test_rows_are_the_populations_of_shorter_runs(every, ranks, stats):
    stats.write_text("an earlier run's\n")
    options = ["--stats", stats, "--stats-every", every, "--threads", 2, "--halo-depth", 4]
    halolife(*BOARD, "--generations", 7, *options, ranks=ranks, variant="asan")
    assert rows(stats) == [
        (g, result(*BOARD, "--generations", g)["population"]) for g in range(0, 8, every)
    ]


def test_rows_and_frames_count_from_the_input(stats, tmp_path):
    (tmp_path / "diehard.rle").write_text("#CXRLE Gen=7\n6bo$2o$bo3b3o!\n")
    frames = ["--frames", "a/film/", "--frames-every", 60]
    halolife("run", "--input", "diehard.rle", "--generations", 130, "--stats", stats, *frames)
    assert [generation for generation, _ in rows(stats)] == list(range(7, 138))
    assert [generation for generation, population in rows(stats) if not population] == [137]
    assert sorted(path.name for path in (tmp_path / "a/film").iterdir()) == [
        f"frame-{generation:012}.png" for generation in (7, 67, 127)
    ]


def test_more_rows_than_an_epoch_holds(stats, tmp_path):
    (tmp_path / "beacon.rle").write_text("2o$2o$2b2o$2b2o!\n")
    halolife(6, 6, 200000, "--input", "beacon.rle", "--stats", stats, "--threads", 1)
    assert rows(stats) == [(g, 6 if g % 2 else 8) for g in range(200001)]


def test_a_frame_is_the_picture_of_its_generation(stats, tmp_path):
    halolife(*BOARD, "--generations", 3, "--frames", "film", ranks=2, variant="asan")
    frames = sorted((tmp_path / "film").iterdir())
    assert len(frames) == 4
    for generation, frame in enumerate(frames):
        halolife(*BOARD, "--generations", generation, "--output", "alone.png")
        assert frame.read_bytes() == (tmp_path / "alone.png").read_bytes()


def quoted(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


SAVED_AGAIN = {
    "as it was": lambda text: text,
    "rows from after the checkpoint": lambda text: text + "12,999\n16,9",
    "zeros from a crash": lambda text: text + "\0" * 500,
    "no last line end": str.strip,
    "Excel": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "Excel on an old Mac": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "quotes": quoted,
    "empty cells": lambda text: text.replace("\n", ",,\n,,,\n"),
    "tidied": lambda text: text.title().replace(",", ", "),
}


@pytest.mark.parametrize("way", SAVED_AGAIN)
def test_stats_go_on_from_a_file_saved_again(way, stats):
    halolife(*BOARD, "--generations", 21, *STATS)
    expected = stats.read_bytes()
    halolife(*RESUMING, "--generations", 10, *STATS)
    stats.write_bytes(SAVED_AGAIN[way](stats.read_text()).encode())
    done = halolife(*RESUMING, "--generations", 21, *STATS, variant="asan")
    assert stats.read_bytes() == expected
    assert "warning" not in done.stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[:-1], "ends at generation 4 and not 8"),
        (lambda lines: lines[:2] + lines[3:], "line 3 has generation 8 where"),
        (lambda lines: lines[:2] + lines[1:], "line 3 has generation 0 where"),
        (lambda lines: lines[:1] + lines[:0:-1], "line 3 has generation 4 where"),
        (lambda lines: ["My run", *lines], "line 1 must be just the header"),
        (lambda lines: [line + ",note" for line in lines], "line 1 must be just the header"),
        (lambda lines: [*lines[:2], '4,"2,345"', lines[3]], "line 3 must be two whole numbers"),
        (lambda lines: [*lines[:2], "4,2.3E+03", lines[3]], "line 3 must be two whole numbers"),
        (lambda lines: [*lines[:2], "4," + "9" * 300, lines[3]], "line 3 must be two whole"),
        (lambda lines: [lines[0], "0,1", *lines[2:]], "line 2 has the population of a different"),
        (lambda lines: [*lines[:3], lines[3][:-1]], "line 4 has the population of a different"),
    ],
)
def test_stats_that_cannot_go_on_are_refused_and_kept(change, cause, stats, tmp_path):
    halolife(*RESUMING, "--generations", 8, *STATS)
    stats.write_text("\n".join(change(stats.read_text().splitlines())))
    before = contents(tmp_path)
    others = ["--frames", "film", "--trace", "trace"]
    assert cause in refusal(*RESUMING, "--generations", 20, *STATS, *others, variant="asan")
    assert contents(tmp_path) == before


def test_another_interval_is_refused_by_all_ranks(stats):
    halolife(*RESUMING, "--generations", 8, *STATS)
    line = refusal(*RESUMING, "--generations", 20, *STATS, "--stats-every", 2, ranks=2)
    assert "generation 4 where --stats-every 2 calls for 2" in line


@pytest.mark.parametrize("pause", [8, 9])
def test_stats_can_begin_at_a_resume(pause, stats):
    halolife(*BOARD, "--generations", 30, *STATS)
    expected = [row for row in rows(stats) if row[0] >= pause]
    stats.unlink()
    halolife(*RESUMING, "--generations", pause)
    for end in (10, 20, 30):
        assert "lacks the rows before" in halolife(*RESUMING, "--generations", end, *STATS).stderr
    assert rows(stats) == expected


@pytest.mark.parametrize("option", ["--stats", "--frames"])
def test_a_full_disk_ends_the_run(option, tmp_path):
    with small_disk(tmp_path / "disk", 32) as disk:
        command = [*BOARD, "--generations", ENDLESS, option, disk / "record", "--threads", 1]
        warning, failure = halolife(*command, code=1, ranks=2).stderr.splitlines()
    assert "would take at least" in warning
    assert "No space left on device" in failure
