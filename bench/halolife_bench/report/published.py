"""Two other projects' measurements, which the report draws beside ours."""

import csv
from importlib import resources

from halolife_bench.records import LifePoint, SyncPoint

LIFE_LABEL = "published MPI program, other hardware"
LIFE_CREDIT = (
    "Published: Giuseppe Cardaropoli, github.com/peppe-99/Distribuited-GameOfLife, on six 4-vCPU "
    "machines, built without optimisation, set-up included. Only the shapes compare."
)
SYNC_STEPS, SYNC_STEP_US = 10_000, 10_000
SYNC_CREDIT = (
    "Published by the Hakoniwa project, github.com/toppers/hakoniwa-core-cpp-client, on other "
    "hardware (an M2 MacBook Pro): 10,000 steps of 10 ms, a busy loop in Python, rounded means "
    "of ten runs. Only the shapes compare."
)


def life(study: str) -> list[dict[str, float]]:
    """Rows of ranks, rows, cols, generations and seconds, for the strong or the weak study."""
    rows = _read("published-life-scaling.csv")
    return [_numbers(row) for row in rows if row.pop("study") == study]


def life_point(study: str) -> LifePoint:
    """The first: Conway's rule on a soup, with dead cells around the board."""
    first = life(study)[0]
    rows, cols, generations = (int(first[key]) for key in ("rows", "cols", "generations"))
    return LifePoint("workers", rows, cols, generations, 1, 1)


def is_life_workload(study: str, point: LifePoint) -> bool:
    """One seed's soup is as good as another's."""
    theirs = life_point(study)
    rows = theirs.rows * (point.workers if study == "weak" else 1)
    same = point.workload == theirs.workload._replace(rows=rows, seed=point.seed)
    return same and not (point.jitter or point.slow_ranks or point.on_gpus)


def is_sync_workload(point: SyncPoint) -> bool:
    grid = {(row["assets"], 1000 * row["max_delay_ms"]) for row in sync()}
    return (
        (point.varied, point.step_us) == ("max_delay", SYNC_STEP_US)
        and point.duration_us == SYNC_STEPS * SYNC_STEP_US
        and point.work.startswith("busy:")
        and (point.assets, point.max_delay_us) in grid
    )


def sync() -> list[dict[str, float]]:
    """Rows of assets, max_delay_ms, seconds and lag_stddev_ms."""
    return [_numbers(row) for row in _read("published-time-sync.csv")]


def _read(name: str) -> list[dict[str, str]]:
    text = (resources.files(__package__) / name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def _numbers(row: dict[str, str]) -> dict[str, float]:
    return {column: float(cell) for column, cell in row.items()}
