"""Every kernel against the reference: natively, under sanitizers, and on other CPUs under qemu."""

import json
import platform
import signal
import sys
from pathlib import Path

import pytest

from harness import ROOT, build, execute, halolife, mpirun_each, require, result

X86 = platform.machine() == "x86_64"
IN_C = {"operations": 16.5, "code": "portable"}
ALWAYS = ["portable", "reference"]


@pytest.mark.parametrize("variant", ["release", "asan", "mpich"], ids=["gcc", "asan", "clang"])
def test_kernels_of_this_cpu(variant):
    flags = Path("/proc/cpuinfo").read_text().split()
    needs = {"avx512": "avx512f", "avx2": "avx2", "neon": "asimd"}
    expected = [name for name, flag in needs.items() if flag in flags] + ALWAYS
    checked = execute([build(variant) / "tests/kernels/check"]).stdout
    assert checked.replace("+sha3", "").split() == expected
    assert result("info")["kernels"] == expected


def test_neon_under_qemu_and_the_same_circuits_on_every_machine(tmp_path):
    sources = [path for path in (ROOT / "kernels").rglob("*.c") if "avx" not in path.name]
    sources += [*ROOT.glob("tests/kernels/check*.c"), ROOT / "tests/kernels/main.c"]
    flags = ["-std=c17", "-D_GNU_SOURCE", "-O2", "-Wall", "-Werror", "-static"]
    flags += [f"-I{ROOT}", f"-I{ROOT}/include", f"-I{ROOT}/src", ROOT / "src/base/error.c"]
    check = tmp_path / "check"
    execute(["aarch64-linux-gnu-gcc", *flags, *sources, "-o", check])
    plain, sha3 = (["qemu-aarch64", "-cpu", cpu, check] for cpu in ("neoverse-n1", "max"))
    assert execute([*plain, "neon"]).stdout == "neon\n"
    assert execute([*sha3, "neon"]).stdout == "neon+sha3\n"
    assert execute([*plain, "portable"]).stdout == "portable\n"

    circuits = execute([*plain, "circuits"]).stdout
    assert all(len(line.split()) > 10 for line in circuits.splitlines())
    for variant in "release", "mpich":
        assert execute([build(variant) / "tests/kernels/check", "circuits"]).stdout == circuits


def test_memory_is_never_writable_and_executable_at_once():
    sandbox = [build() / "tests/kernels/sandbox", "apart"]
    kernel = result("info")["kernels"][0]
    checked = execute([*sandbox, build() / "tests/kernels/check", kernel]).stdout
    assert checked.startswith(kernel)
    both = "import mmap; mmap.mmap(-1, 1, prot=mmap.PROT_WRITE | mmap.PROT_EXEC)"
    execute([*sandbox, sys.executable, "-c", both], code=-signal.SIGSYS)


@pytest.mark.quick
def test_the_result_tells_of_the_circuit():
    board = (70, 700, 30, "--threads", 1)
    fastest = result(*board)
    assert fastest["circuit"]["code"] == (
        "portable" if fastest["kernel"] == "portable" else "native"
    )
    assert fastest["per_rank"][0]["circuit"] == fastest["circuit"]
    assert 0 < fastest["seconds"]["compile"] < fastest["seconds"]["setup"]
    assert result(*board, "--kernel", "portable")["circuit"] == IN_C
    reference = result(*board, "--kernel", "reference")["circuit"]
    assert reference == {"operations": None, "code": "reference"}
    summary = halolife(*board, "--kernel", "portable").stdout
    assert "\ncircuit     16.5 operations for a vector, in portable code\n" in summary


def test_without_executable_memory_the_circuit_runs_in_c():
    require(result("info")["kernels"][0] != "portable", "this CPU has no machine code")
    run = [build() / "halolife", 300, 700, 30, "--threads", 1, "--verify"]
    confined = [build() / "tests/kernels/sandbox", "never", *run]
    summary = execute([*confined, "--rule", "B2-a/S12"]).stdout
    assert "in portable code, as this system forbids executable memory\n" in summary
    assert "\nverified    every cell" in summary
    mixed = json.loads(execute(mpirun_each([[*run, "--json"], [*confined, "--json"]])).stdout)
    assert [rank["circuit"]["code"] for rank in mixed["per_rank"]] == ["native", "portable"]
    assert (mixed["circuit"], mixed["verified"]) == (IN_C, "board")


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
