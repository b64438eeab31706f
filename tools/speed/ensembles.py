"""The rows on ensembles. Each times the whole command, which writes the row of every soup."""

import os
import sys
from pathlib import Path

from halolife_bench import machine, program
from speed import yardsticks
from speed.meters import Meters, seconds_of
from speed.outcome import Case, Meter, Unit

SOUPS = Unit("thousand soups/s", 1e3)
SMALL, LARGE = (20, 1_000_000), (64, 50_000)  # the side, and the soups


def _seconds(m: Meters, *options: str, threads: int = 1, ranks: int = 1) -> float:
    launcher = m.launcher(ranks) if ranks > 1 else []
    output = m.scratch / "soups.csv"
    output.unlink(missing_ok=True)
    common = ["--boundary=torus", f"--threads={threads}", f"--output={output}"]
    return seconds_of([*launcher, m.halolife, "ensemble", *common, *options])


def _soups(m: Meters, side: int, soups: int, threads: int = 1, ranks: int = 1) -> Meter:
    count = m.steps(soups)
    lists = [f"--sizes={side}", "--densities=0.375", f"--seeds=1-{count}", "--generations=30000"]
    return lambda: count / _seconds(m, *lists, threads=threads, ranks=ranks)


def _beside_yardstick(m: Meters, side: int, soups: int, target: float) -> Case:
    def yardstick() -> float:
        return yardsticks.rate("lifetimes", side, m.steps(soups // 5))

    name = f"{side} x {side} tori"
    return Case(name, _soups(m, side, soups), "lifetimes.c", yardstick, target, SOUPS)


def _scan(m: Meters) -> Case:
    rules, count = ("Life,HighLife", 2) if m.quick else ("life-like", 2**18)
    lists = [f"--rules={rules}", "--sizes=64", "--seeds=1-8", "--generations=512"]
    name = "All Life-like rules, 64 x 64, 8 seeds, 512 generations"
    return Case(
        name, lambda: count * 8 * 64**2 * 512 / _seconds(m, *lists), "headline", m.life(), 0.15
    )


def _evolve(m: Meters, engine: str) -> Meter:
    script = Path(yardsticks.__file__).with_name("rolls.py")
    env = {
        "PATH": f"{m.halolife.parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(Path(__file__).parents[2] / "python"),
    }
    command = [sys.executable, str(script), engine, str(m.steps(10_000)), str(m.steps(100))]
    return lambda: float(program.output(command, env))


def cases(m: Meters) -> list[Case]:
    rows = [_beside_yardstick(m, *SMALL, 5), _beside_yardstick(m, *LARGE, 2.3), _scan(m)]
    for side, soups in [SMALL, LARGE] * (len(machine.cores()) > 1):
        more, name = 8 * soups, f"{side} x {side} tori on two"
        one = ("one thread", _soups(m, side, more), 1.8, SOUPS)
        rows.append(Case(f"{name} threads", _soups(m, side, more, threads=2), *one))
        rows.append(Case(f"{name} ranks", _soups(m, side, more, ranks=2), *one))
    name = "`evolve`, 10,000 boards of 64 x 64, 100 generations"
    return [*rows, Case(name, _evolve(m, "halolife"), "NumPy", _evolve(m, "numpy"), 100)]
