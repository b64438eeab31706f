"""Patterns from standard input and from pipes, which only rank 0 can read, and only once."""

import contextlib
import gzip
import json
import os
import shlex
from pathlib import Path
from random import Random

import pytest

import patterns
from disturb import background, cluster
from harness import ROOT, build, execute, halolife, mpirun, only_build, result
from private_slurm import slurm  # noqa: F401

SAME = ("rows", "cols", "rule", "boundary", "generation", "population", "digest")


def words(*arguments, ranks=None, variant="release"):
    command = [*mpirun(ranks), build(variant) / "halolife", "run", *arguments]
    return shlex.join(map(str, command))


def outcome(report):
    return {field: report[field] for field in SAME}


def from_file(path, generations=3):
    return outcome(result("run", "--input", path, "--generations", generations))


def from_shell(script, **options):
    return outcome(json.loads(execute(["bash", "-c", script], **options).stdout))


def refuse(producer, code=2, env=None, **how):
    script = f"{producer} | {words('--input', '-', '--generations', 1, **how)}"
    (line,) = execute(["bash", "-c", script], code=code, env=env).stderr.splitlines()
    return line


def snapshot(path, side):
    halolife(side, side + 3, 2, "--boundary", "torus", "--rule", "B36/S23", "--output", path)
    return path


@pytest.mark.parametrize("seed", range(len(patterns.TEXT_FORMATS)))
def test_each_text_format(seed, tmp_path):
    random, path = Random(seed), tmp_path / "pattern"
    cells = {(random.randrange(40), random.randrange(30)) for _ in range(400)}
    data = "\n".join(patterns.TEXT_FORMATS[seed](cells, 30, 40, random)).encode()
    path.write_bytes(gzip.compress(data) if seed % 2 else data)
    command = words("--input", "-", "--generations", 3, "--json", ranks=3)
    assert from_shell(f"cat {path} | {command}") == from_file(path)


@pytest.mark.parametrize("name", ["dblife-counts.l", "life.mcl", "dos-eof.lif", "far-written.pbm"])
def test_ranks_whose_band_is_empty(name):
    path = ROOT / "tests/fixtures/patterns" / name
    command = words("--input", "-", "--generations", 30, "--json", ranks=4)
    assert from_shell(f"cat {path} | {command}") == from_file(path, 30)


@pytest.mark.parametrize("how", [{"variant": "asan"}, {"ranks": 3}], ids=["alone", "ranks"])
@pytest.mark.parametrize(
    "script",
    [
        "cat board.pbm | {} -",
        "gzip -1 < board.pbm | {} /dev/stdin",
        "{} - < board.pbm",
        "{} /dev/stdin < board.pbm",
        "{} <(cat board.pbm)",
        "mkfifo fifo; cat board.pbm > fifo & {} fifo",
    ],
)
def test_each_way_to_give_a_snapshot(script, how, tmp_path):
    # MPICH's launcher gives up on more standard input than a pipe holds.
    small = (
        only_build() == "mpich" and "ranks" in how and "fifo" not in script and "<(" not in script
    )
    path = snapshot(tmp_path / "board.pbm", 500 if small else 4500)
    command = words("--generations", 3, "--json", "--input", **how)
    assert from_shell(script.format(command), cwd=tmp_path) == from_file(path)


def test_a_checkpoint_knows_its_stream(tmp_path):
    options = ["--rows", 50, "--cols", 50, "--checkpoint", tmp_path / "c.pbm", "--resume", "--json"]

    def go(pattern, generations, **how):
        command = words("--input", "-", "--generations", generations, *options, ranks=2)
        return execute(["bash", "-c", f"echo '{pattern}' | {command}"], **how)

    go("b2o$2o$bo!", 10)
    resumed = go("b2o$2o$bo!", 30)
    assert "at generation 10 of 30" in resumed.stderr
    assert json.loads(resumed.stdout)["population"] == 27
    assert "from a different run" in go("3o!", 30, code=2).stderr


@pytest.mark.parametrize(
    ("producer", "cause"),
    [
        ("true", "standard input is empty"),
        ("printf 'P4 8 3\\nab'", "standard input is cut off"),
        ("echo 'bo$2bo$3o!' | gzip | head -c 25", "standard input: the gzip stream is cut off"),
        ("printf 'o$\\noz'", "standard input:2: "),
    ],
)
def test_all_ranks_leave_on_a_bad_stream(producer, cause):
    assert cause in refuse(producer, ranks=2)


def test_an_endless_stream_is_refused(tmp_path):
    assert "standard input:1: " in refuse("yes")
    packed = tmp_path / "blanks.gz"
    packed.write_bytes(gzip.compress(b" " * 10**7) * 20)
    assert "seems to have no end" in refuse(f"(echo o! | gzip; while cat {packed}; do :; done)")
    assert "after the end of its gzip" in refuse("(echo o! | gzip; yes)")


def test_a_copy_that_cannot_be_kept_is_explained(tmp_path):
    env = {"TMPDIR": "/proc", "OMPI_MCA_orte_tmpdir_base": str(tmp_path)}
    assert "can't keep a copy of standard input in /proc" in refuse("echo o!", env=env)


def test_a_killed_run_leaves_no_copy(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    with background("run", "--input", fifo, "--generations", 1) as job, fifo.open("wb") as writer:
        writer.write(b"o$" * 2**18)  # more than the pipe holds, so the copy has begun
        writer.flush()
        links = []
        for descriptor in Path(f"/proc/{job.process.pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                links.append(descriptor.readlink())
        (copy,) = (link for link in links if link.parent == Path(job.scratch))
        assert copy.name.endswith("(deleted)")
        job.kill()
        assert not any(path.is_file() for path in Path(job.scratch).iterdir())


def test_no_rank_holds_the_stream(tmp_path):
    side, ranks = 32_000, 4
    os.mkfifo(tmp_path / "fifo")
    timed = ["time", "--format=%M", "--append", "--output=peaks", build() / "halolife", "run"]
    command = [*mpirun(ranks), *timed, "--input", "fifo", "--generations", 0, "--threads", 1]
    producer = (
        f"(echo P4 {side} {side}; tr '\\0' U < /dev/zero | head -c {side * side // 8}) > fifo"
    )
    script = f"{producer} & {shlex.join(map(str, command))} --json"
    assert from_shell(script, cwd=tmp_path)["population"] == side * side // 2
    peaks = [1024 * int(line) for line in (tmp_path / "peaks").read_text().split()]
    assert len(peaks) == ranks
    assert max(peaks) < 1.25 * side * side / 8 / ranks + 64e6


def test_srun_sends_its_input_to_every_task(slurm, tmp_path):  # noqa: F811
    path = snapshot(tmp_path / "board.pbm", 8000)
    srun = ["srun", "--nodes=2", "--ntasks=4", "halolife", "run", "--threads", 1]
    with path.open("rb") as file:
        done = slurm.execute([*srun, "--input", "-", "--generations", 3, "--json"], stdin=file)
    assert outcome(json.loads(done.stdout)) == from_file(path)


def test_an_mpi_without_threads_gets_a_remedy_that_works(slurm, tmp_path):  # noqa: F811
    path = snapshot(tmp_path / "board.pbm", 800)
    single = ["env", *(f"{name}={value}" for name, value in cluster("single").items())]
    run = [*single, "halolife", "run", "--threads", 1, "--input", "-", "--generations", 3, "--json"]
    with path.open("rb") as file:
        refused = slurm.execute(["srun", "--ntasks=2", *run], stdin=file, code=2)
        file.seek(0)
        done = slurm.execute(["srun", "--ntasks=2", "--input=0", *run], stdin=file)
    assert "use srun --input=0" in refused.stderr
    assert outcome(json.loads(done.stdout)) == from_file(path)
