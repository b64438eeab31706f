"""The options of halolife-bench sweep, and their defaults."""

import argparse
import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from halolife_bench import program, values
from halolife_bench.errors import BenchError
from halolife_bench.launch import smpi
from halolife_bench.sweep.settings import Settings
from halolife_bench.values import count, counts, line, one_count, several, time

PUBLISHED_CORES = 24
REPEATS, QUICK_REPEATS = 5, 2


@dataclasses.dataclass(frozen=True)
class Option:
    name: str
    parse: Callable[[str], object]
    metavar: str
    help: str
    default: str = ""
    quick: str = ""  # the default with --quick, if that differs


ROWS = Option("rows", count, "N", "of the board", "12800", "2048")
COLS = Option("cols", count, "N", "of the board", "12800", "2048")
GENERATIONS = Option("generations", count, "N", "of each run", "100")
KERNEL = Option("kernel", line, "NAME", "as for halolife run")
CORES = Option("cores", count, "N", "to use (default: all here; 24 under slurm and smpi)")
SCALING = [
    GENERATIONS,
    Option("workers", counts, "LIST", "such as 1-4,8 (default: 1-24; fabric: 1,2,4,...,1024)"),
    Option("threads", count, "N", "workers in each rank", "1"),
    Option("halo_depth", one_count, "K", "as for halolife run"),
    Option("max_delay", one_count, "G", "as for halolife run"),
    KERNEL,
]

STUDIES = {
    "strong": ("one board on more and more workers", [ROWS, COLS, *SCALING]),
    "weak": (
        "a board that grows with the workers",
        [
            Option("rows", count, "N", "for each worker", "1000", "500"),
            Option("cols", count, "N", "of the board", "24000", "4096"),
            *SCALING,
        ],
    ),
    "hybrid": (
        "ranks x threads on a fixed number of cores, and the halo depth",
        [
            *(ROWS, COLS, GENERATIONS, CORES, KERNEL),
            Option("halo_depth", counts, "LIST", "to try", "1,2,4,8,16,32,64", "1,8"),
        ],
    ),
    "sync": (
        "lag and elapsed time against max delay, assets, step and cores",
        [
            Option("assets", counts, "LIST", "to try", "1,2,4,8,10", "1,2,4"),
            Option(
                "max_delay", several(time), "LIST", "to try", "10ms,20ms,40ms,80ms,100ms",
                "10ms,100ms",
            ),
            Option(
                "work", several(values.work), "LIST", "kinds to try, each as for halolife sync",
                "busy:exp:150us,sleep:exp:200us",
            ),
            Option("step", time, "T", "of all assets", "10ms"),
            Option(
                "steps", several(time), "LIST", "to try with one asset and the largest max delay",
                "1ms,2ms,3ms,7ms,10ms", "3ms,10ms",
            ),
            Option("duration", time, "T", "simulated time of each run", "10s", "1s"),
            Option("cores", count, "N", "to use (default: all here; one per asset under slurm)"),
        ],
    ),
    "delay": (
        "Life's run time against max delay, with and without a noisy worker",
        [
            *(ROWS, COLS, CORES, KERNEL),
            Option("generations", count, "N", "of each run", "1000", "400"),
            Option("halo_depth", one_count, "K", "of all runs", "8"),
            Option("max_delay", counts, "LIST", "to try (default: 1, 2, 4, 8 and 16 halo depths)"),
            Option("noise", values.share, "SHARE", "of the time that a worker is paused", "0.3"),
            Option("pause", time, "T", "length of one pause", "1ms"),
        ],
    ),
}  # fmt: skip

# The launchers that each option is for.
ONLY_FOR = {
    "mpirun": ["local"],
    "mpi": ["local", "slurm"],
    "platform": ["smpi"],
    **{
        name: ["slurm"]
        for name in ("partition", "account", "modules", "time", "shared", "sbatch", "wait")
    },
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    studies = parser.add_subparsers(dest="study", metavar="STUDY", required=True)
    for name, (summary, options) in STUDIES.items():
        study = studies.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        _add_common(study)
        group = study.add_argument_group("the study")
        for option in options:
            group.add_argument(
                flag(option.name),
                type=option.parse,
                metavar=option.metavar,
                help=option.help + (f" (default: {option.default})" if option.default else ""),
            )
        _add_launchers(study)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _add_common(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="which sweeps may share")
    add("--launcher", choices=["local", "slurm", "smpi"], default="local", help="default: local")
    add("--repeats", type=count, metavar="N", help=f"runs of each point (default: {REPEATS})")
    add("--quick", action="store_true", help="small defaults, for a sweep that takes seconds")
    add("--label", type=line, metavar="TEXT", help="tells this sweep from others of its kind")
    add("--timeout", type=time, metavar="T", help="after which a run has failed, such as 600s")
    add("--dry-run", action="store_true", help="only print the commands or the job scripts")
    program.add_argument(parser)


def _add_launchers(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("--launcher local").add_argument
    add("--mpirun", metavar="PROGRAM", help="default: that of halolife's MPI; srun in a Slurm job")
    add = parser.add_argument_group("--launcher slurm").add_argument
    add("--partition", type=line, metavar="NAME", help="as for sbatch")
    add("--account", type=line, metavar="NAME", help="as for sbatch")
    add(
        "--modules", "--module", type=lambda text: line(text).replace(",", " ").split(),
        action="extend", metavar="LIST", help="that each job loads",
    )  # fmt: skip
    add("--time", type=line, metavar="LIMIT", help="of each job, as for sbatch (default: 30)")
    add("--shared", action="store_true", help="don't ask for whole nodes")
    add("--sbatch", type=line, action="append", metavar="OPTION", help="as in --sbatch=--qos=short")
    add(
        "--mpi", type=line, metavar="TYPE", help="for srun (default: $SLURM_MPI_TYPE, pmix or pmi2)"
    )
    add("--wait", action="store_true", help="show progress until the report is built")
    add = parser.add_argument_group("--launcher smpi").add_argument
    add("--platform", choices=list(smpi.PLATFORMS), help="the cluster (default: ethernet)")


def resolve(args: argparse.Namespace, cores_here: int) -> Settings:
    for name, launchers in ONLY_FOR.items():
        if getattr(args, name) and args.launcher not in launchers:
            raise BenchError(f"{flag(name)} is for --launcher {' or '.join(launchers)}")
    chosen: dict[str, Any] = {"repeats": QUICK_REPEATS if args.quick else REPEATS}
    for option in STUDIES[args.study][1]:
        if default := (args.quick and option.quick) or option.default:
            chosen[option.name] = option.parse(default)
    if args.launcher == "smpi":
        chosen["platform"] = "ethernet"
    for field in dataclasses.fields(Settings):
        if given := getattr(args, field.name, None):
            chosen[field.name] = given
    dependent = _dependent_defaults(Settings(**chosen), args.quick, cores_here)
    return Settings(**dependent | chosen)


def _dependent_defaults(settings: Settings, quick: bool, cores_here: int) -> dict[str, Any]:
    if settings.study in ("strong", "weak"):
        threads = settings.threads
        if settings.platform == "fabric":
            return {"workers": [1, 4, 64] if quick else [2**power for power in range(11)]}
        if quick:
            return {"workers": sorted({1, 2 * threads, 4 * threads})}
        every = range(1, max(PUBLISHED_CORES, threads) + 1)
        return {"workers": [n for n in every if n < threads or n % threads == 0]}

    if settings.launcher == "local":
        cores = min(cores_here, 4) if quick else cores_here
    elif settings.study == "sync":
        cores = max(settings.assets)
    else:
        cores = 4 if quick else PUBLISHED_CORES
    if settings.study != "delay":
        return {"cores": cores}
    depths = [1, 4] if quick else [1, 2, 4, 8, 16]
    return {"cores": max(cores, 2), "max_delay": [n * settings.halo_depth[0] for n in depths]}
