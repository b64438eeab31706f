"""The rows on Life, files and the time sync, with their targets."""

from halolife_bench import machine
from speed.meters import HEADLINE, Board, Meters
from speed.outcome import BYTES, STEPS, Case, Unit


def _two_cores(m: Meters) -> list[Case]:
    threads, ranks = m.life(HEADLINE, "--threads", "2"), m.life(ranks=2)
    baseline = ("baseline on 2 threads", m.baseline(threads=2))
    unbounded = m.life(HEADLINE, "--threads", "2", "--max-delay", "1000000000")
    return [
        Case("Two threads", threads, "headline", m.life(), 1.8),
        Case("Two ranks", ranks, "headline", m.life(), 1.8),
        Case("Two threads", threads, *baseline, 4),
        Case("Two ranks", ranks, *baseline, 4),
        Case("Default max delay, two threads", threads, "no bound", unbounded, 0.97),
    ]


def _kernel(m: Meters, kernel: str, target: float) -> Case:
    meter, baseline = m.life(HEADLINE, "--kernel", kernel), f"baseline-{kernel}"
    return Case(f"{kernel} kernel", meter, baseline, m.baseline(baseline), target)


def life(m: Meters) -> list[Case]:
    def beside_headline(name: str, target: float, board: Board, *options: str) -> Case:
        return Case(name, m.life(board, *options), "headline", m.life(), target)

    torus = ("--boundary", "torus")
    stats = ("--stats", str(m.scratch / "stats.csv"), "--stats-every", "100")
    soup, narrow = m.soup_and_digest(HEADLINE), m.soup_and_digest((163840, 1000, 100))
    return [
        Case("Headline", m.life(), "baseline", m.baseline()),
        *(_two_cores(m) if len(machine.cores()) > 1 else []),
        *(_kernel(m, k, goal) for k, goal in [("avx2", 1.7), ("portable", 1.3)] if k in m.kernels),
        beside_headline("100000 x 100000", 0.85, (100000, 100000, 100)),
        beside_headline("2,000 rows x 1,000,000 columns", 0.75, (2000, 1000000, 100)),
        beside_headline("12801 x 12801", 0.75, (12801, 12801, 100)),
        beside_headline("12800 x 12800 torus", 0.75, HEADLINE, *torus),
        beside_headline("2048 x 2048 torus, 10,000 generations", 0.75, (2048, 2048, 10000), *torus),
        beside_headline("2000 x 2000 torus, 10,000 generations", 0.75, (2000, 2000, 10000), *torus),
        beside_headline("1,000,000 rows x 1,000 columns", 0.75, (1000000, 1000, 100)),
        beside_headline("Stats every 100 generations", 0.9, HEADLINE, *stats),
        Case("Soup, population and digest", soup, "headline", m.life(), 1 / 3),
        Case("Soup, population and digest of 1,000 columns", narrow, "those of 12,800", soup),
    ]


def files(m: Meters) -> list[Case]:
    def reading(place: str, cached: bool, threads: int) -> Case:
        ours, dd = m.read(False, cached, threads), m.read(True, cached)
        return Case(f"Reading it from {place}", ours, "dd", dd, 1 / 3, BYTES)

    writing = (m.write_snapshot, "dd with fsync", m.write_with_dd)
    return [
        Case("Writing a 40000 x 40000 snapshot", *writing, 1 / 3, BYTES),
        reading("disk", False, 1),
        reading("the page cache", True, 1),
        reading("the page cache, two threads", True, 2),
    ]


def sync(m: Meters) -> list[Case]:
    omp = ("barrier omp 2", m.barrier("omp", 2, 1_000_000))
    pthread = ("barrier pthread 10", m.barrier("pthread", 10, 10_000))
    hundred = ("100 assets", m.sync(100, 10, 5000))
    idle = Unit("core idle", 1)
    return [
        Case("One asset", m.sync(1, 1, 10_000_000), *omp, 5, STEPS),
        Case("Two assets in lockstep", m.sync(2, 1, 1_000_000), *omp, 0.7, STEPS),
        Case("Two assets, max delay of 100 steps", m.sync(2, 100, 10_000_000), *omp, 5, STEPS),
        Case("Ten assets in lockstep", m.sync(10, 1, 10_000), *pthread, 1, STEPS),
        Case("Ten assets, max delay of 100 steps", m.sync(10, 100, 1_000_000), *pthread, 30, STEPS),
        Case("1,000 assets, max delay of 10 steps", m.sync(1000, 10, 500), *hundred, 1 / 3, STEPS),
        Case("Ten sleeping assets", m.idle_share_of_sleepers, "one core", lambda: 1, 0.9, idle),
    ]
