"""What halolife asks of a cluster's MPI and file system."""

import json
import re

import pytest

from disturb import CHAOS, cluster
from harness import build, execute, halolife, mpirun, refusal, result

pytestmark = pytest.mark.quick

BOARD = [300, 500, 200, *CHAOS, "--halo-depth", 2, "--max-delay", 4]
PAGE = 64 << 10


@pytest.mark.parametrize(
    ("rows", "cols", "ranks"),
    [(700, 4001, 3), (9, 150001, 5), (3, 600000, 4), (40, 40, 3)],
    ids=["bands of many pages", "several bands in a page", "an empty band", "one page"],
)
def test_snapshots_need_no_mpi_io_and_no_two_ranks_write_one_page(rows, cols, ranks, tmp_path):
    alone, together = tmp_path / "alone.pbm", tmp_path / "together.pbm"
    expected = result(rows, cols, 3, "--output", alone, "--threads", 1)["digest"]
    how = {"ranks": ranks, "env": cluster("lustre")}
    log = halolife(rows, cols, 3, "--output", together, "--threads", 2, **how).stderr
    assert together.read_bytes() == alone.read_bytes()
    assert result("run", "--input", together, "--generations", 0, **how)["digest"] == expected

    writers = {}
    for process, offset, size in re.findall(r"pwrite (\d+) (\d+) (\d+)", log):
        for page in range(int(offset) // PAGE, (int(offset) + int(size) - 1) // PAGE + 1):
            writers.setdefault(page, set()).add(process)
    assert [len(each) for each in writers.values()] == [1] * -(-alone.stat().st_size // PAGE)
    assert len(set.union(*writers.values())) == (1 if rows == 40 else 3)


@pytest.mark.parametrize(
    ("arguments", "ranks", "level"),
    [
        ([*BOARD, "--threads", 1], None, "single"),
        ([*BOARD, "--threads", 1], 2, "single"),
        (BOARD, 2, "single"),
        ([*BOARD, "--threads", 3, "--trace", "trace"], None, "funneled"),
        ([*BOARD, "--threads", 3], 1, "funneled"),
        ([*BOARD, "--threads", 3, "--output", "out.pbm", "--trace", "trace"], 2, "serialized"),
        (["sync", "--duration", "1s", "--trace", "trace"], None, "funneled"),
        (["sync", "--duration", "1s", "--trace", "trace"], 2, "serialized"),
        (["info", "--threads", 2], 2, "funneled"),
    ],
)
def test_the_thread_level_is_the_least_that_will_do(arguments, ranks, level, tmp_path):
    env = cluster("levels") | {"OMP_NUM_THREADS": "1"}
    done = halolife(*arguments, ranks=ranks, env=env, cwd=tmp_path)
    assert done.stderr.split() == [level] * (ranks or 1)


def test_a_rank_that_is_bound_to_one_cpu_asks_for_no_threads(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    command = ["mpirun", "-np", 1, "--bind-to", "hwthread", build() / "halolife", *BOARD]
    assert execute(command, env=cluster("levels")).stderr == "single\n"


@pytest.mark.parametrize("threads", [1, 2])
def test_a_ucx_without_threads_carries_the_job(threads):
    only_ucx = {
        "OMPI_MCA_pml": "ucx",
        "OMPI_MCA_pml_ucx_tls": "any",
        "OMPI_MCA_pml_ucx_devices": "any",
        "UCX_TLS": "self,sm",
    }
    command = [*mpirun(2), build() / "halolife", *BOARD, "--threads", threads, "--json"]
    done = execute(command, env=cluster("ucx") | only_ucx)
    assert json.loads(done.stdout)["digest"] == result(*BOARD)["digest"]


def test_an_mpi_without_threads_gets_the_remedy():
    how = {"ranks": 2, "env": cluster("single")}
    assert result(*BOARD, "--threads", 1, **how)["digest"] == result(*BOARD)["digest"]
    assert re.search("SERIALIZED.*--threads 1", refusal(*BOARD, "--threads", 2, **how))
    assert re.search("SERIALIZED.*use one rank", refusal("sync", **how))


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize(
    "words", ["--help", "-h", "--version", "run --help", "9 9 1 -h", "sync --help", "info --help"]
)
def test_help_and_version_never_start_mpi(words, ranks):
    text = halolife(*words.split(), ranks=ranks, env=cluster("no-mpi")).stdout
    assert len(re.findall(r"^(Usage: halolife|halolife \d)", text, re.M)) == 1
