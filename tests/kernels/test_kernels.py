"""Every kernel against the reference: natively, under sanitizers, and on other CPUs under qemu."""

import json
import platform
from pathlib import Path

import pytest

from harness import ROOT, build, execute, require, result

X86 = platform.machine() == "x86_64"
ALWAYS = ["portable", "reference"]


@pytest.mark.parametrize("variant", ["release", "asan"])
def test_kernels_of_this_cpu(variant):
    flags = Path("/proc/cpuinfo").read_text().split()
    needs = {"avx512": "avx512f", "avx2": "avx2", "neon": "asimd"}
    expected = [name for name, flag in needs.items() if flag in flags] + ALWAYS
    assert execute([build(variant) / "tests/kernels/check"]).stdout.split() == expected
    assert result("info")["kernels"] == expected


def test_neon_under_qemu(tmp_path):
    sources = [ROOT / f"kernels/{name}.c" for name in ("dispatch", "neon", *ALWAYS)]
    flags = ["-std=c17", "-D_GNU_SOURCE", "-O2", "-Wall", "-Werror", "-static"]
    flags += [f"-I{ROOT}", f"-I{ROOT}/include"]
    sources += [ROOT / f"tests/kernels/{name}.c" for name in ("check", "check_tiles", "main")]
    check = tmp_path / "check"
    execute(["aarch64-linux-gnu-gcc", *flags, *sources, "-o", check])
    assert execute(["qemu-aarch64", check]).stdout.split() == ["neon", *ALWAYS]


@pytest.mark.parametrize(
    ("cpu", "kernel", "lacking"),
    [
        ("qemu64", "portable", "avx2"),
        ("Nehalem", "portable", "avx2"),
        ("Haswell", "avx2", "avx512"),
    ],
)
def test_one_binary_runs_on_older_cpus(cpu, kernel, lacking):
    require(X86, "not an x86-64 machine")
    run = ["qemu-x86_64", "-cpu", cpu, build() / "halolife", 70, 700, 30, "--threads", 1]
    emulated = json.loads(execute([*run, "--json"]).stdout)
    assert emulated["kernel"] == kernel
    assert emulated["digest"] == result(70, 700, 30, "--kernel", "reference")["digest"]
    assert f"can't run the {lacking} kernel" in execute([*run, "--kernel", lacking], code=2).stderr


def test_avx512_kernel_needs_only_the_foundation():
    require(X86, "not an x86-64 machine")
    commands = json.loads((build() / "compile_commands.json").read_text())
    ours = [c["command"].split() for c in commands if "kernels/avx512" in c["file"]]
    flags = {tuple(word for word in words if word.startswith("-m")) for words in ours}
    assert flags == {("-mavx512f", "-mpopcnt")}
    assert not any("-march" in c["command"] for c in commands)
