"""Two other projects' measurements, which the report draws beside ours."""

import csv
from importlib import resources

LIFE_LABEL = "published MPI program, other hardware"
LIFE_CREDIT = (
    "Published: Giuseppe Cardaropoli, github.com/peppe-99/Distribuited-GameOfLife, on six 4-vCPU "
    "machines, built without optimisation, set-up included. Only the shapes compare."
)
SYNC_CREDIT = (
    "Published by the Hakoniwa project, github.com/toppers/hakoniwa-core-cpp-client, on other "
    "hardware (an M2 MacBook Pro): 10,000 steps of 10 ms, a busy loop in Python, rounded means "
    "of ten runs. Only the shapes compare."
)


def life(study: str) -> list[dict[str, float]]:
    """Rows of ranks, rows, cols, generations and seconds, for the strong or the weak study."""
    rows = _read("published-life-scaling.csv")
    return [_numbers(row) for row in rows if row.pop("study") == study]


def sync() -> list[dict[str, float]]:
    """Rows of assets, max_delay_ms, seconds and lag_stddev_ms."""
    return [_numbers(row) for row in _read("published-time-sync.csv")]


def _read(name: str) -> list[dict[str, str]]:
    text = (resources.files(__package__) / name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def _numbers(row: dict[str, str]) -> dict[str, float]:
    return {column: float(cell) for column, cell in row.items()}
