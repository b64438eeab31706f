"""The claims that span studies. Without data, a claim is undecided, and never holds."""

from collections.abc import Sequence

from halolife_bench import records
from halolife_bench.content import Outcome, Verdict, counted, grouped, listed
from halolife_bench.life import variants
from halolife_bench.presentation import names
from halolife_bench.records import LifeRun
from halolife_bench.report.traces import Trace
from halolife_bench.study import AnySweep


def digests(sweeps: Sequence[AnySweep]) -> Verdict:
    claim = "All runs of one workload end with the same digest"
    runs = records.with_digest(run for sweep in sweeps for run in sweep.runs)
    workloads = grouped(runs, lambda run: run.point.workload)
    disputes = []
    for workload in records.disagreements(runs):
        camps = grouped(workloads[workload], lambda run: run.result and run.result.digest)
        sides = [
            f"{digest} in {counted(len(camp), 'run')}, such as {_example(sweeps, camp[0])}"
            for digest, camp in camps.items()
        ]
        settings = [variants.of(run.point) for run in workloads[workload]]
        work = variants.shared(
            {k: each[k] for k in variants.WORKLOAD if k in each} for each in settings
        )
        disputes.append(f"{work} ended with {listed(sides)}")
    if disputes:
        return Verdict(claim, Outcome.FAILS, f"{listed(disputes)}.")
    if shared := [len(group) for group in workloads.values() if len(group) > 1]:
        evidence = f"{counted(sum(shared), 'run')} of {counted(len(shared), 'workload')} agree."
        return Verdict(claim, Outcome.HOLDS, evidence)
    return Verdict(claim, Outcome.UNDECIDED, "No workload has two runs with a digest.")


def _example(sweeps: Sequence[AnySweep], run: LifeRun) -> str:
    sweep = next(sweep for sweep in sweeps if run in sweep.runs)
    variant = names.variants_of(sweep).get(run.point, "")
    return f"{names.joined(sweep.study.label(run.point), variant)} in {sweep.path.name}"


def every_row(sweeps: Sequence[AnySweep], traces: Sequence[Trace]) -> Verdict:
    claim = "The bound holds on every row"
    breaches = [
        f"{trace.name}: {trace.outside:,} of {counted(trace.steps, 'row')} outside, with lags up "
        f"to {trace.clock.text(trace.largest_lag)}"
        for trace in traces
        if trace.outside
    ] + [breach for sweep in sweeps for breach in sweep.study.breaches(sweep.runs)]
    if breaches:
        return Verdict(claim, Outcome.FAILS, f"{listed(breaches)}.")
    if unknown := [trace.name for trace in traces if trace.clock.max_delay is None]:
        evidence = f"A trace doesn't say its max delay: give --max-delay for {listed(unknown)}."
        return Verdict(claim, Outcome.UNDECIDED, evidence)
    rows = sum(trace.steps for trace in traces)
    good = sum(len(records.violations(sweep.runs)) for sweep in sweeps)
    if not rows:
        return Verdict(claim, Outcome.UNDECIDED, "There is no row of a trace to check.")
    checked = f"{counted(rows, 'row')} of {counted(len(traces), 'trace')}"
    evidence = f"The lag is from 0 to the max delay on {checked}."
    evidence += f" No violation was counted in {counted(good, 'run')}." if good else ""
    return Verdict(claim, Outcome.HOLDS, evidence)
