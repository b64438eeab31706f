"""From the command line to Settings: what wasn't given, and what can't go together."""

import argparse
import dataclasses
import math
from typing import Any

from halolife_bench.errors import BenchError
from halolife_bench.sweep import simulation
from halolife_bench.sweep.options import ONLY_FOR, QUICK_REPEATS, REPEATS, STUDIES, flag
from halolife_bench.sweep.settings import Settings

PUBLISHED_CORES = 24

RIVALS = [
    ("nodes", "workers"),
    ("nodes", "cores"),
    ("nodes", "gpus"),
    ("sizes", "rows"),
    ("sizes", "cols"),
    ("input", "seed"),
    ("input", "density"),
]


def chosen(args: argparse.Namespace) -> dict[str, Any]:
    """Each option's value, or else its default if it has one."""
    given = {name: value for name, value in vars(args).items() if value}
    for name, launchers in ONLY_FOR.items():
        if name in given and args.launcher not in launchers:
            raise BenchError(f"{flag(name)} is for --launcher {' or '.join(launchers)}")
    for one, other in RIVALS:
        if one in given and other in given:
            raise BenchError(f"{flag(one)} can't go with {flag(other)}: give one of them")
    if args.study == "sync" and args.halolife and len(args.halolife[-1]) > 1:
        raise BenchError("the sync study runs one build: give each its own --label")
    found: dict[str, Any] = {"repeats": QUICK_REPEATS if args.quick else REPEATS}
    for option in STUDIES[args.study][1]:
        if default := (args.quick and option.quick) or option.default:
            found[option.name] = option.parse(default)
    return found | given | (simulation.chosen(args.study, given) if args.launcher == "smpi" else {})


def settings(values: dict[str, Any], cores_here: int) -> Settings:
    """Still without the boards, the builds and the nodes' shape, which take asking."""
    own = {f.name: values[f.name] for f in dataclasses.fields(Settings) if f.name in values}
    asked, quick = Settings(**own), "quick" in values
    found = {} if asked.nodes else _scale(asked, quick, cores_here)
    if asked.study == "delay":
        depths = [1, 4] if quick else [1, 2, 4, 8, 16]
        found["max_delay"] = [n * max(asked.halo_depth) for n in depths]
    return Settings(**found | own)


def _scale(settings: Settings, quick: bool, cores_here: int) -> dict[str, Any]:
    whole = math.lcm(*settings.threads)
    if settings.study == "size":
        return {"workers": [whole]}
    if settings.study in ("strong", "weak"):
        if simulated := simulation.default_workers(settings, quick):
            return {"workers": simulated}
        if quick:
            return {"workers": sorted({1, 2 * whole, 4 * whole})}
        every = {*range(1, max(PUBLISHED_CORES, *settings.threads) + 1), whole}
        fit = [n for n in every if all(n < t or n % t == 0 for t in settings.threads)]
        return {"workers": sorted(fit)}

    if settings.launcher == "local":
        cores = min(cores_here, 4) if quick else cores_here
    elif settings.study == "sync":
        cores = max(settings.assets)
    else:
        cores = 4 if quick else PUBLISHED_CORES
    return {"cores": [max(cores, 2) if settings.study == "delay" else cores]}
