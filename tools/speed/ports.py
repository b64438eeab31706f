"""The rows of ports and of halolife cosim: one double for each asset, in a ring."""

import importlib.util
import json
import sys
from pathlib import Path

from halolife_bench import program
from halolife_bench.errors import notify
from speed import yardsticks
from speed.meters import Meters
from speed.outcome import STEPS, Case, Meter, Unit
from speed.yardsticks import libcosim_ring

SLOW_STEPS = Unit("kstep/s", 1e3)
UNEVEN_COST = 200e-6  # the mean, in seconds
RINGS = [("two", 2, 1_000_000), ("ten", 10, 30_000)]  # name, assets and halolife's steps


def _find_relay(halolife: Path) -> Path | None:
    """Looks in the build directory, and where `meson install` puts it."""
    home = halolife.resolve().parent
    places = (root / "examples/cosim/Relay.fmu" for root in (home, home.parent / "share/halolife"))
    return next((path for path in places if path.exists()), None)


class Ring:
    """A scenario of Relay FMUs with steps of 1 ms. All delays are in steps."""

    def __init__(
        self, m: Meters, fmu: Path, assets: int, steps: int, delay: int = 0, cost: float = 0
    ) -> None:
        self.m, self.first_output = m, b""
        self.path = m.scratch / f"ring-{assets}-{steps}-{delay}-{cost}.json"
        relays = [
            {"name": f"r{i}", "fmu": str(fmu), "step": "1ms"}
            | {"values": {"out": (i + 1) / (assets + 2), "cost": cost}}
            for i in range(assets)
        ]
        links = [
            {"from": f"r{(i - 1) % assets}.out", "to": f"r{i}.in", "delay": f"{delay}ms"}
            for i in range(assets)
        ]
        duration = f"{m.steps(steps)}ms"
        self.path.write_text(
            json.dumps({"duration": duration, "assets": relays, "connections": links})
        )

    def _rate(self, max_delay: int, *options: str | Path) -> float:
        command = [self.m.halolife, "cosim", self.path, f"--max-delay={max_delay}ms", *options]
        return float(program.result([*command, "--json"])["asset_steps_per_second"])

    def lockstep(self) -> float:
        return self._rate(1)

    def in_process(self) -> float:
        return self._rate(1, "--in-process")

    def recorded(self, max_delay: int) -> Meter:
        """The meter fails if a run's CSV differs from that of the first run."""

        def meter() -> float:
            output = self.path.with_suffix(".csv")
            rate = self._rate(max_delay, "--output", output)
            self.first_output = self.first_output or output.read_bytes()
            if output.read_bytes() != self.first_output:
                raise program.CommandError(f"the CSV differs at a max delay of {max_delay} steps")
            return rate

        return meter


def _helics(m: Meters, assets: int) -> Meter:
    return lambda: yardsticks.rate("helics", assets, m.steps(20_000 // assets))


def _libcosim(m: Meters, fmu: Path, assets: int) -> Meter:
    words = [sys.executable, libcosim_ring.__file__, fmu, assets, m.steps(200_000 // assets)]
    return lambda: float(program.output(list(map(str, words))).split()[-1])


def _of_library(m: Meters, with_helics: bool) -> list[Case]:
    found = []
    for (word, assets, steps), target in zip(RINGS, (20, 10), strict=True):
        name, ours = f"Ports, {word} assets", m.sync(assets, 1, steps, "--ring=0ms")
        found.append(Case(name, ours, "the bare clock", m.sync(assets, 1, steps), 0.4, STEPS))
        if with_helics:
            found.append(Case(name, ours, "HELICS", _helics(m, assets), target, STEPS))
    return found


def _of_fmus(m: Meters, fmu: Path, with_libcosim: bool) -> list[Case]:
    found = []
    for (word, assets, steps), targets in zip(RINGS, [(2, 4), (0.8, 1.5)], strict=True):
        ring, name = Ring(m, fmu, assets, 200_000 // assets), f"cosim, {word} FMUs"
        if with_libcosim:
            peer, trusted = _libcosim(m, fmu, assets), Ring(m, fmu, assets, steps).in_process
            found.append(Case(name, ring.lockstep, "libcosim", peer, targets[0], STEPS))
            found.append(Case(f"{name}, in process", trusted, "libcosim", peer, targets[1], STEPS))
        every_step = f"{name}, every step recorded"
        found.append(Case(every_step, ring.recorded(1), "no output", ring.lockstep, None, STEPS))
        busy = Ring(m, fmu, assets, 4000 // assets, cost=UNEVEN_COST)
        slow = f"{name}, steps of 200 us"
        found.append(Case(slow, busy.lockstep, "in process", busy.in_process, 0.95, SLOW_STEPS))
    for delay, max_delays in [(50, (2, 5, 50)), (0, (50,))]:
        ring = Ring(m, fmu, 2, 2000, delay, UNEVEN_COST)
        name = f"Uneven FMUs, connection delay {delay}, max delay"
        lockstep = "lockstep", ring.recorded(1)
        for most in max_delays:
            found.append(Case(f"{name} {most}", ring.recorded(most), *lockstep, None, SLOW_STEPS))
    return found


def cases(m: Meters, asked: bool) -> list[Case]:
    fmu = _find_relay(m.halolife)
    helics, libcosim = "helics" in yardsticks.RECIPES, bool(importlib.util.find_spec("libcosimpy"))
    if asked and not (helics and libcosim):
        notify("for the rows with peers: pip install helics libcosimpy")
    if asked and not fmu:
        notify(f"{m.halolife} was built without cosim, so its rows are left out")
    return _of_library(m, helics) + (_of_fmus(m, fmu, libcosim) if fmu else [])
