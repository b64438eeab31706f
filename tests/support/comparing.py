"""Made-up sweeps to compare, and running halolife-bench compare on them."""

import contextlib
import dataclasses
import io
import json

import report_data
from halolife_bench import cli, storage
from halolife_bench.records import LifePoint

SCATTER = (1.0, 0.99, 1.01, 0.995, 1.005, 1.002)


def point(workers=1, **settings):
    return dataclasses.replace(LifePoint("workers", 1000, 500, 100, workers, 1), **settings)


def runs(seconds, study="strong", scatter=SCATTER, series=None, machine=None):
    """`seconds` is by point: a time to scatter, or each repeat's, with None for one that failed.

    The points take turns, as in a sweep.
    """
    times = {p: t if isinstance(t, list) else [t * f for f in scatter] for p, t in seconds.items()}
    results = {p: [t and report_data.life_result(t) for t in times[p]] for p in times}
    return [
        dataclasses.replace(
            run,
            series=dataclasses.replace(run.series, **series or {}),
            machine=dataclasses.replace(run.machine, **machine or {}),
            started=f"2026-01-01T00:{run.repeat:02}:{list(times).index(run.point):02}Z",
        )
        for run in report_data.sweep(study, results).runs
    ]


def save(directory, *sweeps):
    directory.mkdir(exist_ok=True)
    for sweep in sweeps:
        series = sweep[0].series
        name = filter(None, [series.study, series.launcher, series.platform, series.label])
        storage.write(directory / f"{'-'.join(name)}.csv", series.study, sweep)
    return directory


def compare(*words, code=0):
    """What it prints, and its messages."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        found = cli.main(["compare", *map(str, words)])
    assert found == code, out.getvalue() + err.getvalue()
    return out.getvalue(), err.getvalue()


def result(*words, code=0):
    return json.loads(compare(*words, "--json", code=code)[0])


def by_name(found, field):
    return {point["name"]: point[field] for point in found["points"]}


def refusal(*words):
    out, err = compare(*words, code=2)
    (line,) = err.splitlines()
    assert out == ""
    return line
