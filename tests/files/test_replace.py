"""An output is the old file or the new one, whole, whatever happens while it is written."""

import os
import re
import shutil
import signal
import stat
from pathlib import Path

import pytest

from disturb import background, file_fault
from harness import (
    build,
    execute,
    halolife,
    in_mount_namespace,
    mpirun,
    refusal,
    require,
    result,
)

pytestmark = pytest.mark.quick

ENDINGS = [".pbm", ".rle", ".rle.gz", ".cells", ".png"]
BOTH_WAYS = [".pbm", ".rle"]  # by all ranks, and through rank 0


def old_file(path):
    path.write_text("old")
    return path


def generation_in(path):
    return result("run", "--input", path, "--generations", 0)["generation"]


@pytest.mark.parametrize(
    ("ending", "ranks", "faulty"),
    [*((ending, None, "") for ending in ENDINGS), (".rle", 3, "")]
    + [(".pbm", ranks, "no-fallocate") for ranks in (None, 3)],
)
def test_a_full_disk(tmp_path, ending, ranks, faulty):
    """It tells no size, as if it filled up only after the run's check."""
    name = f"out{ending}"
    done = in_mount_namespace(
        f"""mount -t tmpfs -o size=400k none "$PWD"; cd "$PWD"; echo old >{name}
        "$@" || echo "exit $?"; ls -A; cat {name}""",
        [*mpirun(ranks), build() / "halolife", 2000, 2000, 0, "--output", name],
        env=file_fault(f"no-size {faulty}"),
        cwd=tmp_path,
    )
    assert done.stdout == f"exit 1\n{name}\nold\n"
    assert done.stderr == f"halolife: can't write {name}: No space left on device\n"


@pytest.mark.parametrize("ending", BOTH_WAYS)
def test_a_limit_on_file_size(tmp_path, ending):
    path = old_file(tmp_path / f"out{ending}")
    command = [build() / "halolife", 12000, 12000, 0, "--output", path]
    done = execute(["prlimit", "--fsize=10000000", *command], code=1)
    assert done.stderr == f"halolife: can't write {path}: File too large\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("ending", "ranks"), [(".pbm", 2), (".rle", None)])
def test_a_sync_that_fails(tmp_path, ending, ranks):
    path = old_file(tmp_path / f"out{ending}")
    line = refusal(9, 9, 1, "--output", path, ranks=ranks, env=file_fault("last-rank-sync"), code=1)
    assert f"can't write {path}" in line
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize("ending", BOTH_WAYS)
def test_the_order_is_sync_rename_sync(tmp_path, ending):
    done = halolife(9, 9, 1, "--output", tmp_path / f"out{ending}", env=file_fault("tell"))
    assert re.fullmatch("(sync-file\n)+rename\nsync-directory\n", done.stderr)


@pytest.mark.parametrize("ending", BOTH_WAYS)
def test_what_kills_leave_does_not_pile_up(tmp_path, ending):
    path = old_file(tmp_path / f"out{ending}")
    for _ in range(3):
        halolife(9, 9, 1, "--output", path, env=file_fault("kill"), code=-signal.SIGKILL)
        assert path.read_text() == "old"
        assert sorted(file.suffix for file in tmp_path.glob(".*")) == [".lock", ".partial"]
    halolife(9, 9, 1, "--output", path, env=file_fault("no-locks"))
    assert (list(tmp_path.iterdir()), generation_in(path)) == ([path], 1)


def test_what_a_killed_film_leaves_goes_with_the_next_and_nothing_else_does(tmp_path):
    others = {
        old_file(tmp_path / f".{name}.{'0' * 16}.partial") for name in ("a.png", "frame-0.png")
    }
    halolife(9, 9, 0, "--frames", tmp_path, env=file_fault("kill"), code=-signal.SIGKILL)
    assert len(list(tmp_path.glob(".frame-000000000000.png.*.partial"))) == 1
    halolife(9, 9, 0, "--frames", tmp_path)
    assert set(tmp_path.glob(".*")) == others


def test_nobody_waits_behind_a_writer_that_is_suspended(tmp_path):
    path = tmp_path / "out.pbm"
    with background(9, 9, 1, "--output", path, env=file_fault("stop")) as first:
        assert os.WIFSTOPPED(os.waitpid(first.process.pid, os.WUNTRACED)[1])
        assert "in use by another run" in refusal(9, 9, 2, "--output", path, timeout=20)
        first.process.send_signal(signal.SIGCONT)
        first.finish(0)
    assert (list(tmp_path.iterdir()), generation_in(path)) == ([path], 1)


def test_links_stay_and_permissions_carry_over(tmp_path):
    (tmp_path / "real").mkdir()
    kept, new = old_file(tmp_path / "real/kept"), tmp_path / "real/new"
    kept.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(kept, 12345, 54321)
    before = kept.stat()
    links = {"a.pbm": "real/link", "real/link": "kept", "dangling.rle": new}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    halolife(
        9, 9, 3, "--output", "a.pbm", "--output", "dangling.rle", cwd=tmp_path, ranks=2, umask=2
    )
    assert all((tmp_path / name).is_symlink() for name in links)
    assert generation_in(kept) == generation_in(new) == 3
    after = kept.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (0o100640, before.st_uid, before.st_gid)
    assert stat.S_IMODE(new.stat().st_mode) == 0o664


@pytest.mark.parametrize("name", ["ufs:12:30 %s é.pbm", "d" * 200 + "/" + "n" * 251 + ".pbm"])
def test_awkward_names(tmp_path, name):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    halolife(9, 9, 4, "--output", name, cwd=tmp_path, ranks=2, variant="asan")
    assert (list(path.parent.iterdir()), generation_in(path)) == ([path], 4)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pbm", Path.mkdir, "Is a directory"),
        ("a.rle", os.mkfifo, "isn't a regular file"),
        ("a.png", lambda path: path.symlink_to(path), "Too many levels of symbolic links"),
        ("missing/a.pbm", lambda path: None, "No such file or directory"),
        ("n" * 300 + ".rle", lambda path: None, "File name too long"),
    ],
)
def test_a_target_that_cannot_be_replaced_is_refused_at_once(tmp_path, name, make, cause):
    make(tmp_path / name)
    before = list(tmp_path.iterdir())
    assert cause in refusal(999, 999, 10**12, "--output", tmp_path / name, variant="asan")
    assert list(tmp_path.iterdir()) == before


def test_a_write_protected_file_is_refused(tmp_path):
    path = old_file(tmp_path / "out.rle")
    path.chmod(0o444)
    plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    require(not plain_user or shutil.which("setpriv"), "root needs setpriv to lose its rights")
    done = execute([*plain_user, build() / "halolife", 9, 9, 1, "--output", path], code=2)
    assert ("Permission denied" in done.stderr, path.read_text()) == (True, "old")


def test_only_a_snapshot_needs_a_shared_directory(tmp_path):
    def apart(name, code):
        command = [build() / "halolife", 9, 9, 1, "--output", name]
        second = [":", "-np", 1, "-wdir", tmp_path / "b", *command]
        return execute([*mpirun(1), "-wdir", tmp_path / "a", *command, *second], code=code)

    (tmp_path / "a").mkdir()
    (tmp_path / "b").mkdir()
    assert "all ranks must share its directory" in apart("out.pbm", 2).stderr
    apart("out.rle", 0)
    assert list(tmp_path.glob("*/*")) == [tmp_path / "a/out.rle"]
