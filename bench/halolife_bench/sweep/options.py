"""The options that a sweep of any study has, and the settings that a command line comes to."""

import argparse
import dataclasses
from pathlib import Path
from typing import Any

from halolife_bench import catalog, values
from halolife_bench.catalog import OF_COMMANDS, STUDIES
from halolife_bench.errors import BenchError
from halolife_bench.records import SIZE
from halolife_bench.settings import LAUNCHERS, Settings
from halolife_bench.study import AnyStudy, flag
from halolife_bench.sweep import simulation
from halolife_bench.values import count, line, time

REPEATS, QUICK_REPEATS = 5, 2

# The launchers that each option is for.
ONLY_FOR = {
    "mpirun": ["local"],
    "mpi": ["local", "slurm"],
    **{name: ["smpi"] for name in ("platform", "timing", "calibration", "jitter", "slow_ranks")},
    **{name: ["slurm"] for name in ("gpu_sbatch", "partition", "account", "modules", "time")},
    **{name: ["slurm"] for name in ("shared", "sbatch", "wait")},
}

QUICK_CORES = 4

# The pairs of options that can't go together.
RIVALS = [
    ("nodes", "workers"),
    ("nodes", "cores"),
    ("nodes", "gpus"),
    ("sizes", "rows"),
    ("sizes", "cols"),
    ("input", "seed"),
    ("input", "density"),
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    studies = parser.add_subparsers(dest="study", metavar="STUDY", required=True)
    for name, study in STUDIES.items():
        its = studies.add_parser(
            name, help=study.summary, description=study.summary, allow_abbrev=False
        )
        _add_common(its)
        about = "A LIST is one value, or several with commas. Every combination is run."
        study.add_options(its.add_argument_group("the study", about).add_argument)
        if name in OF_COMMANDS:
            _add_command(its, study, OF_COMMANDS[name])
        _add_launchers(its)
        simulation.add_arguments(its, study)


def _add_common(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="which sweeps may share")
    add("--launcher", choices=LAUNCHERS, default="local", help="default: local")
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


def _add_command(parser: argparse.ArgumentParser, of_life: AnyStudy, study: AnyStudy) -> None:
    shared = [option.name for option in study.options if option.name in _names(of_life)]
    about = f"Of the study's options, it takes {', '.join(map(flag, shared))}."
    # Which kind of program the sizes are for is known only when all options have been read.
    parser._option_string_actions["--sizes"].type = lambda text: [text]
    add = parser.add_argument_group("your own program", about).add_argument
    for option in study.options:
        if option.name not in shared:
            option.add_to(add)


def _names(study: AnyStudy) -> set[str]:
    return {option.name for option in study.options}


def _add_launchers(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("--launcher local").add_argument
    add(
        "--mpirun",
        metavar="PROGRAM",
        help="default: that of the program's MPI; srun in a Slurm job",
    )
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
    plugin = "for srun (default: $SLURM_MPI_TYPE, or the site's if it works)"
    add("--mpi", type=line, metavar="TYPE", help=plugin)
    add("--wait", action="store_true", help="show progress until the report is built")


def chosen(args: argparse.Namespace) -> dict[str, Any]:
    """Each option's value, or else its default if it has one."""
    given = {name: value for name, value in vars(args).items() if value}
    for name, launchers in ONLY_FOR.items():
        if name in given and args.launcher not in launchers:
            raise BenchError(f"{flag(name)} is for --launcher {' or '.join(launchers)}")
    for one, other in RIVALS:
        if one in given and other in given:
            raise BenchError(f"{flag(one)} can't go with {flag(other)}: give one of them")
    study = catalog.find(args.study, "command" in given)
    if args.study in OF_COMMANDS:
        given = _for_program(study, given)
    if reason := study.refusal(given):
        raise BenchError(reason)
    found: dict[str, Any] = {"repeats": QUICK_REPEATS if args.quick else REPEATS}
    for option in study.options:
        if default := (args.quick and option.quick) or option.default:
            found[option.name] = option.parse(default)
    return found | given | (simulation.chosen(study, given) if args.launcher == "smpi" else {})


def _for_program(study: AnyStudy, given: dict[str, Any]) -> dict[str, Any]:
    """Refuses the options of the other kind of program, and parses --sizes for this kind."""
    others = _names(catalog.find(study.name, not study.runs_command)) - _names(study)
    for name in sorted(given.keys() & (others | {"halolife"} if study.runs_command else others)):
        whose = "halolife, and can't go with --command" if study.runs_command else "--command"
        raise BenchError(f"{flag(name)} is for {whose}")
    if study.runs_command and "options" in given:
        raise BenchError(f"{given['options'][0]!r}: give the whole --command in one pair of quotes")
    if "sizes" in given:
        (option,) = (option for option in study.options if option.name == "sizes")
        try:
            given = given | {"sizes": option.parse(given["sizes"][0])}
        except argparse.ArgumentTypeError as error:
            raise BenchError(f"argument --sizes: {error}") from None
    if study.runs_command:
        return given | {"directory": str(Path.cwd()), SIZE: given.get("sizes", [])}
    return given


def to_settings(values: dict[str, Any], cores_here: int) -> Settings:
    """The result still lacks what halolife and Slurm must tell: boards, builds and node sizes."""
    own = {f.name: values[f.name] for f in dataclasses.fields(Settings) if f.name in values}
    asked, quick = Settings(**own), "quick" in values
    cores = min(cores_here, QUICK_CORES) if quick else cores_here
    found = catalog.of(asked).defaults(asked, quick, cores)
    replaced = {other for one, other in RIVALS if one in own}
    return Settings(**{name: v for name, v in found.items() if name not in replaced} | own)
