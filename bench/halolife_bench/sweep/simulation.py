"""The options of a sweep on a simulated cluster, and their defaults."""

import argparse
from pathlib import Path
from typing import Any

from halolife_bench.errors import BenchError
from halolife_bench.launch import platforms, upsets
from halolife_bench.sweep.settings import Settings
from halolife_bench.values import line, several

OPTIONS = ["platform", "timing", "calibration", "jitter", "slow_ranks"]  # for this launcher only
DELAY_JITTER = "0.02:5"
MOST_DEFAULT_WORKERS = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("--launcher smpi").add_argument
    add(
        "--platform", type=line, metavar="CLUSTER",
        help=f"ethernet (the default), fabric, a SimGrid file, or such as {platforms.EXAMPLE}",
    )  # fmt: skip
    add(
        "--timing", choices=["modelled", "measured"],
        help="of the computing (default: modelled, which repeats exactly, and so runs once)",
    )  # fmt: skip
    add("--calibration", type=Path, metavar="FILE", help="take the costs of another sweep")
    add(
        "--jitter", type=several(upsets.jitter), metavar="LIST",
        help=f"SHARE:FACTOR of the sweeps that take longer, or none (in delay: {DELAY_JITTER})",
    )  # fmt: skip
    add(
        "--slow-ranks", type=upsets.slow_ranks, action="append", metavar="RANK:SPEED,...",
        help="such as 5:0.5, or none; may repeat, for another variant",
    )  # fmt: skip


def chosen(study: str, given: dict[str, Any]) -> dict[str, Any]:
    """The values that take the place of the usual defaults, and of what was given."""
    if "noise" in given or "pause" in given:
        raise BenchError("SimGrid can't pause a rank: give --jitter, and not --noise or --pause")
    timing = given.get("timing", "modelled")
    if timing == "measured" and "calibration" in given:
        raise BenchError("--calibration is for --timing modelled")
    if timing == "modelled" and study == "size":
        raise BenchError("the model knows nothing of caches: size needs --timing measured")
    jitter = given.get("jitter", [DELAY_JITTER] if study == "delay" else [])
    cluster = given.get("platform", "ethernet")
    found = {
        "cluster": cluster,
        "platform": platforms.load(cluster).name,
        "timing": timing,
        "calibration": str(given.get("calibration", "")),
        "jitter": jitter,
        "noise": [],
        "pause": 0,
    }
    if timing == "modelled" and not any(jitter) and "repeats" not in given:
        found["repeats"] = 1
    return found


def default_workers(settings: Settings, quick: bool) -> list[int]:
    """Empty for those of a real machine, which are the published study's."""
    if settings.cluster in ("", "ethernet"):
        return []
    most = min(platforms.load(settings.cluster).cores, MOST_DEFAULT_WORKERS)
    steps = [1, 4, 64] if quick else [2**power for power in range(most.bit_length() + 1)]
    return sorted({min(step, most) for step in steps})


def cores_per_node(settings: Settings) -> int:
    platform = platforms.load(settings.cluster)
    if settings.cores_per_node > platform.node_cores:
        raise BenchError(f"the nodes of {platform.name} have {platform.node_cores} cores")
    return settings.cores_per_node or platform.node_cores
