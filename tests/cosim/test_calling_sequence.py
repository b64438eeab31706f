"""The standard's calling sequence, and runs that end early. The probe aborts at any wrong call."""

import itertools
import json
import os
import resource
import signal

import pytest

from fmus import link, loop, probe, wait_until
from harness import build, execute, require

versions = pytest.mark.parametrize("version", [2, 3])
modes = pytest.mark.parametrize("mode", [[], ["--in-process"]])


def calls(done):
    words = [line.removeprefix("halolife: a: ") for line in done.stderr.splitlines()]
    return [word for word, _ in itertools.groupby(words)]


@modes
@versions
def test_the_calling_sequence(folder, version, mode):
    asset = probe("a", version, gain=2, **{"rows": 1} if version == 3 else {})
    folder.write([asset], [link("a.int32_out", "a.int32_in")], "20ms", record=["a.resource"])
    start = ["EnterConfigurationMode", "Set", "ExitConfigurationMode", "Set"]
    assert calls(folder.run("--fmu-log", *mode)) == [
        *(start if version == 3 else ["Set", "SetupExperiment"]),
        *["EnterInitializationMode", "Get", "Set", "Get", "ExitInitializationMode", "Get"],
        *["Set", "DoStep", "Get"] * 2,
        *["Terminate", "FreeInstance"],
    ]
    assert folder.columns()["a.resource"] == [4.5] * 3


@versions
@pytest.mark.parametrize(("at", "last"), [(0.05, 41), (0.0455, 31)])
def test_an_fmu_may_end_the_run(folder, version, at, last):
    loop(folder, version, "end", at)
    for ranks, delay in [(None, "10ms"), (None, "1h"), (3, "1h")]:
        answer = json.loads(folder.run("--json", "--max-delay", delay, ranks=ranks).stdout)
        assert (answer["ended_by"], answer["end_us"]) == ("a", at * 1e6)
        assert folder.columns()["b.out"] == list(range(1, int(at * 1000) + 2))
        assert folder.columns()["a.out"][-1] == last


def test_what_goes_wrong_after_the_end_does_not_count(folder):
    loop(folder, 3, "end", 0.05, nap=1e-3)
    scenario = json.loads(folder.scenario.read_text())
    scenario["assets"][2]["values"] = {"act": "error", "at": 0.06}
    folder.write(**scenario)
    assert "as a asked to end there" in folder.run("--max-delay", "1h", variant="tsan").stdout


@versions
@pytest.mark.parametrize(
    ("act", "words"), [("error", "gave an error"), ("discard", "was discarded")]
)
def test_a_failed_step_leaves_the_same_rows_on_any_ranks(folder, version, act, words):
    loop(folder, version, act, 0.05)
    for ranks in (None, 3):
        assert folder.failure("--max-delay", "1h", ranks=ranks) == (
            f"a failed in its step from 40ms: fmi{version}DoStep {words}: gain is no good"
        )
        assert folder.columns()["b.out"] == list(range(1, 42))


@versions
def test_a_fatal_error_concerns_one_instance_alone(folder, version):
    loop(folder, version, "fatal", 0.05)
    assert f"a failed in its step from 40ms: fmi{version}DoStep gave a fatal" in folder.failure()
    assert folder.columns()["b.out"] == list(range(1, 42))


@versions
def test_failures_before_the_first_step_leave_the_old_output(folder, version):
    folder.output.write_text("earlier")
    folder.write([probe("a", version), probe("unborn", version)])
    assert folder.failure().startswith(f"unborn failed to initialise: fmi{version}Instantiate")
    folder.write([probe("a", version, act="init-error"), probe("b", version)])
    assert folder.failure(variant="asan") == (
        f"a failed to initialise: fmi{version}ExitInitializationMode gave an error: gain is no good"
    )
    folder.write([probe("a", version, act="init-signal")])
    assert folder.failure() == "stopped by SIGUSR1 before the first step"
    assert folder.output.read_text() == "earlier"


def test_an_error_in_the_question_why_a_step_was_discarded(folder):
    folder.write([probe("a", 2, act="status-error", at=0.05)])
    assert "fmi2DoStep gave an error" in folder.failure()


def test_a_failure_to_terminate(folder):
    folder.write([probe("a", act="terminate-error"), probe("b")])
    assert folder.failure().startswith("a failed to end: fmi3Terminate gave an error")
    assert len(folder.columns()["time"]) == 11


@modes
@versions
def test_what_an_fmu_says_and_does_to_the_process(folder, version, mode):
    acts = ["own-pointer", "print", "chdir"]
    folder.write([probe(act, version, act=act, at=0.05) for act in acts])
    folder.output = "relative.csv"
    done = folder.run("--json", *mode, cwd=folder.path)
    lines = ["chatter", "farewell", "halolife: own-pointer: warning: 100% warm"]
    assert sorted(done.stderr.splitlines()) == lines
    assert json.loads(done.stdout)["rows"] == 11
    assert (folder.path / "relative.csv").exists()


def test_an_fmu_that_sets_a_locale_with_decimal_commas(folder):
    source = folder.path / "commas.txt"
    source.write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    characters = folder.path / "characters.txt"
    listed = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    characters.write_text(f"<code_set_name> ANSI_X3.4-1968\nCHARMAP\n{listed}END CHARMAP\n")
    execute(["localedef", "-c", "-f", characters, "-i", source, folder.path / "commas"], code=None)
    require((folder.path / "commas" / "LC_NUMERIC").exists(), "localedef makes no locale")
    folder.write([probe("a", act="locale", offset=0.5)], record=["a.out"])
    env = {"LOCPATH": str(folder.path), "LC_NUMERIC": "commas", "LANG": "C", "LC_ALL": ""}
    assert json.loads(folder.run("--json", "--in-process", env=env).stdout)["rows"] == 11
    assert folder.columns()["a.out"] == [0.5] * 11


@pytest.mark.parametrize(
    ("number", "ranks"), [(signal.SIGINT, None), (signal.SIGTERM, None), (signal.SIGUSR1, 2)]
)
def test_a_signal_leaves_whole_rows(folder, number, ranks):
    loop(folder, 3, "", 0, "1000h")
    with folder.start(ranks=ranks) as run:
        wait_until(folder.has_rows)
        os.killpg(run.pid, number)
        message = run.communicate(timeout=60)[1]
    counted = folder.columns()["b.out"]
    assert counted == list(range(1, len(counted) + 1))
    assert run.returncode == 1
    assert f"stopped by {number.name} at " in message
    assert not folder.leftovers()


@modes
@pytest.mark.parametrize(("act", "code"), [("hang", 1), ("init-hang", -signal.SIGINT)])
def test_ctrl_c_does_not_wait_for_an_fmu_that_hangs(folder, act, code, mode):
    loop(folder, 3, act, 0.05)
    with folder.start(*mode) as run:
        assert "hanging" in run.stderr.readline()
        os.killpg(run.pid, signal.SIGINT)
        message = run.communicate(timeout=30)[1]
    assert run.returncode == code
    assert ("stopped by SIGINT at " in message) == (act == "hang")
    wait_until(lambda: not folder.leftovers())


def test_a_signal_does_not_wait_for_a_billion_rows(folder):
    folder.write([probe("a", step="1s")], duration="1h", record=["a.out"], record_every="1us")
    with folder.start() as run:
        wait_until(folder.has_rows)
        run.terminate()
        message = run.communicate(timeout=30)[1]
    assert f"stopped by SIGTERM at {len(folder.columns()['time']) - 1}us of" in message


def test_a_full_disk_leaves_whole_rows(folder):
    loop(folder, 3, "", 0, "1000h")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert folder.failure(preexec_fn=limit) == "can't write out.csv: File too large"
    assert 99_900 < folder.output.stat().st_size <= 100_000
    assert folder.columns()["b.out"][-1] == len(folder.columns()["time"])


def test_a_long_run_shows_its_progress_and_keeps_its_output(folder):
    loop(folder, 3, "", 0, "1000h")
    with folder.start() as run:
        wait_until(folder.has_rows)
        second = execute([build() / "halolife", *folder.arguments()], code=2)
        line = run.stderr.readline()
        run.terminate()
        run.communicate(timeout=60)
    assert "out.csv is in use by another run" in second.stderr
    assert line.startswith("halolife: 0%, time ")
    assert "s of 3600000s, " in line
    assert line.endswith(" left\n")
