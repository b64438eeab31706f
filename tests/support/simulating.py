"""Simulated sweeps whose costs are made up, so that their times are the same on any machine."""

import json

from halolife_bench.launch.calibration import COSTS
from sweeping import TINY, rows, sweep

SMPI = ["--launcher", "smpi"]
STEP = 1e-9  # seconds for a byte


def fixed_costs(directory, cols=200, **costs):
    """The options for a model that charges for steps alone, unless other costs are given."""
    work = {"kernel": "portable", "rule": "B3/S23", "boundary": "dead", "cols": cols}
    costs = dict.fromkeys(COSTS, 0) | {"step": STEP} | costs
    path = directory / "costs.json"
    path.write_text(json.dumps([work | {"build": "", "cpu": "none", "costs": costs}]))
    return ["--kernel", "portable", "--calibration", path]


def simulate(study, out, *options, cols=200, **costs):
    """Returns the rows of the one table there."""
    out.mkdir(exist_ok=True)
    sweep(study, out, *SMPI, *TINY, "--cols", cols, *fixed_costs(out, cols, **costs), *options)
    (table,) = out.glob("*.csv")
    return rows(table)
