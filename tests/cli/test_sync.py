"""halolife sync, as a user runs it."""

import math
import resource
import statistics
import time

import pytest

from harness import build, execute, halolife, in_mount_namespace, mpirun, refusal, result

pytestmark = [pytest.mark.also_mpich, pytest.mark.quick("src/cli/sync")]

UNEVEN = ["--assets", 2, "--step", "3ms,7ms", "--core-step", "10ms", "--duration", "1s"]


def read_trace(directory, asset):
    header, *rows = (directory / f"asset-{asset}-measure.csv").read_text().splitlines()
    assert header == "real-time, core-time, asset-time"
    return [tuple(map(int, row.split(", "))) for row in rows]


def test_defaults():
    found = result("sync")
    assert (found["assets"], found["ranks"], found["asset_steps"]) == (4, 1, 4000)
    assert (found["max_delay_us"], found["core_step_us"], found["violations"]) == (100000, 10000, 0)
    assert found["asset_steps_per_second"] == pytest.approx(4000 / found["seconds"])


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_ring_of_ports(ranks):
    """An asset that gets the wrong sample fails the run."""
    done = halolife("sync", "--assets", 3, "--step", "30ms,7ms", "--ring", "11ms", ranks=ranks)
    assert "a ring with a delay of 11ms" in done.stdout
    assert "for 2094 asset steps" in done.stdout


def test_summary_is_printed_once():
    done = halolife("sync", *UNEVEN, ranks=3, variant="asan")
    assert done.stdout.count("violations  0\n") == 1
    assert "3ms,7ms for 1s" in done.stdout
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("ranks", "rules"), [(None, "look-ahead"), (3, "look-ahead"), (2, "classic")]
)
def test_traces_give_the_reported_figures(tmp_path, ranks, rules):
    directory, steps, before = tmp_path / "new" / "trace", [3000, 7000, 500], time.time()
    found = result(
        *["sync", "--assets", 5, "--step", "3ms, 7ms,500us", "--core-step", "10ms"],
        *["--max-delay", "20ms", "--duration", "1s", "--work", "none,sleep:exp:100us,busy:5us"],
        *["--advance", rules, "--trace", directory],
        ranks=ranks,
        variant="asan",
    )
    lags = []
    for asset in range(5):
        real, core, own = zip(*read_trace(directory, asset), strict=True)
        assert list(own) == list(range(steps[asset % 3], 1000001, steps[asset % 3]))
        assert list(core) == sorted(core)
        assert before - 1 < real[0] / 1e6 <= real[-1] / 1e6 < time.time() + 1
        lags.append([c - a for c, a in zip(core, own, strict=True)])
    every = [lag for own in lags for lag in own]
    assert found["asset_steps"] == len(every)
    assert found["violations"] == sum(not 0 <= lag <= 20000 for lag in every)
    assert (found["violations"] > 0) == (rules == "classic")
    assert found["lag_us"] == pytest.approx(
        {
            "mean": statistics.mean(every),
            "stddev": statistics.mean(map(statistics.pstdev, lags)),
            "max": max(every),
        }
    )


@pytest.mark.parametrize(("delay", "most"), [("25ms", 30000), ("30ms", 30000)])
def test_classic_overshoots_when_the_step_does_not_divide_the_delay(delay, most):
    found = result("sync", "--assets", 1, "--max-delay", delay, "--advance", "classic")
    assert found["lag_us"]["max"] == most
    assert (found["violations"] > 0) == (delay == "25ms")


@pytest.mark.parametrize(("core", "steps"), [(10, (3, 7)), (4, (6, 2)), (1, (5, 1)), (9, (2, 6))])
def test_the_smallest_delay_named_is_the_smallest_that_is_taken(core, steps):
    least = max(core + step - math.gcd(core, step) for step in steps)
    options = ["sync", "--core-step", f"{core}ms", "--step", ",".join(f"{s}ms" for s in steps)]
    assert refusal(*options, "--max-delay", f"{least * 1000 - 1}us").endswith(f"works is {least}ms")
    assert result(*options, "--max-delay", f"{least}ms", "--duration", "1s")["violations"] == 0


def test_a_deadlock_on_another_rank_is_refused_by_all():
    line = refusal("sync", *UNEVEN, "--max-delay", "11ms", ranks=2)
    assert "asset 1" in line
    assert line.endswith("16ms")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--step 0ms", "--step must be at least 1us"),
        ("--step 10", "needs a time with a unit"),
        ("--step 10ms,", "needs a time with a unit"),
        ("--step -1ms", "needs a time with a unit"),
        ("--step " + "1ms," * 1024 + "1ms", "at most 1024"),
        ("--core-step 0s", "at least 1us"),
        ("--duration 9223372036854775807s", "too long"),
        ("--max-delay 0ms --advance classic", "works is 1us"),
        ("--assets 0", "--assets"),
        ("--assets 4097", "limit of 4096 per rank"),
        ("--work idle", "none, busy:T"),
        ("--work busy:exp:5", "needs a time with a unit"),
        ("--advance eager", "look-ahead or classic"),
        ("--realtime 0", "--realtime"),
        ("--realtime nan", "--realtime"),
        ("--trace /dev/null/trace", "Not a directory"),
        ("--trace=", "--trace needs a path"),
        ("5", "unexpected argument '5'"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_options(arguments, cause):
    assert cause in refusal("sync", *arguments.split(), variant="asan")


@pytest.mark.parametrize(("rules", "most_lag"), [("look-ahead", 1e18), ("classic", 1.5e18)])
def test_the_longest_times_do_not_overflow(rules, most_lag):
    longest = "1000000000000s"
    found = result(
        *["sync", "--assets", 2, "--step", f"{longest},500000000000s", "--core-step", longest],
        *["--max-delay", longest, "--duration", longest, "--advance", rules],
        variant="asan",
    )
    assert found["asset_steps"] == 3
    assert 0 <= found["lag_us"]["mean"] <= found["lag_us"]["max"] <= most_lag


@pytest.mark.parametrize(("ranks", "work"), [(None, "sleep:1h"), (3, "busy:1h")])
def test_a_stalled_asset_is_named_and_the_traces_are_kept(tmp_path, ranks, work):
    line = refusal(
        *["sync", "--assets", 3, "--work", f"none,none,{work}", "--stall-timeout", "500ms"],
        *["--trace", tmp_path],
        ranks=ranks,
        code=1,
        variant="asan",
    )
    assert line.endswith("asset 2 stalled: it held the clock for more than 0.5s")
    assert read_trace(tmp_path, 0)[-1][1:] == (100000, 100000)


@pytest.mark.parametrize("ranks", [None, 2])
def test_pacing_holds_every_step_and_is_no_stall(tmp_path, ranks):
    before = time.time()
    found = result(
        *["sync", "--assets", 2, "--step", "2s", "--max-delay", "4s", "--duration", "4s"],
        *["--realtime", 3, "--stall-timeout", "400ms", "--trace", tmp_path],
        ranks=ranks,
    )
    assert found["seconds"] > 4 / 3 - 0.05
    for real, core, _ in read_trace(tmp_path, 1):
        assert core / 3 <= real - before * 1e6


def cpu_seconds(*arguments, ranks):
    build()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    halolife("sync", *arguments, ranks=ranks)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@pytest.mark.parametrize("ranks", [None, 3])
def test_waiting_assets_and_idle_ranks_sleep(ranks):
    options = ["--assets", 2, "--max-delay", "10ms", "--duration", "100ms", "--work"]
    start_up = cpu_seconds(*options, "none", ranks=ranks)
    assert cpu_seconds(*options, "sleep:150ms,none", ranks=ranks) - start_up < 0.75  # of 1.5 s


def limited(limit, *arguments):
    command = [build() / "halolife", "sync", *arguments]
    return execute(["bash", "-c", f'ulimit {limit}; exec "$@"', "-", *command], code=None)


def test_more_traces_than_open_files_and_none_left_from_before(tmp_path):
    done = limited("-n 64", "--assets", 1100, "--duration", "50ms", "--trace", tmp_path)
    assert done.returncode == 0, done.stderr
    assert [len(read_trace(tmp_path, asset)) for asset in range(1100)] == [5] * 1100
    (tmp_path / "asset-7-measure.csv.keep").touch()
    halolife("sync", "--assets", 2, "--duration", "20ms", "--trace", tmp_path, ranks=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "asset-0-measure.csv",
        "asset-1-measure.csv",
        "asset-7-measure.csv.keep",
    ]
    assert len(read_trace(tmp_path, 1)) == 2


def test_too_few_threads_is_an_error():
    done = limited("-s 8192 -v 4000000", "--assets", 4096)
    assert (done.returncode, done.stdout) == (2, "")
    assert "4096 assets' threads need" in done.stderr


@pytest.mark.parametrize(("ranks", "duration"), [(None, "4s"), (2, "1000000s")])
def test_a_full_disk_ends_the_run(tmp_path, ranks, duration):
    script = 'mount -t tmpfs -o size=20k none "$1"; exec "${@:2}" --trace "$1"'
    command = [*mpirun(ranks), build() / "halolife", "sync", "--duration", duration]
    done = in_mount_namespace(script, [tmp_path, *command], code=1)
    assert done.stdout == ""
    assert "-measure.csv: No space left on device" in done.stderr
