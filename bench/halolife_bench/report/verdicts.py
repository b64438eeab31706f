"""Claims about the runs, each judged from the data. None holds for want of data."""

from collections.abc import Callable, Container, Sequence

from halolife_bench import records
from halolife_bench.figures import number
from halolife_bench.records import LifeRun, LifeSweep, SyncPoint, SyncResult, SyncRun, SyncSweep
from halolife_bench.report import curves, delay, names
from halolife_bench.report.content import Outcome, Verdict, counted, grouped, listed
from halolife_bench.report.curves import Sample
from halolife_bench.report.efficiency import STUDIES, Curve
from halolife_bench.report.traces import Trace

FEWEST_REPEATS = 3
CLEAR_CHANGE = 1.05
GOOD_EFFICIENCY = 0.7


def judge(
    life: Sequence[LifeSweep],
    scalings: Sequence[Curve],
    sync: Sequence[SyncSweep],
    traces: Sequence[Trace],
) -> list[Verdict]:
    """The verdicts on which these studies have a bearing."""
    runs = [run for sweep in sync for run in sweep.runs]
    delays = [sweep for sweep in life if sweep.series.study == "delay"]
    verdicts = [digests(life)] if life else []
    for study in STUDIES:
        if any(sweep.series.study == study for sweep in life):
            verdicts.append(efficient(study, scalings))
    if sync or delays or traces:
        verdicts.append(every_row(runs, traces))
    if sync:
        verdicts += [every_step_size(runs), as_assets_are_added(runs)]
        verdicts += [larger_spread(sync), shorter_run(sync)]
    if delays:
        verdicts.append(shorter_life_run(delays))
    return verdicts


def digests(sweeps: Sequence[LifeSweep]) -> Verdict:
    claim = "All runs of one workload end with the same digest"
    runs = [run for sweep in sweeps for run in sweep.runs if run.result and run.result.digest]
    workloads = grouped(runs, lambda run: run.point.workload)
    disputes = []
    for workload in records.disagreements(runs):
        camps = grouped(workloads[workload], lambda run: run.result and run.result.digest)
        sides = [
            f"{digest} in {counted(len(camp), 'run')}, such as {_example(sweeps, camp[0])}"
            for digest, camp in camps.items()
        ]
        work = names.workload("strong", [run.point for run in workloads[workload]])
        disputes.append(f"{work} ended with {listed(sides)}")
    if disputes:
        return Verdict(claim, Outcome.FAILS, f"{listed(disputes)}.")
    if shared := [len(group) for group in workloads.values() if len(group) > 1]:
        evidence = f"{counted(sum(shared), 'run')} of {counted(len(shared), 'workload')} agree."
        return Verdict(claim, Outcome.HOLDS, evidence)
    return Verdict(claim, Outcome.UNDECIDED, "No workload has two runs with a digest.")


def _example(sweeps: Sequence[LifeSweep], run: LifeRun) -> str:
    sweep = next(sweep for sweep in sweeps if run in sweep.runs)
    variant = names.variants_of(sweep).get(run.point, "")
    return f"{names.joined(names.point(run.point), variant)} in {sweep.path.name}"


def efficient(study: str, scalings: Sequence[Curve]) -> Verdict:
    """Judges the points beyond each baseline that were timed well and not oversubscribed."""
    claim = f"{study.title()} scaling stays at least {GOOD_EFFICIENCY:.0%} efficient"
    good, poor = [], []
    for curve in scalings:
        unfit = names.too_short(curve.sweep) | curves.oversubscribed(curve.sweep)
        fit = {point.workers for point in curve.points if point not in unfit}
        beyond = [s for s in curve.efficiencies() if s.x > curve.base.x and s.x in fit]
        if curve.study != study or curve.base.x not in fit or not beyond:
            continue
        low = [sample for sample in beyond if round(sample.median, 3) < GOOD_EFFICIENCY]
        shown = low[0] if low else beyond[-1]
        evidence = (
            f"{curve.name}: {shown.median:.1%} on {curve.size(shown.x)}, against "
            f"{curve.size(curve.base.x)}"
        )
        if low:
            poor.append(evidence)
        else:
            good.append(evidence)
    if not good and not poor:
        evidence = "It takes a baseline and a larger point, neither too short nor oversubscribed."
        return Verdict(claim, Outcome.UNDECIDED, evidence)
    outcome = Outcome.FAILS if poor else Outcome.HOLDS
    return Verdict(claim, outcome, f"{names.capital(listed(poor or good))}.")


def every_row(runs: Sequence[SyncRun], traces: Sequence[Trace]) -> Verdict:
    claim = "The bound holds on every row"
    breaches = [
        f"{trace.name}: {trace.outside:,} of {counted(trace.steps, 'row')} outside, with lags up "
        f"to {trace.clock.text(trace.largest_lag)}"
        for trace in traces
        if trace.outside
    ] + _breaches(runs)
    if breaches:
        return Verdict(claim, Outcome.FAILS, f"{listed(breaches)}.")
    if unknown := [trace.name for trace in traces if trace.clock.max_delay is None]:
        evidence = f"A trace doesn't say its max delay: give --max-delay for {listed(unknown)}."
        return Verdict(claim, Outcome.UNDECIDED, evidence)
    rows, good = sum(trace.steps for trace in traces), sum(bool(run.result) for run in runs)
    if not rows:
        return Verdict(claim, Outcome.UNDECIDED, "There is no row of a trace to check.")
    checked = f"{counted(rows, 'row')} of {counted(len(traces), 'trace')}"
    evidence = f"The lag is from 0 to the max delay on {checked}."
    evidence += f" No violation was counted in {counted(good, 'run')}." if good else ""
    return Verdict(claim, Outcome.HOLDS, evidence)


def every_step_size(runs: Sequence[SyncRun]) -> Verdict:
    varied = [run for run in runs if run.point.varied == "step"]
    return _bound_across(
        "The bound holds at every step size",
        varied,
        "step size",
        lambda p: p.step_us,
        names.milliseconds,
    )


def as_assets_are_added(runs: Sequence[SyncRun]) -> Verdict:
    varied = [run for run in runs if run.point.varied == "max_delay"]
    return _bound_across(
        "The bound holds as assets are added", varied, "asset count", lambda p: p.assets, number
    )


def larger_spread(sweeps: Sequence[SyncSweep]) -> Verdict:
    lines = _sync_lines(sweeps, lambda result: result.lag_stddev_us / 1000)
    return _trend("A larger max delay gives a larger spread", lines, +1, "ms")


def shorter_run(sweeps: Sequence[SyncSweep]) -> Verdict:
    lines = _sync_lines(sweeps, lambda result: result.elapsed_s)
    return _trend("A larger max delay gives a shorter run", lines, -1, "s")


def shorter_life_run(sweeps: Sequence[LifeSweep]) -> Verdict:
    lines, exact = {}, set()
    for sweep in sweeps:
        for label, curve in delay.disturbed(sweep).items():
            lines[name := f"{names.series(sweep)}, {label}"] = curve
            if names.modelled(sweep):
                exact.add(name)
    claim = "With a noisy worker, a larger max delay shortens Life's run"
    return _trend(claim, lines, -1, "s", exact)


def _breaches(runs: Sequence[SyncRun]) -> list[str]:
    return [
        f"{names.point(run.point)}: {counted(run.result.violations, 'violation')}, with lags up to "
        f"{names.milliseconds(run.result.lag_max_us)}"
        for run in runs
        if run.result and (run.result.violations or run.result.lag_max_us > run.point.max_delay_us)
    ]


def _bound_across(
    claim: str,
    runs: Sequence[SyncRun],
    noun: str,
    setting: Callable[[SyncPoint], int],
    text: Callable[[float], str],
) -> Verdict:
    if breaches := _breaches(runs):
        return Verdict(claim, Outcome.FAILS, f"{listed(breaches)}.")
    good = [run for run in runs if run.result]
    values = sorted({setting(run.point) for run in good})
    if lost := sorted({setting(run.point) for run in runs} - set(values)):
        evidence = f"Every run failed at {noun} {listed(list(map(text, lost)))}."
        return Verdict(claim, Outcome.UNDECIDED, evidence)
    if len(values) < 2:
        evidence = f"The data has {counted(len(values), noun)}, and it takes two."
        return Verdict(claim, Outcome.UNDECIDED, evidence)
    span = f"{noun}s from {text(values[0])} to {text(values[-1])}"
    evidence = f"No lag passed the max delay in {counted(len(good), 'run')} with {span}."
    return Verdict(claim, Outcome.HOLDS, evidence)


def _sync_lines(
    sweeps: Sequence[SyncSweep], measure: Callable[[SyncResult], float]
) -> dict[str, list[Sample]]:
    """A lone asset waits for nobody, so the max delay can do nothing for it."""
    lines = {}
    for sweep in sweeps:
        points = [point for point in curves.points(sweep, "max_delay") if point.assets > 1]
        prefix = f"{names.series(sweep)}, " * (len(sweeps) > 1 or sweep.series.simulated)
        for (assets, work), group in grouped(points, lambda p: (p.assets, p.work)).items():
            curve = curves.samples(sweep, group, lambda point: point.max_delay_us, measure)
            lines[f"{prefix}{assets} assets, {work}"] = curve
    return lines


def _change(before: Sample, after: Sample) -> int:
    """+1 for a clear rise, -1 for a clear fall, and 0 for what may be noise."""
    for sign, low, high in (+1, before, after), (-1, after, before):
        if min(high.values) > max(low.values) and high.median > CLEAR_CHANGE * low.median:
            return sign
    return 0


def _trend(
    claim: str, lines: dict[str, list[Sample]], expected: int, unit: str, exact: Container[str] = ()
) -> Verdict:
    """Compares each line's larger max delays with its smallest. An exact one needs no repeats."""
    along: list[str] = []
    against: list[str] = []
    flat: list[str] = []
    for label, curve in lines.items():
        repeated = [s for s in curve if label in exact or len(s.values) >= FEWEST_REPEATS]
        if len(repeated) < 2:
            continue
        first, *larger = repeated
        contrary = [sample for sample in larger if _change(first, sample) == -expected]
        last = (contrary or larger)[-1]
        kind = against if contrary else along if _change(first, last) == expected else flat
        kind.append(f"{label} ({number(first.median)} to {number(last.median)} {unit})")
    judged = len(along) + len(against) + len(flat)
    if not judged:
        evidence = (
            f"It takes two max delays with {FEWEST_REPEATS} repeats each, on several workers."
        )
        return Verdict(claim, Outcome.UNDECIDED, evidence)
    kinds = {"The opposite": against, "Clearly so": along[::-1], "No clear change": flat}
    evidence = " ".join(
        f"{word} in {len(found)} of {judged}: {listed(found, 2)}."
        for word, found in kinds.items()
        if found
    )
    if against or not along:
        return Verdict(claim, Outcome.FAILS, evidence)
    return Verdict(claim, Outcome.HOLDS if len(along) >= len(flat) else Outcome.UNDECIDED, evidence)
