"""halolife info, and the threads that a rank gets by default."""

import json
import os

import pytest

from harness import build, execute, halolife, mpirun, refusal, require, result

CPUS = sorted(os.sched_getaffinity(0))


def thread_cpus(*arguments, **how):
    return [rank["thread_cpus"] for rank in result("info", *arguments, **how)["placement"]]


def test_text_is_printed_once_for_the_job():
    text = halolife("info", "--threads", 2, ranks=3).stdout
    assert text.startswith(halolife("--version").stdout)
    assert (text.count("kernels "), text.count("\nrank "), text.count("  thread ")) == (1, 3, 6)


def test_default_threads_are_the_ranks_share_of_the_cpus(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert [len(cpus) for cpus in thread_cpus()] == [len(CPUS)]
    assert [len(cpus) for cpus in thread_cpus(ranks=2)] == [max(len(CPUS) // 2, 1)] * 2
    assert [len(cpus) for cpus in thread_cpus(env={"OMP_NUM_THREADS": "3"})] == [3]


def test_bound_threads_show_their_own_cpus():
    require(len(CPUS) > 1, "one CPU")
    env = {"OMP_PROC_BIND": "close", "OMP_PLACES": f"{{{CPUS[0]}}},{{{CPUS[1]}}}"}
    assert thread_cpus("--threads", 2, env=env) == [[str(CPUS[0]), str(CPUS[1])]]


def test_bad_arguments():
    assert "unknown command 'walk'" in refusal("walk", ranks=2)
    assert "unexpected argument" in refusal("info", "model.fmu", "more")
    assert "give a command" in refusal()


def test_ranks_that_openmp_binds_to_one_cpu_are_warned():
    require(len(CPUS) > 1, "one CPU")
    run, env = (20, 20, 1, "--threads", 1), {"OMP_PROC_BIND": "close", "OMP_PLACES": "threads"}
    assert "warning: OMP_PROC_BIND" in halolife(*run, ranks=2, env=env).stderr
    assert result(*run, ranks=2, env=env)["oversubscribed"]
    assert halolife(20, 20, 1, "--threads", 2, env=env).stderr == ""


@pytest.mark.parametrize("order", [1, -1])
def test_under_likwid_pin_each_thread_has_the_cpu_that_was_meant_for_it(order, monkeypatch):
    require(len(CPUS) > 1, "one CPU")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cpus = [str(cpu) for cpu in CPUS[:2][::order]]
    pinned = ["likwid-pin", "-q", "-c", ",".join(cpus), build() / "halolife"]
    for launcher in (mpirun(None), mpirun(1)):
        done = execute([*launcher, *pinned, "info", "--json"])
        assert (json.loads(done.stdout)["placement"][0]["thread_cpus"], done.stderr) == (cpus, "")


def test_a_thread_for_each_cpu_gets_one_of_its_own_unless_the_user_says_otherwise():
    require(len(CPUS) > 1, "one CPU")
    assert thread_cpus("--threads", len(CPUS)) == [[str(cpu) for cpu in CPUS]]
    (free,) = thread_cpus("--threads", len(CPUS), env={"OMP_PROC_BIND": "false"})
    (too_many,) = thread_cpus("--threads", len(CPUS) + 1)
    assert len({*free, *too_many}) == 1
