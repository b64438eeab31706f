"""A pretend Zen 3 with mock registers, on which the real likwid runs whatever the x86-64 host.

It gives true regions, calls and times, and counters that are all 0, unless a meter is run.
"""

import os
import shutil
import sys
from pathlib import Path

from halolife_bench import machine
from harness import in_mount_namespace, require

DAEMON = "/usr/sbin/likwid-accessD"
ZEN_3 = "qemu64,family=25,model=1"
SAPPHIRE_RAPIDS = "qemu64,vendor=GenuineIntel,family=6,model=143"

# likwid's tools learn the CPU from /proc/cpuinfo, once hwloc's x86 backend is off. The daemon that
# opens the registers for them asks the cpuid instruction instead, so it runs under qemu. Left to
# see the host, it exits on a family that it doesn't know, and on Intel it refuses AMD's registers.
# /dev is covered, so no real register is near.
SCRIPT = rf"""
mkdir mock
mount -t tmpfs none mock
sed -e 's/^cpu family.*/cpu family\t: 25/' -e "s/^model\t.*/model\t\t: $MOCK_MODEL/" \
    -e 's/^vendor_id.*/vendor_id\t: AuthenticAMD/' /proc/cpuinfo >mock/cpuinfo
mount --bind mock/cpuinfo /proc/cpuinfo

mkdir -p mock/dev/shm
for name in null zero urandom; do touch mock/dev/$name; mount --bind /dev/$name mock/dev/$name; done
for cpu in $MOCK_CPUS; do mkdir -p mock/dev/cpu/$cpu; truncate -s 4G mock/dev/cpu/$cpu/msr; done
cp {DAEMON} mock/dev/daemon
mount --rbind mock/dev /dev

qemu=$(command -v qemu-x86_64)
printf '#!/bin/sh\nexec %s -cpu %s /dev/daemon\n' "$qemu" "$MOCK_CPUID" >mock/daemon
chmod +x mock/daemon
mount --bind mock/daemon {DAEMON}

for cpu in $MOCK_OWN_CORES; do
    echo $cpu >mock/list$cpu
    printf %x $((1 << cpu % 32)) >mock/mask$cpu
    for ((word = 0; word < cpu / 32; word++)); do printf ,00000000 >>mock/mask$cpu; done
    for file in /sys/devices/system/cpu/cpu$cpu/topology/*; do
        case $file in
        */core_id | */core_cpus_list | */thread_siblings_list) mount --bind mock/list$cpu $file ;;
        */core_cpus | */thread_siblings) mount --bind mock/mask$cpu $file ;;
        esac
    done
done
HWLOC_COMPONENTS=-x86 LIKWID_FORCE=1 exec "$@"
"""

# Runs a command, and meanwhile adds a joule to the package's meter at each tick of that wattage.
# A register's number is its place in the file, so neighbours overlap: the byte at 0x29A gives the
# unit of 2^-16 J, and the core's meter reads 256 times the package's.
METER = """
import glob, os, subprocess, sys, time
watts, *command = sys.argv[1:]
files = [os.open(name, os.O_WRONLY) for name in glob.glob("/dev/cpu/*/msr")]
began, process = time.monotonic(), None
while not process or process.poll() is None:
    joules = int(int(watts) * (time.monotonic() - began))
    for file in files:
        os.pwrite(file, bytes([16, 0, 0]) + (joules % 65536).to_bytes(2, "little"), 0xC001029A)
    process = process or subprocess.Popen(command)
    time.sleep(1 / int(watts))
sys.exit(process.returncode)
"""


def metered(command, watts=200):
    """The command for on_mock, with a package that draws this power."""
    return [sys.executable, "-c", METER, watts, *command]


def settings(*, model=1, registers=True, cpuid=ZEN_3):
    """The environment that SCRIPT needs. Family 25, model 1 is a Zen 3, which likwid knows."""
    require(os.uname().machine == "x86_64", "not an x86-64 machine")
    require(len(os.sched_getaffinity(0)) > 1, "needs two CPUs")
    require(Path(DAEMON).exists() and shutil.which("qemu-x86_64"), "needs likwid and qemu-user")
    require(os.geteuid() == 0, "likwid's access daemon needs root")
    cpus = range(os.sysconf("SC_NPROCESSORS_CONF")) if registers else []
    # A small virtual machine's two CPUs are often the hardware threads of one core.
    own_cores = os.sched_getaffinity(0) if len(machine.cores()) == 1 else []
    return {
        "MOCK_MODEL": str(model),
        "MOCK_CPUID": cpuid,
        "MOCK_CPUS": " ".join(map(str, cpus)),
        "MOCK_OWN_CORES": " ".join(map(str, own_cores)),
    }


def on_mock(directory, command, *, env=None, **cpu):
    return in_mount_namespace(SCRIPT, command, env=settings(**cpu) | (env or {}), cwd=directory)
