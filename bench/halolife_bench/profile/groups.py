"""Which of likwid's groups a profile reads: those that the user names, or the usual ones."""

import difflib
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from halolife_bench import machine, program
from halolife_bench.errors import BenchError
from halolife_bench.profile import names


@dataclass(frozen=True)
class Plan:
    named: list[str]  # by the user, whether or not they can be read
    groups: list[str] = field(default_factory=list)  # to read
    spare: list[str] = field(default_factory=list)  # to read if none of those counts cycles
    levels: dict[str, list[str]] = field(default_factory=dict)  # the groups of each level's traffic
    problems: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # a note on traffic that wasn't asked for

    @property
    def wanted_levels(self) -> list[str]:
        return list(self.levels if self.named else names.LEVELS)


def plan(halolife: Path, asked: list[str]) -> Plan:
    """A machine that can't count is a problem to note, and only a wrong name is an error."""
    unchecked = [name.upper() for name in asked]
    if not shutil.which("likwid-perfctr"):
        return Plan(unchecked, problems=["likwid-perfctr is not on PATH"])
    if not program.info(halolife)["likwid"]:
        return Plan(unchecked, problems=["halolife has no markers: build it with -Dlikwid=enabled"])
    try:
        offered = names.offered(program.output(["likwid-perfctr", "-a"]))
    except program.CommandError as error:
        return Plan(unchecked, problems=[f"likwid-perfctr -a failed: {error}"])
    found = choose(offered, asked) if offered else Plan(unchecked)
    if found.groups or found.spare or found.problems:
        return found
    return Plan(unchecked, problems=[f"likwid has no event groups for this {machine.cpu_name()}"])


def choose(offered: set[str], asked: list[str]) -> Plan:
    if not asked:
        levels = names.choose_groups(offered)
        spare = [group for group in names.CYCLE_GROUPS if group in offered][:1]
        return Plan([], [group for level in levels.values() for group in level], spare, levels)
    # To ask for joules on a CPU without a meter is no mistake.
    known = offered | {names.ENERGY_GROUP}
    spelled = {group.upper(): group for group in known} | {group: group for group in known}
    named = list(dict.fromkeys(spelled.get(n) or spelled.get(n.upper(), n) for n in asked))
    if wrong := [name for name in named if name not in known]:
        nearest = difflib.get_close_matches(wrong[0].upper(), offered)
        hint = f"; did you mean {' or '.join(sorted(nearest))}?" if nearest else "."
        raise BenchError(
            f"--group {wrong[0]}: likwid has no such group for this CPU{hint} "
            f"It has {', '.join(sorted(offered))}"
        )
    groups = [name for name in named if name in offered]
    problems = [f"likwid has no group {name} for this CPU" for name in named if name not in groups]
    levels = names.choose_groups(set(groups))
    others = {k: v for k, v in names.choose_groups(offered).items() if k not in levels}
    lacking = ",".join(group for level in others.values() for group in level if group not in groups)
    left_out = [f"for {', '.join(others)} traffic, add {lacking} to --group"] if others else []
    return Plan(named, groups, [], levels, problems, left_out)
