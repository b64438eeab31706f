"""A screen's findings, as lines to print and as the tables of DIR/screen-N."""

import contextlib
import itertools
from pathlib import Path

from halolife_bench import spreadsheet
from halolife_bench.content import counted, grouped
from halolife_bench.screen.slowdowns import Slowdown
from halolife_bench.screen.stages import Finding, Screen
from halolife_bench.spreadsheet import Value

COLUMNS = ["node", "cpu", "verdict", "slowdown", "slowdown_low", "slowdown_high", "detail", "kind"]


def lines(screen: Screen) -> list[str]:
    nodes = grouped(screen.findings, lambda finding: finding.core.node)
    size = f"{counted(len(screen.findings), 'core')} of {counted(len(nodes), 'node')}"
    found = [f"Screened {size} in {screen.seconds:.0f} s."]
    found += [f"{node}: silent: {cause}" for node, cause in screen.silent.items()]
    for node, findings in nodes.items():
        found += _of_node(node, findings)
    kinds = grouped(screen.findings, lambda finding: finding.core.kind).values()
    lone = {like[0].core.node for like in kinds if len({f.core.node for f in like}) == 1}
    if lone:
        names = ", ".join(sorted(lone))
        found.append(f"No other node is like {names}, so slowness of the whole node wouldn't show.")
    return found + _conclusion(screen)


def _of_node(node: str, findings: list[Finding]) -> list[str]:
    found, total = [], findings[0].core.node_cores
    if len(findings) < total:
        found.append(f"{node}: only {len(findings)} of its {total} cores were ours to screen")
    for verdict, alike in grouped(findings, lambda finding: finding.verdict).items():
        whole = len(alike) == len(findings) > 1
        if verdict in ("undecided", "alone") or (whole and verdict != "fine"):
            cpus = f"all {len(alike)} cores" if whole else f"cpu {_ranges(alike)}"
            found.append(f"{node} {cpus}: {verdict}: {_evidence(alike)}")
        elif verdict != "fine":
            found += [f"{node} cpu {f.core.cpu}: {verdict}: {_evidence([f])}" for f in alike]
    return found


def _ranges(findings: list[Finding]) -> str:
    """The CPUs, as in 0-3,8."""
    runs = grouped(enumerate(f.core.cpu for f in findings), lambda pair: pair[1] - pair[0]).values()
    return ",".join(f"{run[0][1]}" + f"-{run[-1][1]}" * (len(run) > 1) for run in runs)


def _evidence(findings: list[Finding]) -> str:
    if not (known := [finding.slowdown for finding in findings if finding.slowdown]):
        return findings[0].core.detail or "no sound core of this kind to compare its speed with"
    mean = sum(each.estimate for each in known) / len(known)
    low, high = min(each.low for each in known), max(each.high for each in known)
    return f"{mean:+.1%} time beside like cores (between {low:+.1%} and {high:+.1%})"


def _conclusion(screen: Screen) -> list[str]:
    found, limit = [], f"{100 * screen.limit:g}%"
    if noisy := sum(finding.verdict == "undecided" for finding in screen.findings):
        found.append(
            f"The noise is too large to tell whether {counted(noisy, 'core')} "
            f"{'is' if noisy == 1 else 'are'} {limit} slower. "
            "Screen idle nodes, or give a longer --max-time."
        )
    if screen.excluded:
        found.append(f"--exclude={','.join(screen.excluded)}")
    elif all(finding.verdict == "fine" for finding in screen.findings):
        found.append(f"All fine: every digest is right, and no core is {limit} slower.")
    else:
        found.append("Every digest is right.")
    return found


def store(out: Path, screen: Screen) -> Path:
    """Writes into a new directory, since the prologs of many nodes may share `out`."""
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):
            (directory := out / f"screen-{number}").mkdir()
            break
    unknown = [None] * len(Slowdown._fields)
    rows: list[list[Value]] = [
        [node, None, "silent", *unknown, cause, ""] for node, cause in screen.silent.items()
    ]
    for finding in screen.findings:
        core = finding.core
        numbers = [round(value, 4) for value in finding.slowdown] if finding.slowdown else unknown
        rows.append([core.node, core.cpu, finding.verdict, *numbers, core.detail, core.kind])
    spreadsheet.write(directory / "cores.csv", COLUMNS, rows)
    cores = [finding.core for finding in screen.findings]
    rounds = range(1, 1 + max((len(core.seconds) for core in cores), default=0))
    spreadsheet.write(
        directory / "rounds.csv",
        ["node", "cpu", *(f"round_{number}_s" for number in rounds)],
        ([c.node, c.cpu, *c.seconds, *[None] * (len(rounds) - len(c.seconds))] for c in cores),
    )
    return directory
