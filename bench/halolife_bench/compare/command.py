"""halolife-bench compare: B's time over A's at each point, and whether the difference is real."""

import argparse
import json
from pathlib import Path

from halolife_bench import values
from halolife_bench.compare import output, sides, verdicts
from halolife_bench.compare.verdicts import Gate
from halolife_bench.errors import notify

EXIT_CODES = {Gate.PASS: 0, Gate.FAIL: 1, Gate.UNDECIDED: 3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("a", metavar="A", type=Path, help="the baseline: a study's directory, or one of its tables")
    add("b", metavar="B", type=Path, nargs="?", help="likewise; without it, A holds both sides")
    add(
        "--by",
        metavar="SETTING[=A,B]",
        help="what tells the sides apart, such as kernel or threads=1,4 (default without B: build)",
    )
    add(
        "--max-slowdown",
        type=values.percentage,
        metavar="P%",
        help="exit with 0 only if B is shown to be at most this much slower at every point of A",
    )
    add("--json", action="store_true", help="print one JSON object instead of the table")
    parser.epilog = (
        "The exit code is 1 for a slowdown beyond --max-slowdown, differing digests or a failed "
        "run of B; 2 for bad input; and 3 if the runs can't decide --max-slowdown."
    )


def run(args: argparse.Namespace) -> int:
    found = verdicts.compare(*sides.load(args.a, args.b, args.by), args.max_slowdown)
    print(json.dumps(output.as_json(found)) if args.json else output.as_text(found), flush=True)
    for problem in found.failures + found.doubts:
        notify(problem)
    return EXIT_CODES[found.outcome]
