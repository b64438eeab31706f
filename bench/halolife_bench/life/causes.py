"""What a run of Life says about the causes of its losses, as the columns of a table."""

import statistics
from typing import Any

FACTORS = "load_balance", "communication", "useful_work"


def read(found: dict[str, Any]) -> dict[str, Any]:
    """From halolife's JSON. An older halolife gives none of them."""
    if not found.get("efficiency"):
        return {}
    columns = {name: found["efficiency"][name] for name in FACTORS}
    columns |= {"cpu_share": found["cpu_share"], "balance_s": found["seconds"]["balance"]}
    speeds = [
        (worker["cell_updates_per_second"], number)
        for number, rank in enumerate(found["per_rank"])
        for worker in rank["workers"]
        if worker["cell_updates_per_second"]
    ]
    if len(speeds) > 1:
        least, columns["slowest_rank"] = min(speeds)
        columns["slowest_speed"] = least / statistics.median_high(speed for speed, _ in speeds)
    return columns
