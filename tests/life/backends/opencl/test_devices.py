"""Which device a rank takes, what is said of it, and the refusals before any work."""

import json
import os
import re

import pytest

from devices import ON_CPU, ON_DEVICE, job, job_result, pretend
from harness import (
    build,
    execute,
    halolife,
    in_mount_namespace,
    mpirun,
    only_build,
    refusal,
    require,
    result,
)

BOARD = [64, 256, 10]
TWO = {"POCL_DEVICES": "pthread pthread", "HALOLIFE_PASS_DEPTH": "2"}


def taken(*seen, options=None, **settings):
    """The GPU of each rank, where each sees two, and the number that the job used."""
    before = [["env", f"PRETEND_GPUS={letters}"] for letters in seen]
    ranks = options or [ON_DEVICE] * len(seen)
    run = job_result(BOARD, *ranks, before=before, env=pretend(**settings) | TWO)
    assert run["digest"] == result(*BOARD)["digest"]
    return "".join(rank["device"] or "." for rank in run["per_rank"]), run["devices"]


def test_ranks_take_the_gpus_that_they_see_in_turn():
    assert taken("AB", "AB", "AB") == ("ABA", 2)
    assert taken("AB", "CD", "AB", "CD") == ("ACBD", 4)


def test_gpus_that_their_driver_does_not_tell_apart():
    assert taken("AA", "AA", "AA") == ("AAA", 2)
    assert taken("AB", "AB", nameless=1) == ("AB", 2)
    # Under cgroups, each task of Slurm sees its own as the first.
    tasks = [["env", "SLURM_GPUS_PER_TASK=1", f"SLURM_LOCALID={task}"] for task in range(2)]
    env = pretend(gpus="A", nameless=1, vendor=0x1002) | {"HALOLIFE_PASS_DEPTH": "2"}
    assert job_result(BOARD, ON_DEVICE, ON_DEVICE, before=tasks, env=env)["devices"] == 2


@pytest.mark.parametrize(
    ("visible", "ordinal", "seen"), [("1", "1", "B"), ("0,1", "1", "B"), (None, "0", "A")]
)
def test_rocm_applies_a_list_of_devices_once(visible, ordinal, seen):
    env = pretend(gpus="AB", rocm=1) | TWO | {"GPU_DEVICE_ORDINAL": ordinal}
    env |= {"ROCR_VISIBLE_DEVICES": visible} if visible else {}
    (rank,) = result("info", env=env)["placement"]
    assert "".join(device["name"] for device in rank["devices"]) == seen


def test_the_drivers_threads_get_all_cpus_of_a_bound_rank():
    cpus = len(os.sched_getaffinity(0))
    require(cpus > 1, "one CPU")
    env = pretend(threads=1) | {"OMP_PLACES": "threads", "OMP_PROC_BIND": "close"}
    assert set(halolife(*BOARD, *ON_DEVICE, env=env).stderr.splitlines()) == {f"CPUs {cpus}"}


@pytest.mark.parametrize("variant", ["release", "mpich"])
def test_a_message_leaves_while_its_rank_waits_for_the_device(variant, tmp_path):
    program = build(variant) / "tests/life/backends/opencl/progress"
    mpich = "libmpich" in execute(["ldd", program]).stdout
    execute([*(["mpirun.mpich", "-np", 2] if mpich else mpirun(2)), program], cwd=tmp_path)


def test_a_gpu_comes_before_a_cpu_device():
    assert taken("-A", "-A", "B-") == ("AAB", 2)


def test_a_named_device_and_a_rank_without_one_take_no_turn():
    options = [ON_DEVICE, ON_CPU, [*ON_DEVICE, "--device", 0]]
    assert taken("AB", "AB", "AB", options=options) == ("B.A", 2)


def test_info_lists_each_ranks_devices():
    env = pretend(gpus="-A", memory=80 * 10**9) | TWO
    for rank in result("info", ranks=2, env=env)["placement"]:
        gpu, cpu = rank["devices"]
        assert gpu == {"number": 0, "name": "A", "kind": "gpu", "memory_bytes": 80 * 10**9}
        assert (cpu["number"], cpu["kind"]) == (1, "cpu")
    assert "\n  device 0: A (gpu, 80 GB)\n" in halolife("info", env=env).stdout


def test_the_result_names_the_device_and_auto_takes_none():
    done = halolife(*BOARD, *ON_DEVICE, "--threads", 4, ranks=2)
    assert re.search(r"2 ranks x 1 thread.*opencl kernel.*\ndevices     1 x \w", done.stdout)
    assert "on a device" in done.stdout
    assert (
        done.stderr == "halolife: --threads 4 is cut down to 1 in rank 0, which drives a device\n"
    )
    run = result(*BOARD, env=pretend(gpus="A"))
    assert (run["devices"], run["device_memory_bytes"]) == (0, None)
    assert run["per_rank"][0]["device"] is None


def test_a_cpu_device_in_a_job_with_gpus_gets_a_warning():
    env = {"SLURM_GPUS_ON_NODE": "1"}
    assert "is a CPU" in halolife(*BOARD, *ON_DEVICE, env=env).stderr
    assert halolife(*BOARD, *ON_DEVICE, "--device", 0, env=env).stderr == ""


@pytest.mark.parametrize("variant", ["release", "mpich"])
def test_a_driver_is_loaded_only_when_asked_for(variant):
    def loads(*options):
        program = ["env", "-u", "HWLOC_COMPONENTS", "LD_DEBUG=files", build(variant) / "halolife"]
        return "libpocl" in execute([*program, *BOARD, *options]).stderr

    assert (loads(), loads(*ON_DEVICE)) == (False, True)
    assert "OpenCL" not in execute(["ldd", build() / "libhalolife.so"]).stdout


def test_a_machine_without_opencl():
    script = """
        mount --bind /dev/null "$(realpath "$(cc -print-file-name=libOpenCL.so.1)")"
        "$1" 9 9 1 >/dev/null
        "$1" info
        exec "$1" 9 9 1 --kernel opencl
    """
    done = in_mount_namespace(script, [build() / "halolife"], code=2)
    assert re.fullmatch(r"halolife: rank 0 on \S+ has no OpenCL driver \(.*\n", done.stderr)
    assert "has no OpenCL driver" in done.stdout


def test_a_build_without_the_headers():
    require(not only_build(), "this needs a build of its own")
    program = build("no-opencl") / "halolife"
    said = execute([program, *BOARD, *ON_DEVICE], code=2).stderr
    assert "built without OpenCL's headers" in said


def test_no_such_device(tmp_path):
    none = {"OCL_ICD_VENDORS": str(tmp_path)}
    assert "sees no OpenCL device" in refusal(*BOARD, *ON_DEVICE, env=none, ranks=2)
    assert result("info", env=none)["placement"][0]["devices"] == []
    said = job(BOARD, ON_CPU, ON_DEVICE, [*ON_DEVICE, "--device", 2], env=TWO, code=2).stderr
    assert re.fullmatch(r"halolife: rank 2 on \S+ has no device 2: it sees 2, .*\n", said)
    assert "--device needs --kernel opencl" in refusal(*BOARD, "--device", 0)
    assert "--device" in refusal(*BOARD, *ON_DEVICE, "--device", -1)


def test_a_band_that_is_too_large(tmp_path):
    board, saved = [20000, 20000, 1, *ON_DEVICE], tmp_path / "saved.pbm"
    said = refusal(*board, "--checkpoint", saved, env=pretend(memory=10**8))
    assert re.search(r"needs 1\d\d MB on device 0 .* has room for 87.5 MB;", said)
    assert "each rank that shares it" in refusal(*board, ranks=2, env=pretend(memory=10**8))
    assert not saved.exists()
    in_pieces = pretend(buffer=4 * 10**7)
    assert "in one piece; use more ranks" in refusal(*board, env=in_pieces)
    assert result(*board, ranks=2, env=in_pieces)["finished"]


def test_cpus_take_the_rows_that_a_device_has_no_room_for():
    env = pretend(memory=10**8, megahertz=10**6)
    run = job_result([20000, 20000, 16], ON_DEVICE, ON_CPU, env=env)
    assert run["device_memory_bytes"] < 87.5e6


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_kernel_that_does_not_compile(ranks):
    env = pretend(source="#error no luck\n", rank=1)
    said = refusal(*BOARD, *ON_DEVICE, env=env, ranks=ranks)
    assert re.search(
        rf"of rank {int(bool(ranks))} on \S+ can't compile the kernel: .*no luck", said
    )


def test_a_kernel_that_computes_wrong_cells_is_refused():
    env = pretend(source="#define mul_hi(a, b) 0\n")
    assert "wrong cells in a trial" in refusal(*BOARD, *ON_DEVICE, env=env)


def test_the_trial_also_begins_at_an_odd_generation():
    """The third program has those passes."""
    env = pretend(source="#define mul_hi(a, b) 0\n", spared=2)
    command = [*BOARD, *ON_DEVICE, "--rule", "B013/S24H", "--boundary", "torus"]
    assert "wrong cells in a trial" in refusal(*command, env=env)


def run_as(vendor, tmp_path, **settings):
    """The result of a right run on that vendor's device, and the source of its passes."""
    env = pretend(vendor=vendor, keep=tmp_path / "pass.cl", **settings)
    done = halolife(*BOARD, *ON_DEVICE, "--json", env=env)
    run = json.loads(done.stdout)
    assert (run["digest"], done.stderr) == (result(*BOARD)["digest"], "")
    return run, (tmp_path / "pass.cl").read_text()


def assembly(path, *target):
    """At a GPU's depth."""
    options = re.sub(r"DEPTH=\d", "DEPTH=8", path.read_text().partition("\n")[0]).split()[1:]
    return execute(["clang", *target, *options, "-O2", "-S", "-o", "-", path]).stdout


def gates_of_all_loops(source, tables):
    """There is a careful loop, a fast one and one that counts, each of 8 generations of 8 words."""
    parts = source.split("INLINE cell_pair pair_gates")
    column, pair = (len(re.findall(rf"= GATE\(.*, 0x({tables})\)", part)) for part in parts)
    return 3 * 8 * (8 * column + 4 * pair)


def test_a_driver_for_nvidia_that_lacks_its_assembly_language(tmp_path):
    run, _ = run_as(0x10DE, tmp_path, source="#ifdef PTX\n#error no PTX\n#endif\n")
    assert run["circuit"]["code"] == "opencl"


def test_each_gate_is_one_of_nvidias_instructions(tmp_path):
    """On this device, a macro takes the place of that instruction."""
    lop3 = "for (int n = gate = 0; n < 8; n++) gate |= -(table >> n & 1) & "
    lop3 += "(n & 4 ? a : ~a) & (n & 2 ? b : ~b) & (n & 1 ? c : ~c)"
    run, source = run_as(
        0x10DE, tmp_path, source=f"#ifndef __NVPTX__\n#define __asm__(...) {lop3}\n#endif\n"
    )
    assert run["circuit"]["code"] == "opencl-ptx"
    assert gates_of_all_loops(source, "..") == 3 * 8 * 8 * run["circuit"]["operations"]
    ptx = assembly(tmp_path / "pass.cl", "--target=nvptx64-nvidia-nvcl")
    assert len(re.findall(r"lop3\.b32 (%r\d+, ){4}\d+;", ptx)) == gates_of_all_loops(source, "..")


def test_each_select_is_one_of_amds_instructions(tmp_path):
    _, source = run_as(0x1002, tmp_path)
    code = assembly(tmp_path / "pass.cl", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib")
    assert gates_of_all_loops(source, "ca") > 0
    assert len(re.findall(r"ASMSTART\s+v_bfi_b32", code)) == gates_of_all_loops(source, "ca|30")


def test_intels_gpus_run_their_fewest_work_items_together(tmp_path):
    _, source = run_as(0x8086, tmp_path, gpus="A", sub_groups=1)
    assert "-DSUB_GROUP=16" in source


def test_a_device_with_no_neighbour_keeps_whole_passes_on_a_wide_board():
    assert result(2000, 4000000, 1, *ON_DEVICE, "--dry-run")["halo_depth"] % 8 == 0


def test_a_dry_run_gives_the_devices_memory_also_without_one(tmp_path):
    board = [3000, 4000, 1, *ON_DEVICE, "--boundary", "torus"]
    plan, run = result(*board, "--dry-run"), result(*board)
    assert plan["fits"]
    assert plan["device_memory_bytes"] == run["device_memory_bytes"]
    elsewhere = [10**6, 10**6, 1, *ON_DEVICE, "--dry-run", "--ranks", 8, "--nodes", 2]
    none = {"OCL_ICD_VENDORS": str(tmp_path)}
    plan = result(*elsewhere, env=none)
    assert (plan["fits"], plan["devices"], plan["threads"]) == (False, 8, 1)
    assert 2 < plan["device_memory_bytes"] * 8 / (10**12 / 8) < 2.2
    assert plan["memory_per_rank_bytes"] < 10**9
    assert re.search("fits here   no: .* sees no OpenCL", halolife(*elsewhere, env=none).stdout)
