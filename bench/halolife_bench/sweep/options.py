"""The options of halolife-bench sweep."""

import argparse
import dataclasses
from collections.abc import Callable
from pathlib import Path

from halolife_bench import values
from halolife_bench.sweep import simulation
from halolife_bench.values import count, counts, counts_or_auto, line, one_of, several, time

REPEATS, QUICK_REPEATS = 5, 2
AS_FOR_RUN = "as for halolife run"


@dataclasses.dataclass(frozen=True)
class Option:
    """It fills the field of Settings with its name, or else is one of the workload's."""

    name: str
    parse: Callable[[str], object]
    metavar: str
    help: str
    default: str = ""
    quick: str = ""  # the default with --quick, if that differs


START = [
    Option("rule", values.rules, "LIST", AS_FOR_RUN),
    Option("boundary", several(one_of("dead", "torus")), "LIST", "dead or torus"),
    Option("seed", values.seeds, "LIST", AS_FOR_RUN),
    Option("density", several(values.density), "LIST", AS_FOR_RUN),
    Option("input", values.paths, "LIST", "files, which may bring their own rule and size"),
]
SIZES = Option("sizes", several(values.size), "LIST", "for --rows and --cols, as 4096,1000x8000")
BOARD = [
    Option("rows", counts, "LIST", "of the board", "12800", "2048"),
    Option("cols", counts, "LIST", "of the board", "12800", "2048"),
    SIZES,
]
GENERATIONS = Option("generations", counts, "LIST", "of each run", "100")
NODES = [
    Option("nodes", counts, "LIST", "whole nodes instead, with a worker on each core or GPU"),
    Option("cores_per_node", count, "N", "to use (default: all, where Slurm can tell)"),
]
CORES = Option("cores", counts, "LIST", "to use (default: all here; 24 under slurm and smpi)")
WORKERS = Option("workers", counts, "LIST", "such as 1-4,8 (default: 1-24; fabric: 1,2,4,...,1024)")
KERNEL = Option("kernel", several(line), "LIST", AS_FOR_RUN)
BALANCE = Option("balance", several(one_of("on", "off")), "LIST", "on or off")
ENGINE = [
    Option("threads", values.thread_counts, "LIST", "workers in each rank", "1"),
    Option("halo_depth", counts_or_auto, "LIST", f"{AS_FOR_RUN}, or auto"),
    Option("max_delay", counts_or_auto, "LIST", f"{AS_FOR_RUN}, or auto"),
    Option("kernel", several(line), "LIST", f"{AS_FOR_RUN}; with opencl, a worker is a GPU"),
    BALANCE,
    Option("gpus", counts, "LIST", "for opencl (default: --workers, or 1,2,4,... as there are)"),
    Option("gpus_per_node", count, "N", "to use (default: all, where Slurm can tell)"),
]

STUDIES = {
    "strong": (
        "one board on more and more workers",
        [*BOARD, GENERATIONS, *START, WORKERS, *NODES, *ENGINE],
    ),
    "weak": (
        "a board that grows with the workers",
        [
            Option("rows", counts, "LIST", "for each worker", "1000", "500"),
            Option("cols", counts, "LIST", "of the board", "24000", "4096"),
            *(SIZES, GENERATIONS, *START, WORKERS, *NODES, *ENGINE),
        ],
    ),
    "size": (
        "the rate against the board's size, from the first cache to main memory",
        [
            Option(
                "sizes", several(values.size), "LIST", "sides, or ROWSxCOLS",
                "256,512,1024,2048,4096,8192,16384,32768", "256,1024,4096",
            ),
            Option(
                "updates", values.large_count, "N", "of cells in each run, which sets its "
                "generations", "1e11", "1e9",
            ),
            *START,
            Option("workers", counts, "LIST", "to use (default: one rank's threads)"),
            *NODES, *ENGINE,
        ],
    ),
    "hybrid": (
        "ranks x threads on a fixed number of cores, and the halo depth",
        [
            *(*BOARD, GENERATIONS, *START, CORES, *NODES, KERNEL, BALANCE),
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
            Option(
                "cores", values.one_count, "N",
                "to use (default: all here; one per asset under slurm)",
            ),
        ],
    ),
    "delay": (
        "Life's run time against max delay, with and without a noisy worker",
        [
            *BOARD,
            dataclasses.replace(GENERATIONS, default="1000", quick="400"),
            *(*START, CORES, *NODES, KERNEL),
            dataclasses.replace(BALANCE, default="off"),  # so that it measures the clock alone
            Option("halo_depth", counts, "LIST", AS_FOR_RUN, "8"),
            Option("max_delay", counts, "LIST", "to try (default: 1, 2, 4, 8 and 16 halo depths)"),
            Option("noise", several(values.share), "LIST", "shares of the time in pauses", "0.3"),
            Option("pause", time, "T", "length of one pause", "1ms"),
        ],
    ),
}  # fmt: skip

# The launchers that each option is for.
ONLY_FOR = {
    "mpirun": ["local"],
    "mpi": ["local", "slurm"],
    **{name: ["smpi"] for name in simulation.OPTIONS},
    "gpu_sbatch": ["slurm"],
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
        about = "A LIST is one value, or several with commas. Every combination is run."
        group = study.add_argument_group("the study", about)
        for option in options:
            group.add_argument(
                flag(option.name),
                type=option.parse,
                metavar=option.metavar,
                help=option.help + (f" (default: {option.default})" if option.default else ""),
            )
        if name != "sync":
            further = "further options for halolife run, such as -- --verify"
            group.add_argument("options", nargs="*", type=line, metavar="-- OPTION", help=further)
        _add_launchers(study)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _add_common(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="which sweeps may share")
    add("--launcher", choices=["local", "slurm", "smpi"], default="local", help="default: local")
    add("--repeats", type=count, metavar="N", help=f"runs of each point (default: {REPEATS})")
    add(
        "--warmup", type=values.count_from_0, nargs="?", const=1, metavar="N",
        help="runs of each point that come first and aren't kept (default: 0; alone: 1)",
    )  # fmt: skip
    add("--quick", action="store_true", help="small defaults, for a sweep that takes seconds")
    add("--label", type=line, metavar="TEXT", help="tells this sweep from others of its kind")
    add("--timeout", type=time, metavar="T", help="after which a run has failed, such as 600s")
    add("--dry-run", action="store_true", help="only print the commands or scripts, and the cost")
    add(
        "--halolife", type=values.paths, action="append", metavar="LIST",
        help="the builds to run (default: the one on PATH)",
    )  # fmt: skip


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
        "--gpu-sbatch", type=line, action="append", metavar="OPTION",
        help="the same for the jobs with GPUs alone, as in --gpu-sbatch=--partition=gpu",
    )  # fmt: skip
    add(
        "--mpi",
        type=line,
        metavar="TYPE",
        help="for srun (default: $SLURM_MPI_TYPE, or the site's if it works)",
    )
    add("--wait", action="store_true", help="show progress until the report is built")
    simulation.add_arguments(parser)
