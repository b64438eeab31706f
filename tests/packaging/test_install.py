"""The installed program, library and Python package work with no checkout beside them."""

import json
import os
import re
import shutil
import sys

import pytest

from harness import ENVIRONMENT, ROOT, execute, mpirun, require, result
from terminal import press_tab


def from_clone(scratch):
    execute(["git", "clone", ROOT.as_uri(), scratch / "source"])
    return scratch / "source"


def from_tarball(scratch):
    clone = from_clone(scratch)
    execute(["meson", "setup", scratch / "dist", clone])
    execute(["meson", "dist", "-C", scratch / "dist", "--no-tests", "--formats", "gztar"])
    shutil.rmtree(clone)
    (tarball,) = (scratch / "dist/meson-dist").glob("*.tar.gz")
    execute(["tar", "-xf", tarball, "-C", scratch])
    return scratch / tarball.name.removesuffix(".tar.gz")


def without_criterion_and_libzip(scratch):
    wrapper = scratch / "pkg-config"
    wrapper.write_text(
        '#!/bin/sh\ncase "$*" in *criterion* | *libzip*) exit 1 ;; esac\nexec pkg-config "$@"\n'
    )
    wrapper.chmod(0o755)
    return {"PKG_CONFIG": str(wrapper)}


def check_program(prefix, env):
    assert execute(["sh", "-c", "command -v halolife"], env=env).stdout.startswith(str(prefix))
    main_job = execute([*mpirun(2), "halolife", 12800, 12800, 100, "--json"], env=env)
    assert json.loads(main_job.stdout)["digest"] == result(12800, 12800, 100)["digest"]
    scripts = {path.name for path in (prefix / "share/halolife/slurm").iterdir()}
    assert scripts == {path.name for path in (ROOT / "slurm").iterdir()}


def check_man_and_completion(prefix, env, scratch):
    for program, section in [("halolife", "RUN"), ("halolife-bench", "SWEEP")]:
        page = execute(["man", "-M", prefix / "share/man", program]).stdout
        assert f"OPTIONS OF {section}" in page
    env = env | {"PATH": f"{scratch}/python/bin:{env['PATH']}", "XDG_DATA_DIRS": f"{prefix}/share"}
    loader = "/usr/share/bash-completion/bash_completion"
    assert press_tab("halolife run --dry", loader, env, scratch) == "halolife run --dry-run "
    assert press_tab("halolife-bench rep", loader, env, scratch) == "halolife-bench report "


def check_library(prefix, env, scratch):
    exported = execute(["nm", "-D", "--defined-only", "-j", prefix / "lib/libhalolife.so.1"])
    headers = "".join(path.read_text() for path in (prefix / "include/halolife").iterdir())
    assert set(exported.stdout.split()) == set(re.findall(r"\b(halolife_\w+)\(", headers))

    version = execute(["pkg-config", "--modversion", "halolife"], env=env).stdout
    assert execute(["halolife", "--version"], env=env).stdout == f"halolife {version}"

    flags = execute(["pkg-config", "--cflags", "--libs", "halolife"], env=env).stdout.split()
    for name in ("r_pentomino", "plant_controller"):
        execute(
            ["mpicc", prefix / f"share/halolife/examples/{name}.c", *flags, "-o", scratch / name]
        )
    assert "population 116," in execute([*mpirun(2), scratch / "r_pentomino"], env=env).stdout
    execute([scratch / "plant_controller"], env=env)


def check_coupling(prefix, env, has_cosim):
    examples = prefix / "share/halolife/examples"
    python = [sys.executable, examples / "plant_controller.py"]
    assert "10 s" in execute(python, env=env | {"LD_LIBRARY_PATH": ""}).stdout
    cosim = ["halolife", "cosim", examples / "cosim/heating.json"]
    done = execute(cosim, env=env, code=0 if has_cosim else 2)
    assert ("simulated   60s" if has_cosim else "built without cosim") in done.stdout + done.stderr


def check_bench(env, scratch, launchers):
    bench = scratch / "python/bin/halolife-bench"
    for launcher in launchers:
        sweep = ["sweep", "strong", "--quick", "--launcher", launcher, "--out", "study"]
        execute([bench, *sweep], env=env, cwd=scratch)
    execute([bench, "report", "study"], env=env, cwd=scratch)
    page = (scratch / "study/report.html").read_text()
    assert all(f"strong-{launcher}" in page for launcher in launchers)
    assert "'speed' is none of" in execute([bench, "speed"], env=env, code=2).stderr


def check_meson_test(build):
    """As a packager runs it: straight after the setup, and with no network.

    Returns the names of all its tests. The two longest are left to pytest's own run of them.
    """
    unshare = ["unshare", "--net", *(["--map-current-user"] if os.geteuid() else [])]
    require(execute([*unshare, "true"], code=None).returncode == 0, "no private network namespace")
    unset = [word for name in ENVIRONMENT for word in ("-u", name)]
    listed = json.loads(execute(["meson", "introspect", "--tests", build]).stdout)
    names = {test["name"] for test in listed}
    short = names - {"board", "tiles"}
    execute([*unshare, "env", *unset, "meson", "test", "-C", build, *short], timeout=900)
    log = (build / "meson-logs/testlog.json").read_text().splitlines()
    results = {test["name"].split()[-1]: test["result"] for test in map(json.loads, log)}
    assert results == dict.fromkeys(short, "OK")
    return names


@pytest.mark.parametrize(("fetch", "criterion"), [(from_tarball, True), (from_clone, False)])
def test_install(tmp_path, monkeypatch, fetch, criterion):
    source, prefix = fetch(tmp_path), tmp_path / "prefix"
    # With the paths and flags of the checkout's build in CI, ccache has most objects already.
    build = source / "build/release"
    monkeypatch.setenv("CCACHE_BASEDIR", str(source))
    options = [f"--prefix={prefix}", "--libdir=lib", "-Dwerror=true"]
    if criterion:
        execute(["meson", "setup", build, source, *options, "-Dtests=enabled"])
        units = {path.stem.removeprefix("test_") for path in source.glob("tests/**/test_*.c")}
        assert check_meson_test(build) == {"digests", "versions", *units} - {"opencl"}
    else:
        options.append("-Dsmpi=disabled")
        setup = ["meson", "setup", build, source, *options]
        said = execute(setup, env=without_criterion_and_libzip(tmp_path)).stdout
        assert "left out: it needs libzip and expat" in said
        assert check_meson_test(build) == {"digests", "versions", "kernels", "sync"}
    execute(["meson", "install", "-C", build], timeout=600)
    # matplotlib is in this environment already.
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "python"]
    execute([*pip, source / "bench", source / "python"], timeout=300)
    shutil.rmtree(source)

    env = {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "PYTHONPATH": f"{tmp_path}/python",
    }
    check_program(prefix, env)
    check_man_and_completion(prefix, env, tmp_path)
    check_library(prefix, env, tmp_path)
    check_coupling(prefix, env, has_cosim=criterion)
    check_bench(env, tmp_path, ["local", "smpi"] if criterion else ["local"])
