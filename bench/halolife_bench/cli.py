"""The halolife-bench command."""

import argparse
import atexit
import gc
import importlib
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from halolife_bench import __version__
from halolife_bench.errors import BenchError, notify
from halolife_bench.values import nearest

# Each is a package whose command.py has add_arguments(parser) and run(args) -> exit code. Only the
# chosen one is imported, so that a sweep doesn't wait for matplotlib.
COMMANDS = {
    "sweep": "run a study and write its results as CSV",
    "compare": "say whether B is slower than A at each point, or fail a CI job if it is",
    "report": "make DIR/report.html, with plots and verdicts, from sweeps, ensembles and traces",
    "profile": "time each region of a run, read likwid's counters and draw a roofline",
    "screen": "run one board on every core at once, and name the slow and the faulty ones",
}


EXAMPLES = """\
examples:
  halolife-bench sweep strong --out study --quick
  halolife-bench sweep weak --out study --launcher slurm --nodes 1,2,4,8
  halolife-bench sweep strong --out study --command ./solver --time-pattern 'took (\\S+) s'
  halolife-bench report study
  halolife-bench compare last-week study --max-slowdown 5%
  halolife-bench screen --out nodes --launcher slurm --partition compute

halolife-bench COMMAND --help lists a command's options."""


class Parser(argparse.ArgumentParser):
    """Names the nearest option or choice in place of a mistyped one."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        # This comes before argparse's checks, which would only say of --uot that --out is missing.
        args, known = sys.argv[1:] if args is None else args, self._option_string_actions
        for word in args[:1] if self._subparsers else args:
            name = word.partition("=")[0]
            if word == "--":
                break
            if re.fullmatch(r"--?[A-Za-z]\S*", name) and name not in known:
                self.error(f"unknown option {name!r}; the nearest is {nearest(name, known)}")
        return super().parse_known_args(args, namespace)

    def _check_value(self, action: argparse.Action, value: str) -> None:
        if action.choices and value not in action.choices:
            choices, best = ", ".join(action.choices), nearest(value, action.choices)
            raise argparse.ArgumentError(
                action, f"{value!r} is none of {choices}; the nearest is {best}"
            )

    def error(self, message: str) -> NoReturn:
        raise BenchError(f"{message} (see {self.prog} --help)")


def dispatch(words: Sequence[str]) -> int:
    parser = Parser(
        prog="halolife-bench",
        description="Studies of halolife or your own program, from sweep to report.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in words[:1]:
            module = importlib.import_module(f"halolife_bench.{name}.command")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    return int(args.run(args))


def main(words: Sequence[str] | None = None) -> int:
    return guarded(lambda: dispatch(sys.argv[1:] if words is None else words))


def guarded(work: Callable[[], int]) -> int:
    """The exit code of the work, with what users can cause turned into one line."""
    # Most objects live to the end, so the collector runs less often, and not at all at the exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    try:
        return work()
    except BenchError as error:
        notify(str(error))
        return 2
    except OSError as error:
        notify(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2
    except KeyboardInterrupt as interrupt:
        notify("; ".join(["interrupted", *interrupt.args]))
        return 130
