"""Claims about the runs, each judged from the data. None holds for want of data."""

from collections.abc import Callable, Sequence

from halolife_bench import records
from halolife_bench.figures import number
from halolife_bench.records import LifeSweep, SyncPoint, SyncResult, SyncRun, SyncSweep
from halolife_bench.report import curves, names, tuning
from halolife_bench.report.content import Outcome, Verdict, counted, grouped, listed
from halolife_bench.report.curves import Sample
from halolife_bench.report.traces import Trace

FEWEST_REPEATS = 3
CLEAR_CHANGE = 1.05


def judge(
    life: Sequence[LifeSweep], sync: Sequence[SyncSweep], traces: Sequence[Trace]
) -> list[Verdict]:
    """The verdicts on which these studies have a bearing."""
    runs = [run for sweep in sync for run in sweep.runs]
    delays = [sweep for sweep in life if sweep.series.study == "delay"]
    verdicts = [digests(life)] if life else []
    if sync or delays or traces:
        verdicts.append(every_row(runs, traces))
    if sync:
        verdicts += [every_step_size(runs), as_assets_are_added(runs)]
        verdicts += [larger_spread(sync), shorter_run(sync)]
    if delays:
        verdicts.append(shorter_life_run(delays))
    return verdicts


def digests(sweeps: Sequence[LifeSweep]) -> Verdict:
    claim = "All runs of one board end with the same digest"
    runs = [run for sweep in sweeps for run in sweep.runs if run.result]
    boards = grouped(runs, lambda run: run.point.workload)
    disputes = []
    for board in records.disagreements(runs):
        camps = grouped(boards[board], lambda run: run.result and run.result.digest)
        sides = [
            f"{digest} in {counted(len(camp), 'run')}, such as "
            f"{names.point(camp[0].point)} {names.series(camp[0].series)}"
            for digest, camp in camps.items()
        ]
        disputes.append(f"{names.board(*board[:3])} ended with {listed(sides)}")
    if disputes:
        return Verdict(claim, Outcome.FAILS, f"{listed(disputes)}.")
    if shared := [len(group) for group in boards.values() if len(group) > 1]:
        evidence = f"{counted(sum(shared), 'run')} of {counted(len(shared), 'board')} agree."
        return Verdict(claim, Outcome.HOLDS, evidence)
    return Verdict(claim, Outcome.UNDECIDED, "No board was run twice.")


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
    lines = {
        f"{names.series(sweep.series)}, {label}": curves.samples(
            sweep, points, tuning.delay, lambda r: r.evolve_s
        )
        for sweep in sweeps
        for label, points in grouped([p for p in sweep.timed() if p.noise], tuning.noise).items()
    }
    return _trend("With a noisy worker, a larger max delay shortens Life's run", lines, -1, "s")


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
        prefix = f"{names.series(sweep.series)}, " * (len(sweeps) > 1 or sweep.series.simulated)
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


def _trend(claim: str, lines: dict[str, list[Sample]], expected: int, unit: str) -> Verdict:
    """Compares each line's larger max delays with its smallest."""
    along: list[str] = []
    against: list[str] = []
    flat: list[str] = []
    for label, curve in lines.items():
        repeated = [sample for sample in curve if len(sample.values) >= FEWEST_REPEATS]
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
