"""halolife-bench screen: names the slow and the faulty cores of this node, or of Slurm's nodes."""

import argparse
import math
import re
import signal
import tempfile
from pathlib import Path

from halolife_bench import program, values
from halolife_bench.errors import BenchError, notify
from halolife_bench.screen import cluster, node, output, stages
from halolife_bench.values import line

SPARE_MINUTES = 3  # in the job's time limit, for a busy Slurm and for silent nodes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="each screen adds DIR/screen-N")
    add(
        "--launcher", choices=["local", "slurm"], default="local",
        help="local, the default: this node, or those of the surrounding job; slurm: a new job",
    )  # fmt: skip
    add(
        "--nodelist", type=_nodelist, metavar="NODES",
        help="such as node[01-16] (default: the job's, or the partition's idle nodes)",
    )  # fmt: skip
    add(
        "--max-slowdown", type=values.percentage, default="10%", metavar="P%",
        help="a core is fine if shown to be less slow than this, and slow if shown to be more "
        "than half of this (default: 10%%)",
    )  # fmt: skip
    add(
        "--max-time", type=values.time, default="55s", metavar="T",
        help="it ends sooner when the answer is clear (default: 55s)",
    )  # fmt: skip
    program.add_argument(parser)
    add = parser.add_argument_group("--launcher slurm").add_argument
    add("--partition", type=line, metavar="NAME", help="as for sbatch")
    add("--account", type=line, metavar="NAME", help="as for sbatch")
    add(
        "--salloc", type=_option, action="append", metavar="OPTION", help="as in --salloc=--qos=low"
    )
    parser.epilog = (
        "The exit code is 0 if all cores are fine; 1 if there are nodes to exclude; 2 for bad "
        "input, or if the screen couldn't run; and 3 if it can't tell."
    )


def run(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the runs are ended too
    _check(args)
    halolife, seconds = program.find(args.halolife), args.max_time / 1e6
    args.out.mkdir(parents=True, exist_ok=True)
    try:
        tempfile.TemporaryFile(dir=args.out).close()
    except OSError as error:
        raise BenchError(f"--out {args.out}: {error.strerror}") from None
    if args.launcher == "slurm":
        _start_job(args, halolife)
    stage: stages.Stage = (
        cluster.Nodes(halolife, cluster.job_nodes(args.nodelist)).stage
        if cluster.in_job()
        else lambda length: (node.measure(halolife, length), {})
    )
    screen = stages.run(stage, args.max_slowdown, seconds)
    try:
        notify(f"the tables are in {output.store(args.out, screen)}")
    finally:  # a full disk doesn't cost the answer
        print(*output.lines(screen), sep="\n", flush=True)
    if screen.excluded:
        return 1
    return 0 if all(finding.verdict == "fine" for finding in screen.findings) else 3


def _check(args: argparse.Namespace) -> None:
    if not args.max_slowdown:
        raise BenchError("--max-slowdown must be above 0%")
    if args.launcher == "slurm":
        return
    for name in "partition", "account", "salloc":
        if getattr(args, name):
            raise BenchError(f"--{name} is for --launcher slurm")
    if args.nodelist and not cluster.in_job():
        raise BenchError("--nodelist is for --launcher slurm, or for a screen inside a job")


def _start_job(args: argparse.Namespace, halolife: Path) -> None:
    options = [f"--time={math.ceil(args.max_time / 60e6) + SPARE_MINUTES}"]
    options += [
        f"--{name}={vars(args)[name]}" for name in ("partition", "account") if vars(args)[name]
    ]
    arguments = [f"--out={args.out.absolute()}", f"--halolife={halolife}"]
    arguments += [f"--max-slowdown={100 * args.max_slowdown:.6f}%", f"--max-time={args.max_time}us"]
    nodes = cluster.partition_nodes(args.partition, args.nodelist)
    cluster.screen_in_new_job(nodes, options + (args.salloc or []), arguments)


def _nodelist(text: str) -> str:
    """Names may also be parted by spaces or lines, as `scontrol show hostnames` prints them."""
    found = re.sub(r"[\s,]+", ",", text).strip(",")
    if not re.fullmatch(r"[\w\[][\w.,\[\]-]*", found, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of nodes, such as node[01-16]")
    return found


def _option(text: str) -> str:
    """salloc would take any other word for the command to run."""
    if not line(text).startswith("-"):
        raise argparse.ArgumentTypeError(f"{text!r} is not an option, such as --qos=low")
    return line(text)
